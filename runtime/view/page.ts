import { hash } from "node:crypto";
import { script, style } from "#view-assets";

const allow = (text: string): string => `'sha256-${hash("sha256", text, "base64")}'`;

/** The page may run its own script and call its own origin, and nothing more. */
export const CONTENT_POLICY = `default-src 'none'; script-src ${allow(script)}; style-src ${allow(style)}; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'`;

/** It holds no data, and no address: the script calls the address that it was served from. */
export const PAGE = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Routines</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>The Routines view needs JavaScript. "openbot routine status" shows the same facts.</noscript>
<script type="module">${script}</script>
</body>
</html>
`;

import { hash } from "node:crypto";
import { script, style } from "#view-assets";

const allow = (text: string): string => `'sha256-${hash("sha256", text, "base64")}'`;

/** The page may run its own script and call its own origin, and nothing more. */
export const CONTENT_POLICY = `default-src 'none'; script-src ${allow(script)}; style-src ${allow(style)}; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'`;

const pageOf = (body: string): string => `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Routines</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
${body}
</body>
</html>
`;

/** It holds no data, and no address: the script calls the address that it was served from. */
export function viewPage(command: string): string {
  return pageOf(`<noscript>The Routines view needs JavaScript. "${command} status" shows the same facts.</noscript>
<script type="module" data-command="${command}">${script}</script>`);
}

export const FORBIDDEN_PAGE = pageOf(`<header><h1>Routines</h1></header>
<main><div class="banner warn"><h2>You are not allowed to see these routines</h2><p>Sign in again, then reload this page.</p></div></main>`);

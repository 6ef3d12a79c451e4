import { stripVTControlCharacters } from "node:util";
import pc from "picocolors";

export type Colours = ReturnType<typeof pc.createColors>;

let isOwnBin = false;

export function setBinName(name: "openbot" | "openbot-routine"): void {
  isOwnBin = name === "openbot-routine";
}

/**
 * Our hints are written with "openbot routine". Under the other bin, `openbot` may be another program, or none.
 * It is for our own words only: a user's text stays as it is written.
 */
export function withBinName(text: string): string {
  return isOwnBin ? ownBinName(text) : text;
}

export function ownBinName(text: string): string {
  return text.replace(/(?<![\w-])openbot routine(?= [a-z])/g, "openbot-routine");
}

/** Colour on a terminal only. */
export function coloursFor(stream: NodeJS.WriteStream): Colours {
  return pc.createColors(Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb");
}

/** Progress and notes go to stderr, so that stdout holds the result alone. */
export function note(text: string): void {
  print(process.stderr, text);
}

export function print(stream: NodeJS.WriteStream, text: string): void {
  // GitHub's runner obeys "##[" anywhere in a line, also in text that we only quote.
  stream.write(`${process.env.GITHUB_ACTIONS ? text.replaceAll("##[", "## [") : text}\n`);
}

/** Rows as aligned columns. Cells may be coloured; pass other people's text through `printable` first. */
export function table(rows: string[][]): string {
  const width = (cell: string): number => stripVTControlCharacters(cell).length;
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => {
      // One very long cell pushes its own row aside, not the whole table.
      widths[column] = Math.max(widths[column] ?? 0, Math.min(width(cell), 80));
    });
  }
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - width(cell)));
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

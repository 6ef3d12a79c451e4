import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { LIMITS } from "../../../runtime/base/limits.js";
import { type Problem, placeIn, refuse } from "../../diagnostics/problem.js";
import type { Source } from "../../discover/source.js";
import type { Module, Parsed } from "./module.js";
import type { ParseRequest } from "./parse.js";

// Deep nesting of any kind overflows oxc's native stack, which no `catch` survives. A file with this few words and
// symbols cannot nest that deep; a larger one is parsed in a child process.
const SAFE_TOKENS = 1000;
const CHILD_TIMEOUT_MS = 20_000;

export class Parser {
  #oxc: typeof import("./parse.js") | undefined;
  #child: ChildProcess | undefined;
  /** The child takes one file at a time, so that a crash has one cause. */
  #queue: Promise<unknown> = Promise.resolve();

  async parse(source: Source): Promise<Module> {
    const request: ParseRequest = { lang: /ts$/i.test(source.path) ? "ts" : "js", text: source.text };
    const parsed = await (isSmall(source.text) ? this.#parseHere(request) : this.#enqueue(request, source.file));
    if (parsed && "module" in parsed) return parsed.module;
    if (!parsed || "tooDeep" in parsed) refuseDepth(parsed ? placeIn(source, parsed.tooDeep) : source.file);
    const { syntaxError } = parsed;
    const hint = /[‘’“”]/.test(source.text.slice(syntaxError.start, syntaxError.end + 1))
      ? "Use straight quotes."
      : "Mend the syntax. The file is read as an ES module.";
    refuse(placeIn(source, syntaxError), "syntax-error", `This file does not parse: ${syntaxError.message}`, hint);
  }

  close(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  async #parseHere(request: ParseRequest): Promise<Parsed> {
    // A project of Markdown alone never loads oxc.
    this.#oxc ??= await import("./parse.js");
    return this.#oxc.parseModule(request, false);
  }

  #enqueue(request: ParseRequest, file: string): Promise<Parsed | undefined> {
    const parsed = this.#queue.then(() => this.#parseApart(request, file));
    this.#queue = parsed.catch(() => {});
    return parsed;
  }

  /** Undefined if the file brought the child down. */
  async #parseApart(request: ParseRequest, file: string): Promise<Parsed | undefined> {
    if (!this.#child) {
      const script = createRequire(import.meta.url).resolve("#parse-child");
      this.#child = fork(script, {
        execArgv: [],
        serialization: "advanced",
        stdio: ["ignore", "ignore", "ignore", "ipc"],
      });
      if (!(await this.#reply(this.#child))) {
        refuse(
          file,
          "parser-unavailable",
          "The process that parses large files did not start.",
          "Let the build start a Node process.",
        );
      }
    }
    const reply = this.#reply(this.#child);
    this.#child.send(request);
    return (await reply) as Parsed | undefined;
  }

  async #reply(child: ChildProcess): Promise<unknown> {
    let timer: NodeJS.Timeout | undefined;
    const reply = await new Promise((resolve) => {
      const fail = (): void => resolve(undefined);
      timer = setTimeout(fail, CHILD_TIMEOUT_MS);
      child.removeAllListeners().on("message", resolve).on("exit", fail).on("error", fail);
    });
    clearTimeout(timer);
    if (!reply) this.close();
    return reply;
  }
}

export function refuseDepth(at: Problem["at"]): never {
  const message = `This is nested or chained past the limit of ${LIMITS.expressionDepth} levels.`;
  refuse(at, "expression-too-deep", message, "Write long text as one template, or as an array with .join().");
}

function isSmall(text: string): boolean {
  if (text.length <= SAFE_TOKENS) return true;
  const token = /\w+|\S/g;
  let count = 0;
  while (count <= SAFE_TOKENS && token.test(text)) count++;
  return count <= SAFE_TOKENS;
}

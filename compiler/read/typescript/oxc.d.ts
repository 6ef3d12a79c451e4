// The parts of oxc-parser that its main entry is made of. It also loads a visitor, and copies out every comment and
// module record of each file, none of which we use.

declare module "oxc-parser/src-js/bindings" {
  import type { OxcError, ParserOptions } from "oxc-parser";

  export function parse(
    file: string,
    text: string,
    options: ParserOptions,
  ): Promise<{ program: string; errors: OxcError[] }>;
}

declare module "oxc-parser/src-js/wrap" {
  import type { Program } from "oxc-parser";

  export function jsonParseAst(json: string): Program;
}

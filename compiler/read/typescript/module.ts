// What folding needs to know of a source file. It is plain data, so that it can come from another process.
import type { Span } from "../../diagnostics/problem.js";

export type Primitive = string | number | boolean;

export interface Property {
  key: string;
  keySpan: Span;
  shorthand: boolean;
  value: Expression;
}

export type Expression = Span &
  (
    | { kind: "literal"; value: Primitive }
    | { kind: "template"; texts: string[]; parts: Expression[] }
    | { kind: "add"; left: Expression; right: Expression }
    | { kind: "trim"; subject: Expression }
    | { kind: "join"; subject: Expression; separator: Expression | undefined }
    | { kind: "array"; items: Expression[] }
    | { kind: "object"; properties: Property[] }
    | { kind: "name"; name: string }
    | { kind: "member"; subject: Expression; key: Expression }
    | { kind: "call"; callee: Expression; argument: Expression }
    | { kind: "unsupported"; what: string }
  );

export type ExpressionOf<Kind> = Extract<Expression, { kind: Kind }>;

export interface Import extends Span {
  from: string;
  /** An export's name, or `*` for the namespace. */
  name: string;
}

export interface Module {
  /** By local name. `specifier` is where that name is bound. */
  imports: Map<string, Import & { specifier: Span }>;
  /** A constant can be used from `end` on. */
  constants: Map<string, { value: Expression; end: number }>;
  /** A local name, or what is passed on from another module. `export default <expression>` is the constant `default`. */
  exports: Map<string, string | Import>;
  starExports: Import[];
  /** The first few statements that are not imports, types or `const`s. */
  otherCode: Span[];
}

export type Parsed = { module: Module } | { syntaxError: Span & { message: string } } | { tooDeep: Span };

import type { Place, Problem } from "../diagnostics/problem.js";
import type { Source } from "../discover/source.js";
import type { ImportedFile } from "./typescript/imports.js";

/** Stands for a field whose value could not be read. The reader has reported why. */
export const UNREAD = Symbol("unread");

/** A routine as either reader found it, before validation. */
export interface Draft {
  source: Source;
  /** Every authored field, known or not, and the prompt. */
  fields: Map<string, unknown>;
  imports: Iterable<ImportedFile>;
  /** By value, the names of the constants that it uses and that look like secrets. */
  secrets?: Map<string, string>;
  problems: Problem[];
  /** Where a field's key or value is, or one inside it. An empty path is the routine as a whole. */
  placeOf(path: string[], part?: "key"): Place;
  /** Where `found` is, given that it stands at `offset` in `prompt`, a form of the prompt with its lines intact. */
  placeInPrompt(prompt: string, offset: number, found: string): Place;
}

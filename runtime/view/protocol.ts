/** Another site cannot send this header without a preflight, which the view never grants. */
export const VIEW_HEADER = "x-routines-view";

/** The query parameter that names a call, so that the view needs only the one path that it is mounted at. */
export const CALL = "routines-call";

export interface Failure {
  code: string;
  message: string;
  hint?: string | undefined;
}

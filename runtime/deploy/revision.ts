import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { RoutineError, systemCode } from "../base/errors.js";
import type { Revision, Stamp } from "../model/stamp.js";

/** The commit that a deploy is made from. */
export interface RevisionOption {
  commit: string;
  /** When it was committed. */
  time: Date | string;
}

export function checkedRevision({ commit, time }: RevisionOption): Revision {
  const date = new Date(time);
  if (typeof commit !== "string" || !/^[\w.+-]{1,64}$/.test(commit) || Number.isNaN(date.getTime()))
    throw new TypeError("revision takes a commit id of up to 64 letters and digits, and the time of that commit.");
  return { commit, time: date.toISOString() };
}

/** Whether the stamp is from a later commit. Another installation's commits may be of another repository. */
export function isNewer(
  stamp: Stamp | undefined,
  { installation }: Pick<Stamp, "installation">,
  revision: Revision | undefined,
): boolean {
  const stamped = stamp?.installation === installation && stamp.revision;
  if (!stamped || !revision || stamped.commit === revision.commit) return false;
  return Date.parse(stamped.time) > Date.parse(revision.time);
}

/** The folder's checked-out commit. Undefined without git, a repository or a commit. */
export async function gitRevision(folder: string): Promise<Revision | undefined> {
  const args = ["log", "-1", "--no-show-signature", "--format=%H %cI", "--ignore-missing", "HEAD", "--"];
  try {
    const { stdout } = await promisify(execFile)("git", args, { cwd: folder, env: { ...process.env, LC_ALL: "C" } });
    const [commit, time] = stdout.trim().split(" ");
    return commit && time ? checkedRevision({ commit, time }) : undefined;
  } catch (error) {
    if (systemCode(error) === "ENOENT" || /not a git repository/i.test(String(error))) return undefined;
    // Going on would drop the guard in silence, as in a CI container whose user does not own the checkout.
    throw new RoutineError(
      "revision-unreadable",
      "git cannot read this checkout's commit, so the deploy cannot tell whether it is older than what Tilde has.",
      'Run "git log -1" there to see why.',
    );
  }
}

import { lintSource } from "@secretlint/core";
import { rules as preset } from "@secretlint/secretlint-rule-preset-recommend";
import { isPlaceholder, isStandInLogin } from "./generated.js";
import type { Finding } from "./rule.js";

const PREFIX = "@secretlint/secretlint-rule-";

// Without filter-comments, which would let a "secretlint-disable" in a prompt switch the scan off.
const rules = preset
  .filter(({ meta }) => meta.id !== `${PREFIX}filter-comments`)
  .map((rule) => ({ id: rule.meta.id, rule }));

/** Only ranges and rule names are kept: secretlint's messages can quote the secret. */
export async function findKnownSecrets(content: string): Promise<Finding[]> {
  const source = { content, filePath: "prompts.txt", ext: ".txt", contentType: "text" } as const;
  const { messages } = await lintSource({
    source,
    options: { config: { rules: rules as never }, noPhysicFilePath: true },
  });
  return messages
    .filter(({ range }) => !isPlaceholder(content.slice(...range)) && !isStandInLogin(content.slice(...range)))
    .map(({ ruleId, range: [start, end] }) => ({
      kind: "credential",
      what: `a credential (${ruleId.slice(PREFIX.length)})`,
      start,
      // Some rules give a range that stops short of the value's end.
      end: end + (/^[\w+/=-]*/.exec(content.slice(end, end + 200))?.[0].length ?? 0),
    }));
}

import { type CronExpression, CronExpressionParser } from "cron-parser";
import { Settings } from "luxon";

// cron-parser's luxon would load Intl, for 20 ms, to learn a locale that it never uses. The bundle has its own copy,
// so this touches no one else's.
Settings.defaultLocale = "en-US";

export function cronExpression(text: string, currentDate: Date): CronExpression {
  return CronExpressionParser.parse(text, { tz: "UTC", currentDate });
}

// Crons that are valid, but seldom mean what their author did. Each is known by how it is written, so the author who did
// mean it can write the same ticks another way.

import type { Code } from "../base/codes.js";
import { DAY, FIELDS, type FieldSpec, formatValues, HOUR, MINUTE, MONTH, WEEKDAY, WEEKDAY_NAMES } from "./fields.js";
import { type Cron, type FieldTexts, longestOf } from "./parse.js";
import { parseField } from "./parse-field.js";

export interface CronWarning {
  code: Code;
  message: string;
  /** Ends with a cron that has the same ticks, and does not get this warning. */
  hint: string;
}

interface Doubt {
  message: string;
  /** What to write for what was probably meant. */
  advice: string;
  /** The field, and its other spelling. */
  same: [FieldSpec, string];
}

type Check = (texts: FieldTexts, cron: Cron) => Doubt | undefined;

const OPEN_STEP = /^(?:\*|\w+)\/0*(?!1$)[1-9]\d*$/;

const everyMinute: Check = (texts) => {
  const [minute, hour, ...days] = texts;
  // "* 9-17" is how office hours are written.
  if (minute !== "*" || /^\d+-\d+$/.test(hour) || [hour, ...days].every((text) => text === "*")) return undefined;
  return {
    message: 'With "*" as the minute, this runs 60 times in each hour that it names.',
    advice: `For once in each, write ${rewritten(texts, MINUTE, "0")}.`,
    same: [MINUTE, "0-59"],
  };
};

const everyHour: Check = (texts, { minutes }) => {
  if (minutes.length > 1 || texts[1] !== "*" || !/^(?:\d+|L)$/i.test(texts[2])) return undefined;
  return {
    message: 'With "*" as the hour, this runs 24 times on that day of the month.',
    advice: `For once, name an hour, as in ${rewritten(texts, HOUR, "9")}.`,
    same: [HOUR, "0-23"],
  };
};

const everyDay: Check = (texts, { minutes, hours }) => {
  if (minutes.length * hours.length > 1 || texts[2] !== "*" || texts[4] !== "*" || !OPEN_STEP.test(texts[3]))
    return undefined;
  return {
    message: 'With "*" as the day, this runs on every day of each month that it names.',
    advice: `For once in each, write ${rewritten(texts, DAY, "1")}.`,
    same: [DAY, "1-31"],
  };
};

const weekdayStep: Check = (texts) => {
  if (!OPEN_STEP.test(texts[4])) return undefined;
  const names = parseField(texts[4], WEEKDAY).values.map((day) => WEEKDAY_NAMES[day]);
  const name =
    WEEKDAY_NAMES[parseField(texts[4].replace("*", "0").split("/")[0] as string, WEEKDAY).values[0] as number];
  return {
    message: `A step in the weekday counts days, not weeks, so this runs every week on ${names.join(", ")}.`,
    advice: `A cron cannot skip weeks. For twice a month, write ${rewritten(texts, WEEKDAY, `${name}#1,${name}#3`)}.`,
    same: [WEEKDAY, names.join(",")],
  };
};

const monthEnds: Check = (texts) => {
  const first = Number(/^(28|29|30)-31$/.exec(texts[2])?.[1]);
  if (!first) return undefined;
  return {
    message: `"${texts[2]}" runs on each of those days that a month has, not only on its last.`,
    advice: `For the last day of the month, write ${rewritten(texts, DAY, "L")}.`,
    same: [DAY, [28, 29, 30, 31].filter((day) => day >= first).join(",")],
  };
};

const missingDay: Check = (texts, { days, months }) => {
  if (texts[3] !== "*" || !/^(?:\d+,)*(?:30|31)$/.test(texts[2]) || days.includes(28)) return undefined;
  const last = days.at(-1) as number;
  const having = months.filter((month) => longestOf([month]) >= (days[0] as number));
  if (days.length > 1 && days.includes(last - 1)) return undefined;
  return {
    message: `Not every month has a day ${last}, and in a month without one, that run is left out.`,
    advice: `For the last day of every month, write ${rewritten(texts, DAY, texts[2].replace(/\d+$/, "L"))}.`,
    same: [MONTH, having.length === MONTH.size ? "1-12" : formatValues(having, MONTH)],
  };
};

const fifthWeekday: Check = (texts) => {
  if (texts[3] !== "*" || !/^\w+#5$/.test(texts[4])) return undefined;
  return {
    message: "Most months have no fifth such weekday, and this does not run in them.",
    advice: `For the last one of every month, write ${rewritten(texts, WEEKDAY, texts[4].replace("#5", "L"))}.`,
    same: [MONTH, "1-12"],
  };
};

function unevenStep(spec: FieldSpec, pass: string): Check {
  return (texts) => {
    const text = texts[FIELDS.indexOf(spec)] as string;
    const step = Number(/^\*\/(\d+)$/.exec(text)?.[1] ?? 1);
    // No step divides a month, and one of a few days is near enough to what it says.
    if (spec === DAY ? step < 7 : spec.size % step === 0) return undefined;
    const list = parseField(text, spec).values.join(",");
    return {
      message: `A step starts again with each ${pass}, so "${text}" as the ${spec.name} means ${list}, with uneven gaps.`,
      advice:
        spec === DAY ? "For even gaps, name a weekday." : `For even gaps, write a step that divides ${spec.size}.`,
      same: [spec, list],
    };
  };
}

const CHECKS: Check[] = [
  everyMinute,
  everyHour,
  everyDay,
  weekdayStep,
  monthEnds,
  missingDay,
  fifthWeekday,
  unevenStep(MINUTE, "hour"),
  unevenStep(HOUR, "day"),
  unevenStep(DAY, "month"),
  unevenStep(MONTH, "year"),
];

function rewritten(texts: FieldTexts, spec: FieldSpec, text: string): string {
  return `"${texts.with(FIELDS.indexOf(spec), text).join(" ")}"`;
}

/** The likely mistakes in a valid cron, as its author wrote it. */
export function cronWarnings(cron: Cron): CronWarning[] {
  const { texts } = cron;
  const doubts = CHECKS.map((check) => check(texts, cron)).filter((doubt) => doubt !== undefined);
  return doubts.map(({ message, advice, same }) => ({
    code: "cron-doubtful",
    message,
    hint: `${advice} If it is right as it is, write ${rewritten(texts, ...same)}.`,
  }));
}

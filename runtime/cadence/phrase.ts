// Only for a hint: a phrase is never accepted as a cron.

const TIME = /\b(?:at )?(?:(\d\d?)(?::(\d\d))? ?([ap])m|(\d\d?):(\d\d)|(noon)|midnight)\b/;
const DAY_NAME = /^(sun|mon|tue|wed|thu|fri|sat)(?:(?:s|nes|rs|ur)?days?)?$/;
const DAY_WORDS: [RegExp, string][] = [
  [/^(?:day|daily)$/, "*"],
  [/^weekdays?$/, "MON-FRI"],
  [/^weekends?$/, "SAT,SUN"],
];

/** A cron starts with a minute, which is never a word or a time of day. */
export function isPhrase([first = ""]: string[]): boolean {
  return /^(?:[a-z]{2,},?|\d\d?(?::\d\d|(?::\d\d)?[ap]m))$/i.test(first);
}

/** The cron for a phrase such as "every weekday at 9 am", if every word of it is understood. */
export function cronOfPhrase(words: string[]): string | undefined {
  const phrase = words.join(" ").toLowerCase();
  const [, count = "1", unit] = /^(?:every (?:(\d+) )?)?(min|hour)(?:ute)?(?:s|ly)?$/.exec(phrase) ?? [];
  const step = count === "1" ? "*" : `*/${count}`;
  if (unit === "min") return 60 % Number(count) === 0 ? `${step} * * * *` : undefined;
  if (unit === "hour") return 24 % Number(count) === 0 ? `0 ${step} * * *` : undefined;

  const time = TIME.exec(phrase);
  if (!time) return undefined;
  const [text, hour12, minute12, half, hour24, minute24, noon] = time;
  const hour = half ? (Number(hour12) % 12) + (half === "p" ? 12 : 0) : Number(hour24 ?? (noon ? 12 : 0));
  const days = (phrase.replace(text, "").match(/[^\s,]+/g) ?? [])
    .filter((word) => !/^(?:every|each|on|and)$/.test(word))
    .map((word) => DAY_NAME.exec(word)?.[1]?.toUpperCase() ?? DAY_WORDS.find(([pattern]) => pattern.test(word))?.[1]);
  if (days.includes(undefined)) return undefined;
  return `${Number(minute12 ?? minute24 ?? 0)} ${hour} * * ${days.join(",") || "*"}`;
}

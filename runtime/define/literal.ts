// Checks a literal cron in the editor. It may miss a fault, since the compiler has the last word, but it must never
// refuse a cron that the compiler accepts.

type Digit = "0" | "1" | "2" | "3" | "4" | "5" | "6" | "7" | "8" | "9";
type OneToNine = Exclude<Digit, "0">;
type Minute = Digit | `${"1" | "2" | "3" | "4" | "5"}${Digit}`;
type Hour = Digit | `1${Digit}` | "20" | "21" | "22" | "23";
type Day = OneToNine | `${"1" | "2"}${Digit}` | "30" | "31";
type Month = OneToNine | "10" | "11" | "12";
type Weekday = Exclude<Digit, "8" | "9">;
type MonthName = "JAN" | "FEB" | "MAR" | "APR" | "MAY" | "JUN" | "JUL" | "AUG" | "SEP" | "OCT" | "NOV" | "DEC";
type WeekdayName = "SUN" | "MON" | "TUE" | "WED" | "THU" | "FRI" | "SAT";
type NthWeekday = `${Weekday | WeekdayName}${"L" | `#${"1" | "2" | "3" | "4" | "5"}`}`;

/** What the compiler also splits fields at. A cron with one of these is left to it. */
// biome-ignore format: one set
type OtherBlank = "\t" | "\n" | "\v" | "\f" | "\r" | "\u00a0" | "\u1680" | "\u2000" | "\u2001" | "\u2002" | "\u2003" | "\u2004" | "\u2005" | "\u2006" | "\u2007" | "\u2008" | "\u2009" | "\u200a" | "\u2028" | "\u2029" | "\u202f" | "\u205f" | "\u3000" | "\ufeff";

interface Field {
  label: string;
  values: string;
  steps: string;
  takes: string;
  /** Items that are not plain values, ranges or steps. */
  others: string;
}

interface Fields {
  minute: { label: "minute"; values: Minute; steps: Minute | "60"; takes: "0 to 59"; others: never };
  hour: { label: "hour"; values: Hour; steps: Hour | "24"; takes: "0 to 23"; others: never };
  day: { label: "day of the month"; values: Day; steps: Day; takes: "1 to 31, or L"; others: "L" };
  month: { label: "month"; values: Month | MonthName; steps: Month; takes: "1 to 12 or JAN to DEC"; others: never };
  weekday: {
    label: "weekday";
    values: Weekday | WeekdayName;
    steps: Weekday;
    takes: "0 to 7 or SUN to SAT";
    others: NthWeekday;
  };
}

type Split<Text, Words extends string[] = []> = Text extends `${infer Word} ${infer Rest}`
  ? Split<Rest, Word extends "" ? Words : [...Words, Word]>
  : Text extends ""
    ? Words
    : [...Words, Text];

type Unpadded<Text extends string> = Text extends "0" ? Text : Text extends `0${infer Rest}` ? Unpadded<Rest> : Text;

type ValueFault<Text extends string, F extends Field> =
  Unpadded<Uppercase<Text>> extends F["values"]
    ? never
    : Text extends `${number}`
      ? `${Text} is out of range: the ${F["label"]} takes ${F["takes"]}`
      : `Unknown name '${Text}': the ${F["label"]} takes ${F["takes"]}`;

type RangeFault<Text extends string, F extends Field> = Text extends "*"
  ? never
  : Text extends `${infer From}-${infer To}`
    ? ValueFault<From, F> | ValueFault<To, F>
    : ValueFault<Text, F>;

type UnpaddedItem<Text> = Text extends `${infer Day}#${infer Nth}`
  ? `${Unpadded<Day>}#${Unpadded<Nth>}`
  : Text extends `${infer Day}L`
    ? `${Unpadded<Day>}L`
    : Text;

type ItemFault<Text extends string, F extends Field> =
  UnpaddedItem<Uppercase<Text>> extends F["others"]
    ? never
    : Text extends `${string}#${string}`
      ? `Cannot read '${Text}': the weekday takes one name and #1 to #5, such as MON#1`
      : PlainFault<Text, F>;

type PlainFault<Text extends string, F extends Field> = Text extends `${infer Range}/${infer Step}`
  ? Unpadded<Step> extends Exclude<F["steps"], "0">
    ? RangeFault<Range, F>
    : `A step of ${Step} does not fit the ${F["label"]}, which takes ${F["takes"]}`
  : RangeFault<Text, F>;

type FieldFault<Text, F extends Field, Found = never> = Text extends `${infer Item},${infer Rest}`
  ? FieldFault<Rest, F, Found | ItemFault<Item, F>>
  : Found | ItemFault<Text & string, F>;

type WordsFault<Words extends unknown[]> = Words extends [infer M, infer H, infer D, infer Mo, infer W]
  ?
      | FieldFault<M, Fields["minute"]>
      | FieldFault<H, Fields["hour"]>
      | FieldFault<D, Fields["day"]>
      | FieldFault<Mo, Fields["month"]>
      | FieldFault<W, Fields["weekday"]>
      | ("*" extends D | W ? never : "Set the day of the month or the weekday, not both")
  : Words extends [`@${string}`, ...unknown[]]
    ? "Macros are not supported: write five fields, such as '0 0 * * *' for @daily"
    : `A cron has five fields (minute, hour, day, month, weekday), but this one has ${Words["length"]}`;

/** `string` and templates give an index signature, which an empty object satisfies. */
type IsLiteral<Text extends string> = Record<never, never> extends Record<Text, true> ? false : true;

/** The cron itself or, for a wrong literal, the reason, so that the type error reads as one. */
export type CheckedCron<Text extends string> = Text extends unknown
  ? IsLiteral<Text> extends false
    ? Text
    : [WordsFault<Split<Text>>] extends [never]
      ? Text
      : Text extends `${string}${OtherBlank}${string}`
        ? Text
        : WordsFault<Split<Text>>
  : never;

// Phone, card, account and national id numbers. A pattern finds the candidates, and a library judges them.
import { after, before, type Family, onDemand, type Verdict } from "./rule.js";

const phones = onDemand(() => import("libphonenumber-js/min"));
const cards = onDemand(() => import("card-validator"));
const ibans = onDemand(() => import("ibantools"));

/** Set aside for fiction in North America, the United Kingdom, France and Australia. */
const FICTIONAL =
  /^\+(?:1\d{3}55501\d\d|1555\d{7}|44(?:7700900|2079460|1632960|11[3-8]4960|1[2-6]14960)\d{3}|33(?:19900|26191|35301|46571|53649|63998)\d{4}|61(?:[2378](?:5550|7010)\d{4}|49157\d{4}))$/;
const GAP = "[ .\\u00a0\\u2009-\\u2013\\u202f-]";

function digitsOf(text: string): string {
  return text.replace(/\D/g, "");
}

/** Whether the word before a number says that it is personal, whatever sign joins them. */
function isLabelled(match: RegExpExecArray): boolean {
  return /\b(?:phone|tel|mobile|cell|fax|card|ssn|(?:national|tax) id)(?:[ _]?(?:no\.?|number))?(?: ?[#:=]{1,2} ?| )$/i.test(
    before(match, 24),
  );
}

/** Whether a number is part of a longer id or a path, or the word before it says that it is an id. */
function isAnId(match: RegExpExecArray): boolean {
  const lead =
    /(?:[A-Za-z\d]{2}[.-]|[#/_=]|\b(?:ticket|issue|order|invoice|case|build|run|job|commit|tracking|ref|id)s?(?: (?:no\.?|number))?[:#]? )$/i;
  return !isLabelled(match) && (lead.test(before(match, 24)) || /^[-.:]\w/.test(after(match, 2)));
}

/** Dates with times, hours of the day and round quantities have the shape of some phone numbers. */
function isPlainNumbers(match: RegExpExecArray): boolean {
  const numbers = match[0].split(" ").map(Number);
  return (
    /(?::|\d\d )$/.test(before(match, 3)) ||
    /^\d\d[ .-]\d\d[ .-](?:19|20)\d\d\b|^\d\d[.-]\d\d[.-]\d\d \d/.test(match[0]) ||
    numbers.every((number) => number % 50 === 0) ||
    numbers.every((number, index) => number < 24 && number > (numbers[index - 1] ?? -1))
  );
}

/** The last groups of digits may be other numbers, such as the hours at which to call. */
async function internationalPhone({ 0: candidate, index }: RegExpExecArray): Promise<Verdict> {
  const { parsePhoneNumberFromString } = await phones();
  for (let text = candidate; digitsOf(text).length >= 8; text = text.replace(/\D*\d+$/, "")) {
    const phone = parsePhoneNumberFromString(`+${digitsOf(text)}`);
    if (phone?.isPossible()) return !FICTIONAL.test(phone.number) && { start: index, end: index + candidate.length };
  }
  return false;
}

/** With no country code, only its shape or the word before it says that a number is a phone's. */
function nationalPhone(match: RegExpExecArray): boolean {
  const digits = digitsOf(match[0]);
  const readings = digits.startsWith("0")
    ? ["+44", "+33", "+61"].map((code) => code + digits.slice(1))
    : [`+1${digits.slice(-10)}`];
  if (digits.length < 10 || digits.length > 11 || readings.some((number) => FICTIONAL.test(number))) return false;
  if (digits !== match[0]) return isLabelled(match) || (!isAnId(match) && !isPlainNumbers(match));
  // Bare digits are most often a ticket or a time.
  const isCalled = /\b(?:phone|tel|mobile|cell|call|sms|text|whatsapp)(?: [a-z]{1,12}){0,2}[:.]? ?$/i;
  return isCalled.test(before(match, 40)) && !isAnId(match);
}

async function isCard(digits: string): Promise<boolean> {
  return (await cards()).default.number(digits, { luhnValidateUnionPay: true }).isValid;
}

/** The candidate may run on into the next word, such as a currency, so its country's length cuts it. */
async function isIban([candidate]: RegExpExecArray): Promise<boolean> {
  const { countrySpecs, isValidIBAN } = await ibans();
  return isValidIBAN(candidate.replace(/\W/g, "").slice(0, countrySpecs[candidate.slice(0, 2)]?.chars));
}

export const NUMBERS: Family = {
  // Nine digits, or eight after a plus, or two after two capitals.
  cue: /\d(?:(?:[ .()\u00a0\u2009-\u2013\u202f-]{0,3}\d){8}|(?<=\+\d)|\d(?<=[A-Z]{2} ?\d\d))/,
  rules: [
    {
      id: "international-phone",
      kind: "phone",
      what: "a phone number",
      pattern: /\+(?<![\w+]\+)[1-9](?:[ .()\u00a0\u2009-\u2013\u202f-]{0,3}\d){7,15}(?![\d%])/g,
      // Not a date, a decimal or a round quantity.
      confirm: (match) =>
        !/^\+\d{4}-\d\d-\d\d|^\+\d+\.\d+(?: |$)|^\+\d{1,3}(?:[ .]000)+$/.test(match[0]) && internationalPhone(match),
    },
    {
      id: "national-phone",
      kind: "phone",
      what: "a phone number",
      // North American, with a leading zero, or bare.
      pattern: new RegExp(
        `(?:\\([2-9]\\d\\d\\) ?|\\b[2-9]\\d\\d${GAP})[2-9]\\d\\d${GAP}\\d{4}\\b|\\b0[1-9]\\d{0,3}(?:${GAP}\\d{2,8}){1,4}\\b|\\b\\d{10,11}\\b`,
        "g",
      ),
      confirm: nationalPhone,
    },
    {
      id: "card",
      kind: "number",
      what: "a card number",
      pattern: /\b(?:4\d{18}|[2-6]\d{3}(?:\d{10,12}|(?:[ \u00a0-]\d{4}){3}|[ \u00a0-]\d{6}[ \u00a0-]\d{4,5}))\b/g,
      confirm: (match) => !isAnId(match) && !/\d\.$/.test(before(match, 2)) && isCard(digitsOf(match[0])),
    },
    {
      id: "iban",
      kind: "number",
      what: "a bank account number",
      pattern: /\b[A-Z]{2}\d\d(?:[ \u00a0]?[A-Z\d]{4}){2,7}(?:[ \u00a0]?[A-Z\d]{1,3})?\b/g,
      confirm: isIban,
    },
    {
      id: "national-id",
      kind: "number",
      what: "a national id number",
      // US social security and UK national insurance numbers. The first needs its name, unless it has its hyphens.
      pattern:
        /\b(?:(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}|[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|(?<bare>\d{3} ?\d\d ?\d{4}))\b/g,
      confirm: (match) =>
        match.groups?.bare
          ? /\b(?:ssn|social security)(?: number)?(?: is)?:? ?$/i.test(before(match, 32))
          : !isAnId(match),
    },
  ],
};

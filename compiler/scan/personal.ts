import { before, type Rule } from "./rule.js";

const ROLES = new Set(
  `abuse accounting accounts admin agent alert alerts all ap api ar billing bot bugs builds careers ci community compliance
  contact customer customers data deploy design desk dev developers devops digest do donotreply eng engineering enquiries
  events everyone feedback finance git group hello help helpdesk hi hostmaster hr inbox incidents info infra inquiries
  invoices it jobs leads legal list mail marketing media news newsletter no noc noreply not notifications notify office
  on oncall call operations ops orders partners payments payroll people platform postmaster press privacy product qa
  recruiting release releases reply reports root sales security service services sre staff status success support
  sysadmin team test webmaster analytics dpo expenses invoice kontakt leadership mailer daemon notification payable
  procurement receipts receivable`.split(/\s+/),
);
const EXAMPLE_DOMAIN = /(?:^|\.)(?:example(?:\.(?:com|org|net|edu))?|test|invalid|localhost)$/i;
/** What follows the @ of `pkg@1.2.3-rc.one` or `logo@2x.png`. */
const NOT_A_DOMAIN = /^v?\d+\.(?:\d|x$)|\.(?:png|jpe?g|gif|svg|webp|js|ts|json|css|service)$/i;
/** Accounts of machines, and ids of calendars and channels. */
const NOT_A_MAILBOX = /\.gserviceaccount\.com$|\.calendar\.google\.com$|^thread\.(?:tacv|skype)/;

/** These make a role of any address that starts or ends with them. The other roles could be someone's name. */
const GROUP = /^(?:team|group|list|alerts?|oncall|bot|support|noreply|customer|billing|security|sales|ops|help)$/;
/** Before the user of a URL, or of ssh with its options. */
const LOGIN = /(?::\/\/(?:[^\s/:@]*:)?\$?|\b(?:ssh|sftp)(?: -\w+(?: [^\s-]\S*)?){0,6} )$/;

function isRole(local: string): boolean {
  if (ROLES.has(local)) return true;
  const words = (local.toLowerCase().split("+")[0] as string).split(/[._-]/).filter(Boolean);
  // After a dot, the last word may be a surname, as in anna.sales.
  const last = local.includes(".") ? undefined : words.at(-1);
  return words.every((word) => ROLES.has(word)) || GROUP.test(words[0] ?? "") || GROUP.test(last ?? "");
}

function digitsOf(text: string): string {
  return text.replace(/\D/g, "");
}

/** Whether the word before a number says that it is personal, whatever sign joins them. */
function isLabelled(match: RegExpExecArray): boolean {
  return /\b(?:phone|tel|mobile|cell|fax|card|ssn)(?:[ _]?(?:no\.?|number))? ?[#:=]{1,2} ?$/i.test(before(match, 24));
}

/** Dates with times, hours of the day and round quantities have the shape of some phone numbers. */
function isPlainNumbers(value: string): boolean {
  const numbers = value.split(" ").map(Number);
  return (
    /^\d\d[ .-]\d\d[ .-](?:19|20)\d\d\b|^\d\d[.-]\d\d[.-]\d\d \d/.test(value) ||
    numbers.every((number) => number % 50 === 0) ||
    numbers.every((number, index) => number < 24 && number > (numbers[index - 1] ?? -1))
  );
}

/** Whether the words before a number say that it is an id of something. */
function namesAThing(match: RegExpExecArray): boolean {
  return (
    !isLabelled(match) &&
    /(?:#|\b(?:ticket|issue|order|invoice|case|build|run|job|commit|tracking|ref|id)s?(?: (?:no\.?|number))?[:#]? )$/i.test(
      before(match, 24),
    )
  );
}

function passesLuhn(digits: string): boolean {
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
  const sum = [...digits]
    .reverse()
    .reduce((total, digit, index) => total + (index % 2 ? (doubled[+digit] as number) : +digit), 0);
  return sum % 10 === 0;
}

/** A last group of letters may be the next word, such as a currency. */
function isIban(text: string): boolean {
  return [text, text.replace(/ [A-Z]+$/, "")].some((iban) => iban.length >= 15 && passesIbanCheck(iban));
}

function passesIbanCheck(iban: string): boolean {
  const plain = iban.replaceAll(" ", "");
  return (
    BigInt([...(plain.slice(4) + plain.slice(0, 4))].map((character) => Number.parseInt(character, 36)).join("")) %
      97n ===
    1n
  );
}

const CARD = /^(?:4\d{15}(?:\d{3})?|(?:5[1-5]|2[2-7]|6[0245]|35)\d{14}|3[47]\d{13}|3[068]\d{12})$/;

export const PERSONAL_RULES: Rule[] = [
  {
    kind: "email",
    what: "a personal e-mail address",
    pattern:
      /@(?<=(?<lead>[\p{L}\d._%+'-]{1,64})@)(?<domain>(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24})(?<remote>:[\w~/.-]{1,100}[/.]\w)?/gu,
    confirm(match) {
      const { lead = "", domain = "", remote } = match.groups ?? {};
      return (
        !remote &&
        !isRole(lead.replace(/^'/, "")) &&
        !EXAMPLE_DOMAIN.test(domain) &&
        !NOT_A_DOMAIN.test(domain) &&
        !NOT_A_MAILBOX.test(domain) &&
        !LOGIN.test(before(match, lead.length + 100).slice(0, -lead.length))
      );
    },
  },
  {
    kind: "phone",
    what: "a phone number",
    pattern: /\+(?<![\w+]\+)[1-9](?:[ \u00a0\u2010\u2011.()-]{0,2}\d){7,14}(?![\d%])/g,
    confirm: ([value]) => !/^\+\d{4}-\d\d-\d\d|^\+\d+\.\d+(?: |$)|^\+\d{1,3}(?:[ .]000)+$/.test(value),
  },
  {
    kind: "phone",
    what: "a phone number",
    // North American, then national numbers with a leading zero.
    pattern:
      /(?:\([2-9]\d\d\) ?|\b[2-9]\d\d[ .\u00a0\u2010\u2011-])[2-9]\d\d[ .\u00a0\u2010\u2011-]\d{4}\b|\b0[1-9]\d{0,3}(?:[ .\u00a0\u2010\u2011-]\d{2,8}){1,4}\b/g,
    confirm(match) {
      const [value] = match;
      const isPart =
        /(?:[A-Za-z\d]{2}[.-]|[/_=:]|\d\d )$/.test(before(match, 3)) ||
        /^[-.:]\w/.test(match.input.slice(match.index + value.length, match.index + value.length + 2));
      return (
        /^\d{10,11}$/.test(digitsOf(value)) &&
        (isLabelled(match) || (!isPart && !isPlainNumbers(value) && !namesAThing(match)))
      );
    },
  },
  {
    kind: "number",
    what: "a card number",
    pattern: /\b[2-6]\d{3}(?:\d{10,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})\b(?![-.]\w)/g,
    confirm: (match) =>
      CARD.test(digitsOf(match[0])) &&
      passesLuhn(digitsOf(match[0])) &&
      (isLabelled(match) || (!/[/=.-]$/.test(before(match, 1)) && !namesAThing(match))),
  },
  {
    kind: "number",
    what: "a national id number",
    // US social security and UK national insurance numbers.
    pattern:
      /\b(?:(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}|[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D])\b(?!-\w)/g,
    confirm: (match) =>
      !/[-/]$/.test(before(match, 1)) && (!namesAThing(match) || /(?:national|tax) id:? $/i.test(before(match, 16))),
  },
  {
    kind: "number",
    what: "a bank account number",
    pattern: /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/g,
    confirm: ([value]) => isIban(value),
  },
  {
    kind: "phone",
    what: "a phone number",
    // Bare digits are most often a ticket or a time, so only the words before them can make them a finding.
    pattern: /\b\d{10,11}\b/g,
    confirm: (match) =>
      /\b(?:phone|tel|mobile|cell|call|sms|text|whatsapp)(?: [a-z]{1,12}){0,2}[:.]? ?$/i.test(before(match, 40)) &&
      !namesAThing(match),
  },
  {
    kind: "number",
    what: "a national id number",
    pattern: /\b\d{3} ?\d\d ?\d{4}\b/g,
    confirm: (match) => /\b(?:ssn|social security)(?: number)?(?: is)?:? ?$/i.test(before(match, 32)),
  },
];

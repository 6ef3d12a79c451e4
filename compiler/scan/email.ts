import { before, ending, type Family, type Verdict } from "./rule.js";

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
/** Reserved for examples, or written to mean "yours". */
const EXAMPLE_DOMAIN =
  /(?:^|\.)(?:example|test|invalid|localhost|(?:example|(?:your|my)?-?(?:company|domain)|(?:your|my)-?(?:org|site|app|team))\.(?:co\.)?[a-z]{2,3})$/i;
/** Describes the address that belongs there. */
const EXAMPLE_MAILBOX =
  /^(?:(?:your|my)?[._-]?(?:(?:user|full)?[._-]?name|e-?mail|address)|user\d?|you|some(?:one|body)|first(?:[._-]?name)?[._-]?last(?:[._-]?name)?|firstname|name\.surname|example|foo|x{3,})$/i;
/** What follows the @ of `pkg@1.2.3-rc.one` or `logo@2x.png`. */
const NOT_A_DOMAIN = /^v?\d+\.(?:\d|x$)|\.(?:png|jpe?g|gif|svg|webp|js|ts|json|css|service)$/i;
/** Accounts of machines, and ids of calendars and channels. */
const NOT_A_MAILBOX = /\.gserviceaccount\.com$|\.calendar\.google\.com$|^thread\.(?:tacv|skype)/;

/** These make a role of any address that starts or ends with them. The other roles could be someone's name. */
const GROUP = /^(?:team|group|list|alerts?|oncall|bot|support|noreply|customer|billing|security|sales|ops|help)$/;
/** Before the user of a URL, or of ssh with its options. */
const LOGIN = /(?::\/\/[^\s/:?#]*(?::(?!\d{1,5}\?\w+=)[^\s/]*)?|\b(?:ssh|sftp)(?: -\w+(?: [^\s-]\S*)?){0,6} )$/;

function isRole(local: string): boolean {
  const words = (local.toLowerCase().split("+")[0] as string).split(/[._-]/).filter(Boolean);
  // After a dot, the last word may be a surname, as in anna.sales.
  const last = local.includes(".") ? undefined : words.at(-1);
  return words.every((word) => ROLES.has(word)) || GROUP.test(words[0] ?? "") || GROUP.test(last ?? "");
}

/** Whether the @ at `match` is in a person's address. */
function personalAddress(match: RegExpExecArray): Verdict {
  const { lead = "", domain = "", remote } = match.groups ?? {};
  const mailbox = lead.replace(/^'/, "");
  if (remote || ROLES.has(mailbox) || EXAMPLE_DOMAIN.test(domain)) return false;
  const isPersonal =
    !isRole(mailbox) &&
    !EXAMPLE_MAILBOX.test(mailbox) &&
    !NOT_A_DOMAIN.test(domain) &&
    !NOT_A_MAILBOX.test(domain) &&
    !LOGIN.test(before(match, lead.length + 300).slice(0, -lead.length));
  return isPersonal && ending(match, mailbox + match[0]);
}

/** Letters, by block: \p{L} takes longer to compile than a small build's whole scan. */
const LETTER = "A-Za-z\\u00c0-\\u1fff\\u3040-\\ud7ff";

export const EMAIL: Family = {
  cue: /@/,
  rules: [
    {
      id: "email",
      kind: "email",
      what: "a personal e-mail address",
      // `remote` is the path of an address for scp or git.
      pattern: new RegExp(
        `@(?<=(?<lead>[${LETTER}\\d._%+'-]{1,64})@)(?<domain>(?:[${LETTER}\\d-]{1,63}\\.){1,8}[${LETTER}]{2,24})(?<remote>:[\\w~/.-]{1,100}[/.]\\w)?`,
        "g",
      ),
      confirm: personalAddress,
    },
  ],
};

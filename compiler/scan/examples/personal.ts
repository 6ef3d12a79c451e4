import type { Examples } from "./examples.js";

export const PERSONAL_EXAMPLES: Examples = {
  email: {
    finds: [
      "Mail jane.doe@acme.io.",
      "anna.sales@acme.io",
      "dev.patel@acme.io",
      "Use ssh and then mail jane@acme.io",
      "Ask <josé@acme.es>: he knows",
      "иван@пример.рф",
      "jane@acme.io:please",
      "jane@email.com",
      "http://localhost:3000?to=jane@acme.io",
    ],
    passes: [
      "Mail support@acme.io, team@acme.io, no-reply@acme.io, eng-alerts@acme.io and billing+eu@acme.io.",
      "support-eu@acme.io, team-growth@acme.io, oncall-primary@acme.io and customer-care@acme.io",
      "receipts@acme.io and accounts-payable@acme.io",
      "jane@example.com, jane@mail.example.org and jane@acme.test",
      "Write each owner as name@company.com in the table.",
      "user@domain.com, you@acme.io, firstname.lastname@acme.io, your-email@gmail.com and jane@yourcompany.com",
      "git@github.com:acme/app.git, ssh://deployer@git.acme.io/app and jane@build.acme.io:apps/web",
      "ssh -i key ubuntu@bastion.acme.io",
      "pkg@1.2.3, @scope/pkg@2.0.0-beta.one, actions/checkout@v4.1.x, logo@2x.png and @jane",
      "bq@my-proj.iam.gserviceaccount.com, c_9f8e7d6c@group.calendar.google.com and 19:4a95f7d8@thread.tacv2",
    ],
  },
  "international-phone": {
    finds: [
      "Call +44 20 7123 4958.",
      "Call +44 (0)20 7123 4958.",
      "Call +14155552671",
      "Call +1 (415) 555-2671",
      "+33 6 12 34 56 78",
      "+44\u202f20\u202f7123\u202f4958",
      "+1 415–555–2671",
      "+91 98765 43210",
      "+299 321000",
      "Ring +1 415 555 2671 24 hours a day",
    ],
    passes: [
      'A row of the sheet reads "Guest One: +1 202 555 0123".',
      "+14155550132, +1 (555) 123-4567, +44 7700 900123, +44 20 7946 0958 and +61 491 570 156",
      "Up +12.5% to 1,250,000 or +10 000 000, from +1234567890 and +999 123 456 789",
      "2027-03-01T09:00:00+01:00",
    ],
  },
  "national-phone": {
    finds: [
      "Call (415) 555-2671.",
      "415.555.2671",
      "1-415-555-2671",
      "Phone #415-555-2671",
      "tel:415-555-2671",
      "415\u2011555\u20112671",
      "06 12 34 56 78",
      "Her mobile is 4155552671",
    ],
    passes: [
      "(415) 555-0132, 1-212-555-0199, 020 7946 0958, 07700 900123, 06 39 98 12 34, and her mobile is 4155550132",
      "By 2027-03-01, 01/03/2027, 01.03.2027 09:00 or 01-03-2027 09, since 1798761600000 or 1798761600.",
      "Tickets 48211, #4155552671, OPS-415-555-2671 and ticket 415-555-2671",
      "At 10.0.0.1:8080, version 10.200.3000, sizes 100 200 300 400.",
      "Batches of 250 500 1000 rows at hours 06 09 12 15 18, from 01.02.26 10.30",
    ],
  },
  card: {
    finds: [
      "4111 1111 1111 1111",
      "Card #4111 1111 1111 1111",
      "card=4111111111111111",
      "Card 378282246310005.",
      "5555-5555-5555-4444",
    ],
    passes: ["order 4111111111111111", "4111 1111 1111 1112", "0.4111111111111111", "/runs/4111111111111111"],
  },
  iban: {
    finds: [
      "DE89 3704 0044 0532 0130 00",
      "IBAN BE68 5390 0754 7034 EUR",
      "GB29NWBK60161331926819",
      "NL91 ABNA 0417 1643 00",
    ],
    passes: ["DE89 3704 0044 0532 0130 01", "FY27 PLAN COST DATA 2027"],
  },
  "national-id": {
    finds: ["SSN 078-05-1120", "SSN #123-45-6789", "SSN: 078051120", "Tax id: 078-05-1120", "AB 12 34 56 C"],
    passes: ["000-12-3456", "invoice 123-45-6789", "OPS-123-45-6789", "Count to 078051120"],
  },
};

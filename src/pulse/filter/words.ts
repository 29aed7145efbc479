import { stemOf, wordsOf } from '../../base/similarity.js';

const FILLERS = new Set(
  `a about add after all allow also an and any are as at be before build but by can could create do does each enable
  etc every feature for from get give has have how i if implement in instead into is it its just let lets like make may me might
  more must my need needs new no not of offer on once one only option or our out over own per please possible provide
  should so some support than that the their them then there these they this those to up us use using via
  want wants way we what when where which who will with within without would you your able ability kind
  als am an auch auf aus bei bitte das dem den der des die ein eine einen einer es für im ist kann kein keine können
  mit nach nicht oder pro sich soll sollen sollte über um und vom von werden wir wird zu zum zur`.split(
    /\s+/,
  ),
);

/** Words that people swap when they ask for the same thing in software. The first stands for its group. */
const SYNONYMS = `mail email
  photo picture image photograph snapshot foto bild
  remind reminder nudge erinnerung
  notify notification alert benachrichtigung
  delete remove erase purge löschen
  edit change modify update amend correct
  enter input submit record
  export download
  import upload
  search find lookup
  show display view see
  overview summary dashboard übersicht
  chart graph diagram plot
  login signin logon authenticate authentication
  signup register registration
  user customer client
  pay payment checkout
  invoice bill billing rechnung
  mobile phone smartphone ios android iphone
  app application
  theme mode
  dark night
  fast quick speed faster quicker
  error bug crash failure
  year yearly annual annually
  month monthly
  week weekly
  day daily
  translate translation localise localize localisation localization multilingual
  settings preferences configuration config
  spreadsheet excel xlsx
  sms texting
  chat messaging
  advert ad ads advertising advertisement
  store save keep persist
  automatic automatically auto automate`;

const GROUP_OF = new Map(
  SYNONYMS.split('\n').flatMap((line) => {
    const stems = line.trim().split(' ').map(rootOf);
    return stems.map((stem) => [stem, stems[0] ?? stem] as const);
  }),
);

/** The distinct stems of the words that carry a text's meaning. */
export function termsOf(text: string): string[] {
  const joined = text
    .toLowerCase()
    .replace(/\b(log|sign)(?:s|ged|ging|ed|ing)?[ -](in|on|up)\b/g, '$1$2')
    .replace(/\be-mail/g, 'mail')
    .replace(/\btext messag\w+/g, 'sms');
  const words = wordsOf(joined).filter((word) => !/^[a-z@$%?]$/.test(word));

  return [...new Set(words.filter((word) => !FILLERS.has(word)).map(rootOf))];
}

/** One stem inside another counts too, for compounds such as "Jahresübersicht" and endings that we miss. */
export function isSameTerm(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  const isPart = (short.length >= 5 && long.startsWith(short)) || (short.length >= 6 && long.endsWith(short));

  return isPart || (GROUP_OF.get(a) ?? a) === (GROUP_OF.get(b) ?? b);
}

/** Goes further than `stemOf`, because "reminder" and "remind" are one wish. Numbers stay apart. */
function rootOf(word: string): string {
  return /^\d/.test(word)
    ? word
    : stemOf(word)
        .replace(/(?<=....)(ation|er|ly|ung|ungen|en)$/, '')
        .replace(/y$/, 'i');
}

import { FormicaryError, suggest } from '../../base/errors.js';
import { plain } from '../markdown/inline.js';

/** Each status, and the other words that teams write for it. */
const WORDS = {
  planned: 'open|todo|to do|new|backlog|not started|draft|candidate|geplant|offen|neu|entwurf|nicht begonnen',
  ready: 'bereit',
  'in progress':
    'active|doing|wip|started|building|in development|partial|partially|in arbeit|in bearbeitung|in umsetzung|aktiv|begonnen|teilweise',
  'in review': 'review|under review|ready for review|im review|in prüfung|in pruefung',
  blocked: 'waiting|blockiert|wartet',
  'on hold': 'paused|pausiert',
  deferred: 'postponed|later|parked|zurückgestellt|zurueckgestellt|verschoben|vertagt|später|spaeter',
  done: 'released|implemented|complete|completed|finished|shipped|closed|fixed|resolved|merged|fertig|erledigt|implementiert|umgesetzt|abgeschlossen|behoben|gelöst|geloest|geschlossen|veröffentlicht|ausgeliefert',
  dropped:
    "cancelled|canceled|abandoned|withdrawn|obsolete|removed|duplicate|wontfix|won't fix|won't do|verworfen|gestrichen|entfällt|obsolet|abgebrochen",
  proposed: 'vorgeschlagen|vorschlag',
  pending: 'ausstehend',
  accepted: 'akzeptiert|angenommen|beschlossen',
  approved: 'genehmigt|freigegeben',
  rejected: 'declined|abgelehnt',
  deprecated: 'veraltet',
  superseded: 'superceded|replaced|ersetzt|abgelöst|abgeloest|überholt|ueberholt',
  'partly superseded': 'partially superseded|teilweise ersetzt|teilweise abgelöst',
} as const;

export type Status = keyof typeof WORDS | 'unknown';

export const STATUSES = Object.keys(WORDS) as (keyof typeof WORDS)[];

const STATUS_OF = new Map(
  STATUSES.flatMap((status) => [status, ...WORDS[status].split('|')].map((word) => [word, status] as const)),
);

/** The status that `text` leads with. What follows, as in "Released v3.0.0", is free. */
export function statusOf(text: string): Status {
  const exact = STATUS_OF.get(text.toLowerCase());
  if (exact) return exact;

  // In "~~Accepted~~ Superseded" the struck word is the old one.
  const unstruck = leadingStatus(text.replace(/~~[^~]*~~/g, ''));
  if (unstruck !== 'unknown') return unstruck;

  // What is finished is often struck out. "~~Ready~~" says only what the item no longer is.
  const struck = leadingStatus(text);
  return isFinal(struck) ? struck : 'unknown';
}

function leadingStatus(text: string): Status {
  const words =
    plain(text)
      .toLowerCase()
      .normalize('NFC')
      .replace('’', "'")
      .match(/[\p{L}']+/gu) ?? [];

  for (const length of [3, 2, 1]) {
    const status = STATUS_OF.get(words.slice(0, length).join(' '));
    if (status) return status;
  }
  return 'unknown';
}

/** As `statusOf`, for a word that someone gave to a command. */
export function requireStatus(word: string): Status {
  const status = statusOf(word);
  if (status !== 'unknown') return status;
  throw new FormicaryError('invalid_input', `"${word}" is not a status.`, suggest(word, STATUSES));
}

/** A list may also be asked for the items whose status cannot be read. */
export function statusToList(word: string): Status {
  return word === 'unknown' ? word : requireStatus(word);
}

export function isFinal(status: Status): boolean {
  return ['done', 'dropped', 'rejected', 'deprecated', 'superseded'].includes(status);
}

export function isInForce(status: Status): boolean {
  return ['accepted', 'approved', 'done', 'partly superseded'].includes(status);
}

export function mayStart(status: Status): boolean {
  return ['planned', 'ready', 'accepted', 'approved'].includes(status);
}

/** A status as a person would type it in the place of `old`. */
export function inCaseOf(old: string, status: string): string {
  if (old === '' || /^\P{L}*\p{Lu}\p{Ll}/u.test(old))
    return status.replace(/^./, (first) => first.toUpperCase());
  return /\p{Ll}/u.test(old) ? status : status.toUpperCase();
}

export const UNRANKED = 10;

/** 0 is the most urgent. An item with no priority comes last. */
export function rankOf(priority = ''): number {
  const digit = /^P?(\d)/i.exec(priority)?.[1];
  if (digit) return Number(digit);

  const words = [
    /^(critical|kritisch|urgent|highest)/i,
    /^(high|hoch|must)/i,
    /^(medium|mittel|should)/i,
    /^(low|niedrig|could)/i,
  ];
  const rank = words.findIndex((word) => word.test(priority));
  return rank < 0 ? UNRANKED : rank;
}

/**
 * Holds each field of a record that is here already against what its source said last time. It follows the source
 * only where the source has changed and nobody here has.
 */
import type { Facts } from '../artifacts/backlog-edits.js';
import { mayStart } from '../artifacts/statuses.js';
import type { Change } from '../journal/events.js';
import { listIn } from '../markdown/inline.js';
import type { Board } from '../work/board.js';
import { bodyPrint } from '../work/item-text.js';
import { writtenStatus } from '../work/written-status.js';
import type { Counterpart } from './counterparts.js';
import { bodyFor, type Incoming } from './incoming.js';

const FIELDS = ['title', 'status', 'priority', 'epic', 'dependsOn', 'files'] as const;

export const CLOSED = 'It was closed at its source.';

type Field = (typeof FIELDS)[number];

/** A record's facts, in the backlog's words and ids. */
export type Said = Record<Field, string>;

interface Update {
  changes: Change[];
  /** The fields that follow the source. */
  taken: string[];
  /** The fields that were changed both here and there. */
  kept: string[];
}

export function update(
  board: Board,
  { incoming, here, doubt }: { incoming: Incoming; here: Counterpart; doubt: string | undefined },
  said: Said,
  currentId: (id: string) => string,
): Update {
  const body = bodyFor(incoming);
  const last = { ...(here.last?.facts ?? said), text: here.last?.body ?? bodyPrint(body) };
  const theirs = { ...said, text: bodyPrint(body) };
  const ours = here.kind === 'removed' ? {} : { ...factsHere(board, here, last), text: bodyPrint(here.body) };

  // An idea's planning waits until it is an item. Text that is doubted or closed waits too.
  const isHeld = doubt !== undefined || incoming.becomes === 'nothing';
  const followed =
    here.kind === 'idea' ? (['title', 'status', 'text'] as const) : ([...FIELDS, 'text'] as const);
  const fields = followed.filter((field) => field === 'status' || !isHeld || (here.kind === 'idea' && doubt));

  const form = (field: string, facts: Record<string, string | undefined>) =>
    field === 'dependsOn'
      ? listIn(facts[field] ?? '')
          .map(currentId)
          .sort()
          .join()
      : (facts[field] ?? '');
  const changed = fields.filter((field) => form(field, theirs) !== form(field, last));
  const differing = changed.filter((field) => form(field, theirs) !== form(field, ours));
  const taken = differing.filter(
    (field) => here.kind !== 'removed' && form(field, ours) === form(field, last),
  );
  const kept = differing.filter((field) => !taken.includes(field));

  if (!changed.length && here.last) return { changes: [], taken, kept };

  const pick = (names: readonly (Field | 'text')[]) =>
    Object.fromEntries(names.map((name) => [name, theirs[name]]));
  const { text, ...remembered } = { ...last, ...pick(changed) };
  const changes: Change[] = [
    ...(here.kind === 'removed' ? [] : taking(board, here, pick(taken), body)),
    { kind: 'import', id: here.id, key: incoming.key, facts: filled(remembered), body: text },
  ];
  return { changes, taken, kept };
}

type Present = Exclude<Counterpart, { kind: 'removed' }>;

function factsHere(board: Board, here: Present, last: Facts): Facts {
  if (here.kind === 'idea')
    return { title: here.idea.text, status: here.idea.status === 'open' ? last.status : 'dropped' };

  const { title, priority, epic, dependsOn, files } = board.item(here.entry);
  const status = writtenStatus(here.entry);
  return {
    title,
    status: mayStart(status) ? 'ready' : status,
    priority,
    epic,
    dependsOn: dependsOn.join(),
    files: files.join(', '),
  };
}

/** The events that give an item or an idea these values of its source. */
function taking(
  board: Board,
  here: Present,
  { text, status, ...facts }: Facts & { text?: string },
  body: string,
): Change[] {
  const { id } = here;
  const changes: Change[] = [];

  if (text || facts.title) {
    changes.push({
      kind: 'rewrite',
      id,
      title: facts.title,
      body: text ? body : here.body,
      was: bodyPrint(here.body),
    });
  }
  if (here.kind === 'idea') {
    if (status === 'done' || status === 'dropped')
      changes.push({ kind: 'decide', id, verdict: 'rejected', reason: CLOSED });
    return changes;
  }

  if (status) changes.push(board.statusChange(here.entry, status));
  if (Object.keys(facts).length) changes.push({ kind: 'set', id, facts, wasOpen: true });
  return changes;
}

export function filled(facts: Facts): Facts {
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value));
}

/** Decides what an import changes: which records are new, their ids, and their facts in the backlog's words. */

import { entryIn } from '../../base/collections.js';
import { typeOf } from '../artifacts/ids.js';
import { isFinal, mayStart, rankOf, UNRANKED } from '../artifacts/statuses.js';
import { withItemsForIdeas } from '../filter/dependents.js';
import type { Change } from '../journal/events.js';
import { singleLine } from '../markdown/inline.js';
import type { Board } from '../work/board.js';
import { bodyPrint } from '../work/item-text.js';
import { minterOf } from '../work/mint.js';
import { type Counterpart, counterpartsOn } from './counterparts.js';
import { bodyFor, type Incoming, type Notice, type Reading, titleFor } from './incoming.js';
import { CLOSED, filled, type Said, update } from './update.js';

const FIRST_IDS = { task: 'TASK-001', epic: 'EPIC-001', idea: 'IDEA-001' };

export interface Imported {
  /** New items and ideas. */
  added: { id: string; title: string; status: string; source: string }[];
  updated: { id: string; fields: string[] }[];
  /** Changed both here and in the source. What is here stays. */
  kept: { id: string; fields: string[] }[];
  unchanged: number;
  /** Closed issues, and what is archived, deleted or no work, that were never imported. */
  leftOut: number;
  errors: Notice[];
  warnings: Notice[];
}

/** One record on its way in. `isNew` also holds for an idea that now becomes an item. */
interface Arrival {
  incoming: Incoming;
  here: Counterpart | undefined;
  id: string;
  isNew: boolean;
  doubt: string | undefined;
}

/** `doubts` has an entry for each record whose `whyNotTrusted` was asked. */
export function merge(
  board: Board,
  reading: Reading,
  doubts: ReadonlyMap<string, string | undefined>,
): { changes: Change[]; result: Imported } {
  const { errors, warnings } = reading;
  const result: Imported = {
    added: [],
    updated: [],
    kept: [],
    unchanged: 0,
    leftOut: 0,
    errors: [...errors],
    warnings: [...warnings],
  };
  const counterparts = counterpartsOn(board);

  const records = distinct(reading.records, result.errors);
  const arrivals = arrivalsOf(board, records, counterparts, doubts);
  const factsOf = translator(records, arrivals, counterparts, result.warnings);
  result.leftOut = records.size - arrivals.size;

  const changes = [...arrivals.values()].flatMap((arrival) => {
    const { incoming, here, id, isNew, doubt } = arrival;
    if (doubt) result.warnings.push({ place: incoming.place, message: doubt });

    const facts = factsOf(incoming);
    if (here && !isNew) {
      const { changes, taken, kept } = update(
        board,
        { incoming, here, doubt },
        facts,
        counterparts.currentId,
      );
      if (taken.length) result.updated.push({ id, fields: taken });
      if (kept.length) result.kept.push({ id, fields: kept });
      if (!taken.length && !kept.length) result.unchanged++;
      return changes;
    }

    const status = typeOf(id) === 'idea' ? 'idea' : facts.status;
    result.added.push({ id, title: facts.title, status, source: incoming.source });
    return add(arrival, facts);
  });
  return { changes: withItemsForIdeas(board, changes), result };
}

function distinct(records: Incoming[], errors: Notice[]): Map<string, Incoming> {
  const byKey = new Map<string, Incoming>();
  const content = (incoming: Incoming) => JSON.stringify({ ...incoming, place: undefined });

  for (const incoming of records) {
    const first = entryIn(byKey, incoming.key, () => incoming);
    if (first !== incoming && content(first) !== content(incoming)) {
      errors.push({ place: incoming.place, message: `It has the same id as ${first.place}.` });
    }
  }
  return byKey;
}

/** Gives each record its id, by its key. */
function arrivalsOf(
  board: Board,
  records: ReadonlyMap<string, Incoming>,
  counterparts: ReturnType<typeof counterpartsOn>,
  doubts: ReadonlyMap<string, string | undefined>,
): Map<string, Arrival> {
  const mint = minterOf(board);
  const arrivals = new Map<string, Arrival>();
  const unnamed: [Arrival, string][] = [];

  for (const incoming of records.values()) {
    const here = counterparts.of(incoming);
    const doubt = doubts.get(incoming.key);
    const { becomes, wantedId } = incoming;
    if (becomes === 'nothing' && !here) continue;

    const isTrusted = !incoming.whyNotTrusted || (doubts.has(incoming.key) && !doubt);
    const kind = becomes === 'nothing' || !isTrusted ? 'idea' : becomes;
    const isUndecided =
      here?.kind === 'idea' && (here.idea.status === 'open' || here.idea.decision?.reason === CLOSED);
    const isNew = !here || (isUndecided && kind !== 'idea');

    const id = isNew ? (kind === 'task' && wantedId && mint.ifFree(wantedId)) || '' : here.id;
    const arrival = { incoming, here, id, isNew, doubt };
    arrivals.set(incoming.key, arrival);
    if (!id) unnamed.push([arrival, FIRST_IDS[kind]]);
  }

  // Last, so that none takes the number that another record has in its source.
  for (const [arrival, first] of unnamed) arrival.id = mint.next(first);
  return arrivals;
}

/** Puts a record's facts into the backlog's words and ids. */
function translator(
  records: ReadonlyMap<string, Incoming>,
  arrivals: ReadonlyMap<string, Arrival>,
  counterparts: ReturnType<typeof counterpartsOn>,
  warnings: Notice[],
): (incoming: Incoming) => Said {
  const idOf = (key: string) => {
    const { id, here } = arrivals.get(key) ?? {
      here: counterparts.of({ key, source: key }) ?? counterparts.at(key),
    };
    return here?.kind === 'removed' ? undefined : (id ?? here?.id);
  };

  const parts = new Map<string, string[]>();
  for (const { key, parent, dependsOn } of records.values()) {
    if (parent && !dependsOn.includes(parent)) entryIn(parts, parent, () => []).push(key);
  }

  return (incoming) => {
    const { key, place, status, priority = '', files = [] } = incoming;
    const parent = records.get(incoming.parent ?? '');
    const warn = (message: string) => isFinal(status) || warnings.push({ place, message });

    // A task waits for its subtasks, and a subtask for what its parent waits for.
    const inherited = parent?.dependsOn.filter((other) => records.get(other)?.parent !== parent.key) ?? [];
    const subtasks = incoming.becomes === 'epic' ? [] : (parts.get(key) ?? []);
    const keys = [...new Set([...incoming.dependsOn, ...inherited, ...subtasks])].filter(
      (other) => other !== key,
    );

    const missing = keys.filter((other) => !records.has(other) && !idOf(other));
    const isBlocked = missing.length > 0 && mayStart(status) && incoming.becomes !== 'idea';
    if (missing.length)
      warn(
        `It depends on ${missing.join(', ')}, which was not found${isBlocked ? ', so it is blocked' : ''}.`,
      );

    const isRanked = rankOf(priority) !== UNRANKED;
    if (priority && !isRanked) warn(`The priority "${priority}" is not known, so it has none.`);

    return {
      title: titleFor(incoming),
      status: isBlocked ? 'blocked' : status,
      priority: isRanked ? `P${rankOf(priority)}` : '',
      epic: (parent?.becomes === 'epic' && idOf(parent.key)) || '',
      dependsOn: keys.flatMap((other) => idOf(other) ?? []).join(', '),
      files: files.map(singleLine).join(', '),
    };
  };
}

function add({ incoming, here, id }: Arrival, said: Said): Change[] {
  const body = bodyFor(incoming);
  const facts = filled(said);
  const imported: Change = { kind: 'import', id, key: incoming.key, facts, body: bodyPrint(body) };

  if (typeOf(id) === 'idea') {
    const { priority, dependsOn, files } = said;
    return [
      { kind: 'idea', id, text: said.title, facts: filled({ priority, dependsOn, files }), body },
      imported,
    ];
  }
  if (here?.kind !== 'idea') return [{ kind: 'add', id, facts, body }, imported];

  // What someone has edited in the idea goes into its item.
  const isEdited = bodyPrint(here.body) !== here.last?.body;
  return [
    { kind: 'add', id, facts, body: isEdited ? here.body : body, idea: here.id },
    { kind: 'decide', id: here.id, verdict: 'accepted', reason: 'It was accepted at its source.', item: id },
    imported,
  ];
}

/** An item's status comes from its files, then from the journal, and last from main. */
import { NAMES } from '../artifacts/document.js';
import { typeOf } from '../artifacts/ids.js';
import { isFinal, type Status, statusOf } from '../artifacts/statuses.js';
import type { PulseEvent } from '../journal/events.js';
import type { Landing } from '../main/landings.js';
import type { Entry } from './entries.js';

/** What main says, and neither the files nor the journal do yet. */
export interface FromMain {
  finished: Set<string>;
  /** The items that a revert has opened again, each with the status that it had. */
  reopened: Map<string, Status>;
}

/** The status that is, or will be, written down. A claim does not change it. */
export function writtenStatus({ id, row, document, changes }: Entry): Status {
  if (changes.status) return statusOf(changes.status);

  const isDecision = typeOf(id) === 'adr' && document?.field(...NAMES.status);
  return (isDecision ? undefined : row?.status) ?? document?.status ?? 'unknown';
}

/** Gives each entry the facts that the journal has set since the last `sync`. */
export function applyChanges(entries: ReadonlyMap<string, Entry>, unsynced: readonly PulseEvent[]): void {
  for (const event of unsynced) {
    const entry = event.kind === 'set' && entries.get(event.id);
    if (!entry) continue;

    // Someone who has since closed the item by hand knew more than this event does.
    const wasClosedByHand = event.wasOpen && !entry.changes.status && isFinal(entry.row?.status ?? 'unknown');
    const { status: _, ...others } = event.facts;
    Object.assign(entry.changes, wasClosedByHand ? others : event.facts);
  }
}

/** Finishes or reopens each entry as main says, unless a status was set with that commit in view. */
export function applyLandings(
  entries: ReadonlyMap<string, Entry>,
  landings: ReadonlyMap<string, Landing>,
  events: readonly PulseEvent[],
): FromMain {
  const fromMain: FromMain = { finished: new Set(), reopened: new Map() };
  const sets = events.filter((event) => event.kind === 'set');
  const spent = new Set(sets.flatMap(({ id, landed, reverted }) => [`${id} ${landed}`, `${id} ${reverted}`]));

  for (const [id, { sha, revert }] of landings) {
    const entry = entries.get(id);
    if (!entry?.backlog || typeOf(id) === 'adr' || spent.has(`${id} ${revert?.sha ?? sha}`)) continue;

    const status = writtenStatus(entry);
    if (revert && (status === 'done' || status === 'in review')) {
      entry.changes.status = 'ready';
      fromMain.reopened.set(id, status);
    } else if (!revert && !isFinal(status)) {
      entry.changes.status = 'done';
      fromMain.finished.add(id);
    }
  }
  return fromMain;
}

import { entryIn } from '../../base/collections.js';
import { type BacklogRow, backlogRows } from '../artifacts/backlog.js';
import type { Facts } from '../artifacts/backlog-edits.js';
import type { Document } from '../artifacts/document.js';
import { resolverOf, slugOf, typeOf, withoutWords } from '../artifacts/ids.js';
import type { SyncState } from '../artifacts/sync-state.js';
import type { Tree } from '../artifacts/tree.js';
import { eventsAfter, type Log } from '../journal/checkpoint.js';
import type { PulseEvent } from '../journal/events.js';
import { isMint } from '../journal/settle.js';
import { BACKLOG_PATH, EMPTY_BACKLOG } from '../setup/templates.js';
import { itemText, rewritten } from './item-text.js';

/** An item with everything that says something about it. */
export interface Entry {
  id: string;
  row?: BacklogRow;
  document?: Document;
  /** The backlog that holds `row`. */
  backlog?: Document;
  /** What the journal says and the files do not yet. */
  changes: Facts;
}

/** The events after the last that was written into these files, which may be an old branch's. */
export function unsyncedOf(log: Log, { syncedThrough, syncedAt = '' }: SyncState): readonly PulseEvent[] {
  if (!syncedThrough) return log.events;

  // Without that event, the journal here is behind the files, or it started afresh, as in a fork.
  return (
    eventsAfter(log, syncedThrough) ??
    log.events.filter(({ unconfirmed, at }) => unconfirmed || at > syncedAt)
  );
}

/** The backlog's rows, then the items that await `sync`, then the decision records that have no row. */
export function entriesOf(
  tree: Tree,
  unsynced: readonly PulseEvent[],
  events: readonly PulseEvent[],
): Entry[] {
  const entries: Entry[] = tree
    .all('backlog')
    .flatMap((backlog) =>
      backlogRows(backlog.outline).map((row) => ({ id: row.id, row, backlog, changes: {} })),
    );

  const titles = new Map(entries.map(({ id, row }) => [id, row?.title]));
  let backlog = tree.first('backlog');
  for (const event of unsynced) {
    // A row that someone typed under the same id is another item, and `check` reports the pair.
    if (event.kind !== 'add' || titles.get(event.id) === event.facts.title) continue;

    backlog ??= tree.expect(tree.pathOf(BACKLOG_PATH), 'backlog', EMPTY_BACKLOG);
    entries.push({ id: event.id, backlog, changes: { ...event.facts } });
  }

  expectFiles(tree, unsynced);
  applyRewrites(tree, unsynced);

  const resolve = resolverOf(entries.map(({ id }) => id));
  const moved = new Map(
    events.filter(isMint).flatMap(({ was, file, id }) => (was && file ? [[file, id]] : [])),
  );
  const documents = new Map<string, Document>();
  const decisions: Entry[] = [];

  for (const document of tree.all('spec', 'adr')) {
    const own = moved.get(document.file) ?? document.id ?? '';
    const id = resolve(own) ?? resolve(withoutWords(own));

    if (id && (!documents.has(id) || (own === id && documents.get(id)?.id !== id)))
      documents.set(id, document);
    else if (document.kind === 'adr') decisions.push({ id: own, document, changes: {} });
  }
  return [...entries.map((entry) => ({ ...entry, document: documents.get(entry.id) })), ...decisions];
}

/** An item that was added with its text has a file in every clone, though `sync` has not written it. */
function expectFiles(tree: Tree, unsynced: readonly PulseEvent[]): void {
  const written = new Set(tree.all('spec').map(({ id }) => id));
  const folders = new Map<string, string>();

  for (const event of unsynced) {
    if (event.kind !== 'add' || event.body === undefined || written.has(event.id)) continue;

    const { id, facts, body } = event;
    const title = facts.title ?? '';
    const folder = entryIn(folders, typeOf(id), () => tree.folderFor(typeOf(id)));
    tree.expect(`${folder}/${id}-${slugOf(title)}.md`, 'spec', itemText(id, title, body));
  }
}

function applyRewrites(tree: Tree, unsynced: readonly PulseEvent[]): void {
  const specs = new Map(tree.all('spec').map((spec) => [spec.id, spec]));
  const texts = new Map<Document, string>();

  for (const event of unsynced) {
    const spec = event.kind === 'rewrite' && specs.get(event.id);
    if (spec) texts.set(spec, rewritten(texts.get(spec) ?? spec.text, event));
  }
  tree.revise(texts);
}

export function acceptedIn(events: readonly PulseEvent[]): string[] {
  return events.flatMap((event) => {
    if (event.kind === 'decide' && event.verdict === 'accepted') return [event.item ?? event.id];
    return event.kind === 'add' ? [event.id] : [];
  });
}

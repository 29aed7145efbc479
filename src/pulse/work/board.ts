import { FormicaryError } from '../../base/errors.js';
import { nearest } from '../../base/spelling.js';
import { backlogRows, cellOf } from '../artifacts/backlog.js';
import type { Fact } from '../artifacts/document.js';
import { idsIn, leadingId, resolverOf, spelled, typeOf } from '../artifacts/ids.js';
import { isFinal, isInForce, mayStart } from '../artifacts/statuses.js';
import type { SyncState } from '../artifacts/sync-state.js';
import type { Tree } from '../artifacts/tree.js';
import { type Log, stateOf } from '../journal/checkpoint.js';
import type { Change, PulseEvent } from '../journal/events.js';
import { isMint } from '../journal/settle.js';
import type { History } from '../main/history.js';
import { type Landing, landingsIn } from '../main/landings.js';
import { listIn } from '../markdown/inline.js';
import { acceptedIn, type Entry, entriesOf, unsyncedOf } from './entries.js';
import type { Item, Listing } from './item.js';
import type { Claim, Leases } from './leases.js';
import type { Report } from './reports.js';
import { applyChanges, applyLandings, type FromMain, writtenStatus } from './written-status.js';

export interface Sources {
  tree: Tree;
  syncState: SyncState;
  log: Log;
  history: History;
  now: number;
  /** Gives claims later ends than their own, by item, where the clocks cannot be compared. */
  expiriesOf?(leases: Leases): ReadonlyMap<string, string>;
}

/** The files, with the journal and the main branch applied. Building one does no I/O but reading files. */
export class Board {
  readonly tree: Tree;
  readonly syncState: SyncState;
  /** On a board that was read `short`, only those that bear on the items' facts. */
  readonly events: readonly PulseEvent[];
  /** The events that the files do not hold yet. */
  readonly unsynced: readonly PulseEvent[];
  readonly now: number;
  readonly leases: Leases;
  readonly entries: Entry[];
  readonly reports: ReadonlyMap<string, Report>;
  readonly landings: ReadonlyMap<string, Landing>;
  readonly fromMain: FromMain;

  readonly #byId = new Map<string, Entry>();
  readonly #resolve: (mention: string) => string | undefined;
  readonly #accepted: Set<string>;
  readonly #expiries: ReadonlyMap<string, string> | undefined;

  constructor({ tree, syncState, log, history, now, expiriesOf }: Sources) {
    const { events } = log;
    const { leases, reports } = stateOf(log);

    this.tree = tree;
    this.syncState = syncState;
    this.events = events;
    this.unsynced = unsyncedOf(log, syncState);
    this.now = now;
    this.leases = leases;
    this.reports = reports;
    this.#expiries = expiriesOf?.(leases);
    this.#accepted = new Set([...syncState.accepted, ...acceptedIn(events)]);

    this.entries = entriesOf(tree, this.unsynced, events);
    for (const entry of this.entries.toReversed()) this.#byId.set(entry.id, entry);
    this.#resolve = resolverOf(this.#byId.keys());

    applyChanges(this.#byId, this.unsynced);
    this.landings = landingsIn(history, events, {
      resolve: (mention) => this.#resolve(mention) ?? mention,
      titleOf: (id) => this.#byId.get(id)?.changes.title ?? this.#byId.get(id)?.row?.title ?? '',
    });
    this.fromMain = applyLandings(this.#byId, this.landings, events);
  }

  /** The entries, without the later rows of an id that has several. */
  get distinct(): Entry[] {
    return this.entries.filter((entry) => this.#byId.get(entry.id) === entry);
  }

  find(mention: string): Entry | undefined {
    return this.#byId.get(this.#resolve(spelled(mention)) ?? '');
  }

  get(mention: string): Entry {
    const entry = this.find(mention);
    if (entry) return entry;

    const remedy = this.#remedyFor(spelled(mention));
    throw new FormicaryError('no_such_item', `${mention} is not in the backlog.`, remedy, { id: mention });
  }

  /** As `get`, and also what has a file and no row, as an epic often does. */
  entryOrFile(mention: string): Entry {
    const specs = this.tree.all('spec');
    const id = resolverOf(specs.flatMap((spec) => spec.id ?? []))(spelled(mention));
    const document = specs.find((spec) => spec.id === id);

    return this.find(mention) ?? (id && document ? { id, document, changes: {} } : this.get(mention));
  }

  /** The backlog items that a commit message names. */
  namedIn(message: string): string[] {
    const words = message.split(/[\s([,:]+/);
    const ofAnyKind = words.flatMap((word) => leadingId(word, { anyPrefix: true }) ?? []);
    const ids = [...idsIn(message), ...ofAnyKind].filter((id) => typeOf(id) !== 'adr');

    return ids.flatMap((id) => this.find(id)?.id ?? []);
  }

  /** Whether a person let the item into the backlog. Before `init`, every item counts as accepted. */
  isAccepted(id: string): boolean {
    return !this.syncState.adoptedAt || typeOf(id) === 'adr' || this.#accepted.has(id);
  }

  /** Every id that stands for something, in the files or in the journal. */
  knownIds(): string[] {
    const inHeadings = this.tree
      .all('backlog', 'bugs')
      .flatMap(({ outline }) =>
        outline.headings.flatMap(({ text }) => leadingId(text.replace(/^\P{L}+/u, '')) ?? []),
      );

    return [
      ...this.#byId.keys(),
      ...inHeadings,
      ...this.tree.all('bugs').flatMap(({ outline }) => backlogRows(outline).map(({ id }) => id)),
      ...this.tree.all('spec', 'adr', 'idea').flatMap(({ id }) => id ?? []),
      ...this.events.filter(isMint).map(({ id }) => id),
    ];
  }

  /** The event that sets a status. It overrules what main has said of the item so far. */
  statusChange(entry: Entry, status: string): Extract<Change, { kind: 'set' }> {
    const { id } = entry;
    const landing = this.landings.get(id);
    const wasOpen =
      this.fromMain.finished.has(id) || !isFinal(this.fromMain.reopened.get(id) ?? writtenStatus(entry));

    return {
      kind: 'set',
      id,
      facts: { status },
      wasOpen,
      landed: landing?.sha,
      reverted: landing?.revert?.sha,
    };
  }

  claimOf(entry: Entry): Claim | undefined {
    if (isFinal(writtenStatus(entry))) return undefined;

    const lease = this.leases.byItem.get(entry.id);
    if (lease) {
      const { place: _, leaseMs: __, ...claim } = lease;
      const expiresAt = this.#expiries?.get(entry.id) ?? lease.expiresAt;
      if (Date.parse(expiresAt) > this.now) return { ...claim, expiresAt };
    }

    const written = entry.changes.claim ?? (entry.row && cellOf(entry.row, 'claim'));
    return written
      ? { id: entry.id, by: written.replace(/\s+@.*/, ''), files: [], confirmed: true }
      : undefined;
  }

  listing(entry: Entry): Listing {
    const { id, row, document, backlog, changes } = entry;
    const status = writtenStatus(entry);
    const isDecision = typeOf(id) === 'adr';

    return {
      id,
      type: typeOf(id),
      title: changes.title ?? (row?.title || document?.title) ?? '',
      status: !isDecision && mayStart(status) && this.claimOf(entry)?.since ? 'in progress' : status,
      file: (backlog ?? document)?.file ?? '',
      line: row?.line ?? (backlog ? 1 : (document?.titleLine ?? 1)),
    };
  }

  /** As the item lists them now. A claim keeps those that it was made with. */
  listedFiles({ row, document, changes }: Entry): string[] {
    return listIn(changes.files ?? (row && cellOf(row, 'files')) ?? document?.fact('files') ?? '');
  }

  item(entry: Entry): Item {
    const { id, row, document, changes } = entry;
    const listing = this.listing(entry);
    const claim = this.claimOf(entry);
    const fact = (name: Fact) =>
      (changes[name] ?? (row && cellOf(row, name)) ?? document?.fact(name)) || undefined;
    const dependsOn = this.dependenciesOf(entry);
    const report = this.reports.get(id);

    return {
      ...listing,
      priority: fact('priority'),
      outcome: fact('outcome'),
      epic: idsIn(changes.epic ?? row?.epic ?? fact('epic') ?? '').find((epic) => epic !== id),
      dependsOn,
      waitingFor: dependsOn.filter((other) => !this.#isOutOfTheWay(other)),
      files: claim?.files.length ? claim.files : this.listedFiles(entry),
      spec: document?.file,
      claim,
      halt: isFinal(listing.status) ? undefined : report?.halt,
      inReviewSince: listing.status === 'in review' ? report?.reviewedAt : undefined,
      branch: report?.review?.branch,
      pullRequest: report?.review?.pullRequest,
      source: document?.field('source')?.value || undefined,
      unsynced: Object.keys(changes).length > 0,
    };
  }

  items(): Item[] {
    return this.entries.map((entry) => this.item(entry));
  }

  dependenciesOf({ row, document, changes }: Entry): string[] {
    const inRow = changes.dependsOn ?? (row && cellOf(row, 'dependsOn')) ?? '';
    const written = `${inRow} ${document?.fact('dependsOn') ?? ''}`;
    const ofOtherKinds = written.split(/[\s,;]+/).flatMap((word) => (word && this.find(word)?.id) || []);

    return [...new Set([...idsIn(written).map((id) => this.#resolve(id) ?? id), ...ofOtherKinds])];
  }

  #remedyFor(id: string): string {
    if (typeOf(id) === 'idea')
      return 'An idea becomes an item, with an id of its own, when a person accepts it.';

    const guess = nearest(id, [...this.#byId.keys()]);
    return guess ? `Did you mean ${guess}?` : 'See the ids with formicary pulse list.';
  }

  #isOutOfTheWay(id: string): boolean {
    const entry = this.#byId.get(id);
    if (!entry) return typeOf(id) === 'epic';

    const status = writtenStatus(entry);
    return isFinal(status) || (typeOf(id) === 'adr' && isInForce(status));
  }
}

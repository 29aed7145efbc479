import { FormicaryError } from '../../base/errors.js';
import { nearest } from '../../base/spelling.js';
import { backlogRows, cellOf } from '../artifacts/backlog.js';
import { type Fact, NAMES } from '../artifacts/document.js';
import { idsIn, leadingId, resolverOf, spelled, typeOf } from '../artifacts/ids.js';
import { isFinal, isInForce, mayStart, type Status, statusOf } from '../artifacts/statuses.js';
import type { SyncState } from '../artifacts/sync-state.js';
import type { Tree } from '../artifacts/tree.js';
import { type Log, stateOf } from '../journal/checkpoint.js';
import type { Change, PulseEvent } from '../journal/events.js';
import { isMint } from '../journal/settle.js';
import type { History } from '../main/history.js';
import { type Landing, landingsIn } from '../main/landings.js';
import { listIn } from '../markdown/inline.js';
import { acceptedIn, type Entry, entriesOf, unsyncedOf } from './entries.js';
import type { Claim, Leases } from './leases.js';
import type { Halt, Report } from './reports.js';

/** A backlog item or a decision record. */
export interface Listing {
  id: string;
  /** epic, feature, fix, improvement, bug, task, adr or item. */
  type: string;
  title: string;
  status: Status;
  /** Where it is listed, relative to the root. An item that awaits `sync` points at the backlog's first line. */
  file: string;
  line: number;
}

export interface Item extends Listing {
  priority?: string;
  outcome?: string;
  epic?: string;
  dependsOn: string[];
  /** Those of `dependsOn` that are not finished. */
  waitingFor: string[];
  /** Paths or globs that the work is expected to touch. */
  files: string[];
  /** The item's own file. */
  spec?: string;
  claim?: Claim;
  /** Why the work on it has stopped for now. */
  halt?: Halt;
  inReviewSince?: string;
  /** Of the change that was last put in review. */
  branch?: string;
  pullRequest?: string;
  /** The address or path of what it was made from. */
  source?: string;
  /** Whether a change to it is still missing from the backlog file. */
  unsynced: boolean;
}

export function matching<Listed extends { type: string; status: string }>(
  listed: Listed[],
  wanted: { type?: string; status?: string },
): Listed[] {
  return listed.filter(
    ({ type, status }) => (wanted.type ?? type) === type && (wanted.status ?? status) === status,
  );
}

export interface Sources {
  tree: Tree;
  syncState: SyncState;
  log: Log;
  history: History;
  now: number;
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
  /** The items that only main says are done. */
  readonly finishedByLanding = new Set<string>();
  /** The items that only main says are open again, each with the status that is written for it. */
  readonly reopenedByRevert = new Map<string, Status>();

  readonly #byId = new Map<string, Entry>();
  readonly #resolve: (mention: string) => string | undefined;
  readonly #accepted: Set<string>;

  constructor({ tree, syncState, log, history, now }: Sources) {
    const { events } = log;
    const { leases, reports } = stateOf(log);

    this.tree = tree;
    this.syncState = syncState;
    this.events = events;
    this.unsynced = unsyncedOf(log, syncState);
    this.now = now;
    this.leases = leases;
    this.reports = reports;
    this.#accepted = new Set([...syncState.accepted, ...acceptedIn(events)]);

    this.entries = entriesOf(tree, this.unsynced, events);
    for (const entry of this.entries.toReversed()) this.#byId.set(entry.id, entry);
    this.#resolve = resolverOf(this.#byId.keys());

    this.#applyChanges();
    this.landings = landingsIn(history, events, {
      resolve: (mention) => this.#resolve(mention) ?? mention,
      titleOf: (id) => this.#byId.get(id)?.changes.title ?? this.#byId.get(id)?.row?.title ?? '',
    });
    this.#applyLandings();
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

  /** The status that is, or will be, written down. A claim does not change it. */
  writtenStatus({ id, row, document, changes }: Entry): Status {
    if (changes.status) return statusOf(changes.status);

    const isDecision = typeOf(id) === 'adr' && document?.field(...NAMES.status);
    return (isDecision ? undefined : row?.status) ?? document?.status ?? 'unknown';
  }

  /** The event that sets a status. It overrules what main has said of the item so far. */
  statusChange(entry: Entry, status: string): Extract<Change, { kind: 'set' }> {
    const { id } = entry;
    const landing = this.landings.get(id);
    const wasOpen =
      this.finishedByLanding.has(id) || !isFinal(this.reopenedByRevert.get(id) ?? this.writtenStatus(entry));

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
    if (isFinal(this.writtenStatus(entry))) return undefined;

    const lease = this.leases.byItem.get(entry.id);
    if (lease && Date.parse(lease.expiresAt) > this.now) {
      const { place: _, leaseMs: __, ...claim } = lease;
      return claim;
    }

    const written = entry.changes.claim ?? (entry.row && cellOf(entry.row, 'claim'));
    return written
      ? { id: entry.id, by: written.replace(/\s+@.*/, ''), files: [], confirmed: true }
      : undefined;
  }

  listing(entry: Entry): Listing {
    const { id, row, document, backlog, changes } = entry;
    const status = this.writtenStatus(entry);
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

    const status = this.writtenStatus(entry);
    return isFinal(status) || (typeOf(id) === 'adr' && isInForce(status));
  }

  #applyChanges(): void {
    for (const event of this.unsynced) {
      const entry = event.kind === 'set' && this.#byId.get(event.id);
      if (!entry) continue;

      // Someone who has since closed the item by hand knew more than this event does.
      const wasClosedByHand =
        event.wasOpen && !entry.changes.status && isFinal(entry.row?.status ?? 'unknown');
      const { status: _, ...others } = event.facts;
      Object.assign(entry.changes, wasClosedByHand ? others : event.facts);
    }
  }

  #applyLandings(): void {
    const sets = this.events.filter((event) => event.kind === 'set');
    const spent = new Set(
      sets.flatMap(({ id, landed, reverted }) => [`${id} ${landed}`, `${id} ${reverted}`]),
    );

    for (const [id, { sha, revert }] of this.landings) {
      const entry = this.#byId.get(id);
      if (!entry?.backlog || typeOf(id) === 'adr' || spent.has(`${id} ${revert?.sha ?? sha}`)) continue;

      const status = this.writtenStatus(entry);
      if (revert && (status === 'done' || status === 'in review')) {
        entry.changes.status = 'ready';
        this.reopenedByRevert.set(id, status);
      } else if (!revert && !isFinal(status)) {
        entry.changes.status = 'done';
        this.finishedByLanding.add(id);
      }
    }
  }
}

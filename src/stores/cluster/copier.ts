import type { KeyObject } from 'node:crypto';
import { FormicaryError } from '../../base/errors.js';
import type { DeliberationEvent } from '../../council/deliberation/events.js';
import { sealerOfLeaves } from '../../council/evidence/seal.js';
import type { LedgerEntry } from '../../council/ledger/entries.js';
import type { Append } from '../../council/store.js';
import type { LiveTasks, LogEntry, LogPage } from '../etcd/live-tasks.js';
import { Archive, type Pairing } from '../postgres/archive.js';
import { ArchiveWriter, type EventRow } from '../postgres/archive-writer.js';
import { type Postgres, type Query, SILENCE_MS } from '../postgres/database.js';
import { Parcels } from '../postgres/parcels.js';
import { Batches } from './batches.js';

export interface Contents {
  events: readonly DeliberationEvent[];
  /** Given, even if empty, when the task comes to rest. */
  lessons?: readonly LedgerEntry[];
}

/** The value of a log entry in etcd. */
export interface Logged {
  summary: Append['summary'];
  /** How many events the task has with these. */
  seq: number;
  writer: string;
  contents: Contents | { parcel: string; bytes: number };
}

type Found = Logged & LogEntry;
type Unpacked = Omit<Found, 'contents'> & Contents;

const BYTES_AT_ONCE = 4_000_000;
/** A slow machine hashes this much, and PostgreSQL is told to wait for it. */
const BYTES_PER_MS = 2000;

/**
 * Moves etcd's log into the archive. Any process may do it: the rows, the ledger, the seals and the revision
 * reached go into one transaction, so each append arrives exactly once, and in the order that Raft gave it.
 */
export class Copier {
  readonly #live: LiveTasks;
  readonly #postgres: Postgres;
  readonly #key: KeyObject;
  readonly #generation: string;
  #copied: number;

  readonly #rounds = new Batches<void, void>({ size: Infinity, atOnce: 1 }, async () => {
    await this.#copyAll();
    return [];
  });

  constructor(live: LiveTasks, postgres: Postgres, key: KeyObject, pairing: Pairing) {
    this.#live = live;
    this.#postgres = postgres;
    this.#key = key;
    this.#generation = pairing.generation;
    this.#copied = pairing.copied;
  }

  /** The archive holds the log at least up to this revision. */
  get copied(): number {
    return this.#copied;
  }

  /** Resolves once the archive holds all that was committed before the call. */
  catchUp(): Promise<void> {
    return this.#rounds.add();
  }

  async #copyAll(): Promise<void> {
    let goal: number | undefined;

    do {
      const page = await this.#live.readLog();
      goal ??= page.revision;

      await this.#copyPage(page);
      if (!page.hasMore) return;
    } while (this.#copied < goal);
  }

  async #copyPage(page: LogPage): Promise<void> {
    if (isBehind(page, this.#copied)) throw mismatch('etcd');

    if (page.entries.length === 0) {
      if ((page.copied ?? 0) > this.#copied)
        this.#copied = this.#copiedBy(await new Archive(this.#postgres.query).pairing(), page);
      return;
    }

    for (const { appends, bytes } of inLoads(
      page.entries.filter(({ revision }) => revision > this.#copied),
    )) {
      const silenceMs = SILENCE_MS + bytes / BYTES_PER_MS;
      this.#copied = await this.#postgres.transaction(
        (query) => this.#store(query, appends, page),
        silenceMs,
      );
    }
    await this.#live.dropEntries(page.entries, this.#copied);
  }

  /** Returns the revision that the archive has reached. */
  async #store(query: Query, load: readonly Found[], page: LogPage): Promise<number> {
    const writer = new ArchiveWriter(query);
    const copied = this.#copiedBy(await writer.lock(), page);

    const appends: Unpacked[] = [];
    for (const each of load) if (each.revision > copied) appends.push(await unpack(each, query));

    const last = appends.at(-1);
    if (!last) return copied;

    await writer.putTasks([...new Map(appends.map((append) => [append.summary.id, append])).values()]);
    await writer.addEvents(appends.flatMap((append) => rowsOf(append, page.term)));

    const resting = appends.filter(({ lessons }) => lessons);
    if (resting.length > 0) {
      await writer.addToLedger(resting.flatMap(({ lessons = [] }) => lessons));
      await this.#seal(query, resting);
    }

    await writer.markCopied(last.revision);
    return last.revision;
  }

  async #seal(query: Query, resting: readonly Unpacked[]): Promise<void> {
    const writer = new ArchiveWriter(query);
    const tasks = resting.map(({ summary, seq }) => ({ taskId: summary.id, seq }));
    const leaves = await writer.leavesOf(tasks);
    let last = await new Archive(query).endOfChain();

    const seals = tasks.map(({ taskId }, index) => {
      last = sealerOfLeaves(taskId, leaves[index] ?? [], this.#key)(last);
      return last;
    });
    await writer.addSeals(seals);
  }

  #copiedBy(pairing: Pairing | undefined, page: LogPage): number {
    if (pairing?.generation !== this.#generation) {
      throw new FormicaryError('store_unusable', 'The cluster was set up anew.', 'Restart this process.');
    }
    if (pairing.copied < (page.copied ?? 0)) throw mismatch('PostgreSQL');
    return pairing.copied;
  }
}

/** Throws `store_mismatch` if either store has gone back in time. It copies nothing. */
export async function refuseMismatch(live: LiveTasks, archive: Archive): Promise<void> {
  const copied = async () => (await archive.pairing())?.copied ?? 0;

  // Both move on meanwhile, so each is held against what the other said before it.
  const before = await copied();
  const page = await live.readLog();

  if (before > 0 && isBehind(page, before)) throw mismatch('etcd');
  if ((await copied()) < (page.copied ?? 0)) throw mismatch('PostgreSQL');
}

function isBehind(page: LogPage, copied: number): boolean {
  return page.copied === undefined || page.revision < copied;
}

/** Cuts the entries into transactions of a bearable size, between revisions. */
function inLoads(entries: readonly LogEntry[]): { appends: Found[]; bytes: number }[] {
  const loads: { appends: Found[]; bytes: number }[] = [];

  for (const entry of entries) {
    const logged: Logged = JSON.parse(entry.value.toString());
    let load = loads.at(-1);

    if (!load || (load.bytes >= BYTES_AT_ONCE && load.appends.at(-1)?.revision !== entry.revision)) {
      load = { appends: [], bytes: 0 };
      loads.push(load);
    }
    load.appends.push({ ...logged, ...entry });
    load.bytes += 'parcel' in logged.contents ? logged.contents.bytes : entry.value.length;
  }
  return loads;
}

async function unpack({ contents, ...append }: Found, query: Query): Promise<Unpacked> {
  if (!('parcel' in contents)) return { ...append, ...contents };
  return { ...append, ...JSON.parse(await new Parcels(query).take(contents.parcel)) };
}

/** A commit learns its place in Raft's log only here, since no transaction knows its own revision. */
function rowsOf({ summary, seq, writer, events, revision }: Unpacked, term: number): EventRow[] {
  return events.map((event, index) => ({
    taskId: summary.id,
    seq: seq - events.length + index + 1,
    writer,
    event: event.type === 'committed' ? { ...event, raft: { term, revision } } : event,
  }));
}

function mismatch(behind: 'etcd' | 'PostgreSQL'): FormicaryError {
  return new FormicaryError(
    'store_mismatch',
    `${behind} lacks records that it once held, so it was wiped, replaced or restored.`,
    'If the settings name the right one, stop every server and run `formicary cluster recover`.',
  );
}

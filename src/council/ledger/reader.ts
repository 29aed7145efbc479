import type { CouncilStore } from '../store.js';
import { type AttemptEntry, keyOf, type LedgerEntry, maySupersede } from './entries.js';
import { Ledger, type LedgerSnapshot } from './ledger.js';

/** Raise it with any change to how entries are folded, and older snapshots are made again. */
const SNAPSHOT_VERSION = 1;
const PAGE = 1000;

/** The fold of the ledger's first `seq` entries. */
interface Fold {
  seq: number;
  ledger: Ledger;
}

/**
 * Keeps a ledger in step with its store. It starts from the store's snapshot, which is only a cache, and writes a
 * new one now and then. So the time that a process takes to start does not grow with the ledger.
 */
export class LedgerReader {
  readonly #store: CouncilStore;
  readonly #now: () => number;
  readonly #teammates: () => readonly AttemptEntry[];

  /** Of the stored entries alone, as a snapshot must be. */
  #own: Fold | undefined;
  #withTeammates: Ledger | undefined;
  #savedSeq = 0;

  #reading: Promise<unknown> = Promise.resolve();
  #next: Promise<Ledger> | undefined;

  constructor(store: CouncilStore, now: () => number, teammates: () => readonly AttemptEntry[]) {
    this.#store = store;
    this.#now = now;
    this.#teammates = teammates;
  }

  /** With all that was stored before the call. Those who call during one reading share the next. */
  current(): Promise<Ledger> {
    if (!this.#next) {
      this.#next = this.#reading.then(() => {
        this.#next = undefined;
        return this.#catchUp();
      });
      this.#reading = this.#next.catch(() => undefined);
    }
    return this.#next;
  }

  async #catchUp(): Promise<Ledger> {
    if (!this.#own) {
      this.#own = foldIn(await this.#store.ledgerSnapshot()) ?? { seq: 0, ledger: new Ledger() };
      this.#savedSeq = this.#own.seq;
    }

    const own = this.#own;
    await readOn(this.#store, own, { also: this.#withTeammates });
    await this.#saveIfDue(own);

    this.#withTeammates ??= await this.#joinTeammates(own.ledger);
    return this.#withTeammates;
  }

  /** A larger snapshot is written less often, so each entry pays the same for it. */
  async #saveIfDue(fold: Fold): Promise<void> {
    const unsaved = fold.seq - this.#savedSeq;
    if (unsaved < PAGE || unsaved < fold.ledger.size / 2) return;

    this.#savedSeq = fold.seq;
    // A reader must not fail because a cache could not be written.
    await this.#store.saveLedgerSnapshot(JSON.stringify(snapshotOf(fold))).catch(() => undefined);
  }

  /** An attempt that we have too is counted as we have it. */
  async #joinTeammates(own: Ledger): Promise<Ledger> {
    const theirs = this.#teammates();
    if (theirs.length === 0) return own;

    const rows = await this.#store.ledgerOf(theirs.map(({ taskId }) => taskId));
    const ours = new Set(rows.map(({ entry }) => keyOf(entry)));
    const now = this.#now();

    return own.joinedWith(
      theirs
        .filter((entry) => !ours.has(keyOf(entry)))
        // A clock that runs ahead must not keep a record fresh.
        .map((entry) => ({ ...entry, at: Math.min(entry.at, now) })),
    );
  }
}

/** Whether the snapshot that readers would start from is what the ledger's entries fold to. */
export async function isSnapshotTrue(store: CouncilStore): Promise<boolean> {
  const stored = foldIn(await store.ledgerSnapshot());
  if (!stored) return true;

  const fresh = { seq: 0, ledger: new Ledger() };
  await readOn(store, fresh, { until: stored.seq });

  // Engines may differ in the last digit of a power.
  const rounded = (_: string, value: unknown) =>
    typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(9)) : value;
  return JSON.stringify(snapshotOf(fresh), rounded) === JSON.stringify(snapshotOf(stored), rounded);
}

async function readOn(
  store: CouncilStore,
  fold: Fold,
  { also, until = Infinity }: { also?: Ledger; until?: number },
): Promise<void> {
  const ledgers = also && also !== fold.ledger ? [fold.ledger, also] : [fold.ledger];

  for (;;) {
    const entries = await store.ledgerSince(fold.seq, Math.min(PAGE, until - fold.seq));

    for (const entry of entries) {
      const isLate = maySupersede(entry) && ledgers.some((ledger) => ledger.mayHaveSettled(entry));
      const earlier = isLate ? await supersededBy(store, entry, fold.seq) : undefined;

      for (const ledger of ledgers) ledger.add(entry, earlier);
      fold.seq += 1;
    }
    if (entries.length < PAGE) return;
  }
}

/** Among the ledger's first `seq` entries. */
async function supersededBy(
  store: CouncilStore,
  entry: LedgerEntry,
  seq: number,
): Promise<LedgerEntry | undefined> {
  const rows = await store.ledgerOf([entry.taskId]);
  return rows.findLast((row) => row.seq <= seq && keyOf(row.entry) === keyOf(entry))?.entry;
}

function snapshotOf({ seq, ledger }: Fold): { version: number; seq: number; ledger: LedgerSnapshot } {
  return { version: SNAPSHOT_VERSION, seq, ledger: ledger.snapshot() };
}

/** One that is damaged, or of another release, counts as none. */
function foldIn(snapshot: string | undefined): Fold | undefined {
  try {
    const { version, seq, ledger }: ReturnType<typeof snapshotOf> = JSON.parse(snapshot ?? '{}');
    return version === SNAPSHOT_VERSION && seq > 0 ? { seq, ledger: Ledger.from(ledger) } : undefined;
  } catch {
    return undefined;
  }
}

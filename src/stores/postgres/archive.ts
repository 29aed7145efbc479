import type { DeliberationEvent } from '../../council/deliberation/events.js';
import type { Seal } from '../../council/evidence/seal.js';
import type { LedgerEntry } from '../../council/ledger/entries.js';
import type { FeedItem, ListQuery, Summary } from '../../council/store.js';
import { Batches } from '../cluster/batches.js';
import { unescaped } from '../cluster/names.js';
import type { Format, Query } from './database.js';

/** The id as JSON spells it, which a pattern can find in any entry. An index is made of it, so it never changes. */
const TASK_OF_ENTRY = String.raw`substring(json FROM '"taskId":("(?:[^"\\]|\\.)*")')`;

/** Documents are `text`, since `jsonb` refuses NUL and rewrites numbers, and a seal covers them as they are. */
export const councilFormat: Format = {
  name: 'council',
  migrations: [
    `CREATE TABLE formicary.cluster (
       is_the_one boolean PRIMARY KEY DEFAULT true CHECK (is_the_one),
       generation text NOT NULL, copied bigint NOT NULL, key text NOT NULL
     );
     CREATE TABLE formicary.tasks (
       id text COLLATE "C" PRIMARY KEY, number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
       status text NOT NULL, seq int NOT NULL, summary text NOT NULL
     );
     CREATE INDEX ON formicary.tasks (status, number);
     CREATE TABLE formicary.events (
       position bigint PRIMARY KEY, task_id text COLLATE "C" NOT NULL, seq int NOT NULL,
       writer text NOT NULL, leaf text NOT NULL, json text NOT NULL, UNIQUE (task_id, seq)
     );
     CREATE TABLE formicary.ledger (seq bigint PRIMARY KEY, json text NOT NULL);
     CREATE TABLE formicary.seals (place bigint PRIMARY KEY, task_id text COLLATE "C" NOT NULL, json text NOT NULL);
     CREATE INDEX ON formicary.seals (task_id, place);
     CREATE TABLE formicary.parcels (id text PRIMARY KEY, json text NOT NULL, at timestamptz NOT NULL DEFAULT now());`,
    `CREATE INDEX ON formicary.ledger ((${TASK_OF_ENTRY}));
     CREATE TABLE formicary.ledger_snapshot (
       is_the_one boolean PRIMARY KEY DEFAULT true CHECK (is_the_one), text text NOT NULL
     );`,
  ],
};

/** The one row that ties an archive to its keys in etcd. */
export interface Pairing {
  /** Names the prefix in etcd. */
  generation: string;
  /** The revision up to which etcd's log is in the archive. */
  copied: number;
  /** The fingerprint of the signing key. */
  key: string;
}

/** A task as the archive had it when it had `copied` that far. */
export interface Archived {
  seq: number;
  isRunning: boolean;
  copied: number;
}

const LIMITS = { size: 200, atOnce: 2 };

/** Reads the council's tables. A `task` is an id that is `escaped`. */
export class Archive {
  readonly #query: Query;

  readonly #tasks = new Batches(LIMITS, (tasks: string[]) =>
    this.#query<Archived>(
      `SELECT coalesce(seq, 0) AS seq, status IS NOT DISTINCT FROM 'running' AS "isRunning", copied
       FROM unnest($1::text[]) WITH ORDINALITY AS wanted (id, place)
       LEFT JOIN LATERAL (SELECT seq, status FROM formicary.tasks WHERE id = wanted.id LIMIT 1) AS task ON true
       CROSS JOIN (SELECT copied FROM formicary.cluster LIMIT 1) AS cluster ORDER BY place`,
      [tasks],
    ),
  );

  readonly #events = new Batches(LIMITS, (wanted: { task: string; seq: number }[]) =>
    this.#query<{ events: DeliberationEvent[] | null }>(
      `SELECT (SELECT json_agg(json::json ORDER BY seq) FROM formicary.events
               WHERE task_id = wanted.id AND seq > wanted.seq) AS events
       FROM unnest($1::text[], $2::int[]) WITH ORDINALITY AS wanted (id, seq, place) ORDER BY place`,
      [wanted.map(({ task }) => task), wanted.map(({ seq }) => seq)],
    ),
  );

  constructor(query: Query) {
    this.#query = query;
  }

  async pairing(): Promise<Pairing | undefined> {
    return (await this.#query<Pairing>('SELECT generation, copied, key FROM formicary.cluster'))[0];
  }

  task(task: string): Promise<Archived> {
    return this.#tasks.add(task);
  }

  async running(): Promise<string[]> {
    const rows = await this.#query<{ id: string }>(
      `SELECT id FROM formicary.tasks WHERE status = 'running' ORDER BY number`,
    );
    return rows.map(({ id }) => id);
  }

  async eventsSince(task: string, seq: number): Promise<DeliberationEvent[]> {
    return (await this.#events.add({ task, seq })).events ?? [];
  }

  /** The tasks that others than `writer` added to after `position`, and the position to go on from. */
  async changedSince(position: number, writer: string): Promise<{ ids: string[]; end: number }> {
    const [changes] = await this.#query<{ tasks: string[] | null; end: number | null }>(
      `SELECT array_agg(DISTINCT task_id) FILTER (WHERE writer <> $2) AS tasks, max(position) AS end
       FROM formicary.events WHERE position > $1`,
      [position, writer],
    );
    return { ids: changes?.tasks?.map(unescaped) ?? [], end: changes?.end ?? position };
  }

  async list({ status, before = Number.MAX_SAFE_INTEGER, limit }: ListQuery): Promise<Summary[]> {
    const rows = await this.#query<{ number: number; summary: string }>(
      `SELECT number, summary FROM formicary.tasks WHERE number < $1 AND ($2::text IS NULL OR status = $2)
       ORDER BY number DESC LIMIT $3`,
      [before, status, limit],
    );
    return rows.map(({ number, summary }) => ({ ...JSON.parse(summary), number }));
  }

  async summariesOf(tasks: readonly string[]): Promise<Summary[]> {
    const rows = await this.#query<{ number: number; summary: string }>(
      'SELECT number, summary FROM formicary.tasks WHERE id = ANY($1)',
      [tasks],
    );
    return rows.map(({ number, summary }) => ({ ...JSON.parse(summary), number }));
  }

  async feedSince(position: number, limit: number): Promise<FeedItem[]> {
    const rows = await this.#query<{ position: number; task_id: string; json: string }>(
      'SELECT position, task_id, json FROM formicary.events WHERE position > $1 ORDER BY position LIMIT $2',
      [position, limit],
    );
    return rows.map((row) => ({
      position: row.position,
      taskId: unescaped(row.task_id),
      event: JSON.parse(row.json),
    }));
  }

  async feedEnd(): Promise<number> {
    const [last] = await this.#query<{ end: number | null }>(
      'SELECT max(position) AS end FROM formicary.events',
    );
    return last?.end ?? 0;
  }

  ledgerSince(seq: number, limit?: number): Promise<LedgerEntry[]> {
    return this.#documents('ledger WHERE seq > $1 ORDER BY seq LIMIT $2', seq, limit);
  }

  async ledgerEnd(): Promise<number> {
    const [last] = await this.#query<{ end: number | null }>('SELECT max(seq) AS end FROM formicary.ledger');
    return last?.end ?? 0;
  }

  async ledgerOf(taskIds: readonly string[]): Promise<{ seq: number; entry: LedgerEntry }[]> {
    const rows = await this.#query<{ seq: number; json: string }>(
      `SELECT seq, json FROM formicary.ledger WHERE ${TASK_OF_ENTRY} = ANY($1) ORDER BY seq`,
      [taskIds.map((id) => JSON.stringify(id))],
    );
    return rows.map(({ seq, json }) => ({ seq, entry: JSON.parse(json) }));
  }

  async ledgerSnapshot(): Promise<string | undefined> {
    return (await this.#query<{ text: string }>('SELECT text FROM formicary.ledger_snapshot'))[0]?.text;
  }

  async saveLedgerSnapshot(snapshot: string): Promise<void> {
    await this.#query(
      `INSERT INTO formicary.ledger_snapshot (text) VALUES ($1)
       ON CONFLICT (is_the_one) DO UPDATE SET text = excluded.text`,
      [snapshot],
    );
  }

  sealsSince(index: number, limit: number): Promise<Seal[]> {
    return this.#documents('seals WHERE place > $1 ORDER BY place LIMIT $2', index, limit);
  }

  async latestSeal(task: string): Promise<Seal | undefined> {
    return (await this.#documents<Seal>('seals WHERE task_id = $1 ORDER BY place DESC LIMIT 1', task))[0];
  }

  sealsOf(task: string): Promise<Seal[]> {
    return this.#documents('seals WHERE task_id = $1 ORDER BY place', task);
  }

  async endOfChain(): Promise<Seal | undefined> {
    return (await this.#documents<Seal>('seals ORDER BY place DESC LIMIT 1'))[0];
  }

  async #documents<Document>(source: string, ...values: unknown[]): Promise<Document[]> {
    const rows = await this.#query<{ json: string }>(`SELECT json FROM formicary.${source}`, values);
    return rows.map(({ json }) => JSON.parse(json));
  }
}

import type { DeliberationEvent } from '../../council/deliberation/events.js';
import { leafHash } from '../../council/evidence/merkle.js';
import type { Seal } from '../../council/evidence/seal.js';
import type { LedgerEntry } from '../../council/ledger/entries.js';
import type { Append } from '../../council/store.js';
import { escaped } from '../cluster/names.js';
import type { Pairing } from './archive.js';
import type { Query } from './database.js';

export interface EventRow {
  taskId: string;
  /** Its place in its task, from 1. */
  seq: number;
  writer: string;
  event: DeliberationEvent;
}

/** Adds to the council's tables inside one transaction. Holding `lock` first keeps every numbering free of gaps. */
export class ArchiveWriter {
  readonly #query: Query;

  constructor(query: Query) {
    this.#query = query;
  }

  async lock(): Promise<Pairing> {
    const [pairing] = await this.#query<Pairing>(
      'SELECT generation, copied, key FROM formicary.cluster FOR UPDATE',
    );
    if (!pairing) throw new Error('An archive is paired before it is written to.');
    return pairing;
  }

  async markCopied(revision: number): Promise<void> {
    await this.#query('UPDATE formicary.cluster SET copied = $1', [revision]);
  }

  /** Each task at most once. New ones are numbered in the order given. */
  async putTasks(tasks: readonly { summary: Append['summary']; seq: number }[]): Promise<void> {
    await this.#query(
      `INSERT INTO formicary.tasks (id, status, seq, summary)
       SELECT * FROM unnest($1::text[], $2::text[], $3::int[], $4::text[])
       ON CONFLICT (id) DO UPDATE SET status = excluded.status, seq = excluded.seq, summary = excluded.summary`,
      [
        tasks.map(({ summary }) => escaped(summary.id)),
        tasks.map(({ summary }) => summary.status),
        tasks.map(({ seq }) => seq),
        tasks.map(({ summary }) => JSON.stringify(summary)),
      ],
    );
  }

  async addEvents(rows: readonly EventRow[]): Promise<void> {
    await this.#query(
      `INSERT INTO formicary.events
       SELECT (SELECT coalesce(max(position), 0) FROM formicary.events) + place, task_id, seq, writer, leaf, json
       FROM ROWS FROM (unnest($1::text[]), unnest($2::int[]), unnest($3::text[]), unnest($4::text[]),
                       string_to_table($5, e'\\n'))
       WITH ORDINALITY AS added (task_id, seq, writer, leaf, json, place)`,
      [
        rows.map(({ taskId }) => escaped(taskId)),
        rows.map(({ seq }) => seq),
        rows.map(({ writer }) => writer),
        rows.map(({ event }) => leafHash(event)),
        // As lines, since escaping them into an array costs more than all the rest.
        rows.map(({ event }) => JSON.stringify(event)).join('\n'),
      ],
    );
  }

  async addToLedger(entries: readonly LedgerEntry[]): Promise<void> {
    await this.#query(
      `INSERT INTO formicary.ledger SELECT (SELECT coalesce(max(seq), 0) FROM formicary.ledger) + place, json
       FROM unnest($1::text[]) WITH ORDINALITY AS added (json, place)`,
      [entries.map((entry) => JSON.stringify(entry))],
    );
  }

  /** For each task, the hashes of its first `seq` events. */
  async leavesOf(wanted: readonly { taskId: string; seq: number }[]): Promise<string[][]> {
    const rows = await this.#query<{ leaves: string }>(
      `SELECT (SELECT string_agg(leaf, ' ' ORDER BY seq) FROM formicary.events
               WHERE task_id = wanted.id AND seq <= wanted.seq) AS leaves
       FROM unnest($1::text[], $2::int[]) WITH ORDINALITY AS wanted (id, seq, place) ORDER BY place`,
      [wanted.map(({ taskId }) => escaped(taskId)), wanted.map(({ seq }) => seq)],
    );
    return rows.map(({ leaves }) => leaves.split(' '));
  }

  async addSeals(seals: readonly Seal[]): Promise<void> {
    await this.#query(
      'INSERT INTO formicary.seals SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[])',
      [
        seals.map(({ index }) => index),
        seals.map(({ taskId }) => escaped(taskId)),
        seals.map((seal) => JSON.stringify(seal)),
      ],
    );
  }
}

import { deserialize, serialize } from 'node:v8';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { Queues } from '../../trails/queues.js';
import type {
  Change,
  Entry,
  Position,
  Selection,
  StoredEntry,
  TrailStore,
  Written,
} from '../../trails/store.js';
import { escaped, unescaped } from '../cluster/names.js';
import { patiently } from '../cluster/patience.js';
import { type Format, Postgres, type PostgresOptions, type Query, SILENCE_MS } from './database.js';

export const trailsFormat: Format = {
  name: 'trails',
  migrations: [
    `CREATE TABLE formicary.trail_entries (
       stream text COLLATE "C" NOT NULL,
       seq bigint GENERATED ALWAYS AS IDENTITY,
       key text,
       task text,
       person text,
       at double precision NOT NULL,
       fact text NOT NULL,
       PRIMARY KEY (stream, seq)
     );
     CREATE INDEX ON formicary.trail_entries (stream, task) WHERE task IS NOT NULL;
     CREATE UNIQUE INDEX ON formicary.trail_entries (stream, key) WHERE key IS NOT NULL;
     CREATE TABLE formicary.trail_snapshots (
       stream text COLLATE "C" PRIMARY KEY, seq bigint NOT NULL, state bytea NOT NULL
     );`,
  ],
};

const SELECTED = `stream = $1 AND seq > $2 AND ($3::text IS NULL OR task = $3)
                  AND ($4::text IS NULL OR person = $4) AND ($5::float8 IS NULL OR at < $5)`;

interface Row {
  seq: number;
  key: string | null;
  task: string | null;
  person: string | null;
  at: number;
  fact: string;
}

export function postgresTrailStore(options: PostgresOptions): TrailStore {
  const database = new Postgres(options, trailsFormat);
  // Writers of one stream wait here and not at its lock, which a frozen process would hold once for each.
  const turns = new Queues();

  /** An entry without a key would be stored twice, so a change is never repeated once its COMMIT has left. */
  async function write(change: Change): Promise<Written> {
    const outcome = await patiently(async () => {
      let written: Written | undefined;
      try {
        const apply = async (query: Query) => {
          written = await applyChange(query, change);
        };
        await database.transaction(apply, SILENCE_MS + (change.append?.length ?? 0));
        return { written };
      } catch (error) {
        if (!written) throw error;
        return { error };
      }
    });
    if (outcome.written) return outcome.written;

    const cause = `A change to trails may or may not be stored: ${messageOf(outcome.error)}`;
    throw new FormicaryError('store_unavailable', cause, 'A run with an id is safe to record again.');
  }

  return {
    write: (change) => turns.run(streamsIn(change)[0] ?? '', () => write(change)),

    async read(selection) {
      const rows = await database.patientQuery<Row>(
        `SELECT seq, key, task, person, at, fact FROM formicary.trail_entries WHERE ${SELECTED} ORDER BY seq`,
        valuesOf(selection),
      );
      return rows.map((row) => entryOf(selection.stream, row));
    },

    async streams(prefix) {
      const rows = await database.patientQuery<{ stream: string }>(
        `SELECT DISTINCT stream FROM formicary.trail_entries WHERE stream >= $1 AND stream < $2 ORDER BY stream`,
        [escaped(prefix), `${escaped(prefix)}\u{10FFFF}`],
      );
      return rows.map(({ stream }) => unescaped(stream));
    },

    async saveSnapshot({ stream, seq, state }) {
      const values = [escaped(stream), seq, serialize(state)];

      await patiently(() =>
        database.transaction(async (query) => {
          await lockStreams(query, [stream]);
          if (!(await endsAt(query, { stream, seq }))) return;

          await query(
            `INSERT INTO formicary.trail_snapshots VALUES ($1, $2, $3)
             ON CONFLICT (stream) DO UPDATE SET seq = $2, state = $3`,
            values,
          );
        }),
      );
    },

    async loadSnapshot(stream) {
      const [row] = await database.patientQuery<{ seq: number; state: Buffer }>(
        'SELECT seq, state FROM formicary.trail_snapshots WHERE stream = $1',
        [escaped(stream)],
      );
      try {
        return row && { stream, seq: row.seq, state: deserialize(row.state) };
      } catch {
        // A newer Node wrote it. It is only a cache.
        return undefined;
      }
    },

    close: () => database.close(),
  };
}

export async function applyChange(query: Query, change: Change): Promise<Written> {
  const { expect, erase = [], append = [] } = change;
  await lockStreams(query, streamsIn(change));
  if (expect && !(await endsAt(query, expect))) return { kind: 'conflict' };

  let erased = 0;
  for (const selection of erase) erased += await eraseEntries(query, selection);

  return { kind: 'written', added: append.length > 0 ? await addEntries(query, append) : 0, erased };
}

function streamsIn({ expect, erase = [], append = [] }: Change): string[] {
  return [...append, ...erase, ...(expect ? [expect] : [])].map(({ stream }) => stream);
}

/**
 * With one writer a stream at a time, its `seq` grows in the order of the commits. Streams share 256 locks,
 * so that no change can exhaust the server's, and they are taken in order, so that none can deadlock.
 */
async function lockStreams(query: Query, streams: readonly string[]): Promise<void> {
  await query(
    `SELECT pg_advisory_xact_lock(hashtext('formicary.trails'), lock)
     FROM (SELECT DISTINCT hashtext(unnest($1::text[])) & 255 AS lock ORDER BY lock) AS locks`,
    [[...new Set(streams)].map(escaped)],
  );
}

async function endsAt(query: Query, { stream, seq }: Position): Promise<boolean> {
  const [last] = await query<{ seq: number | null }>(
    'SELECT max(seq) AS seq FROM formicary.trail_entries WHERE stream = $1',
    [escaped(stream)],
  );
  return (last?.seq ?? 0) === seq;
}

async function eraseEntries(query: Query, selection: Selection): Promise<number> {
  const erased = await query(
    `WITH erased AS (DELETE FROM formicary.trail_entries WHERE ${SELECTED} RETURNING stream),
          stale AS (DELETE FROM formicary.trail_snapshots WHERE stream IN (SELECT stream FROM erased))
     SELECT FROM erased`,
    valuesOf(selection),
  );
  return erased.length;
}

async function addEntries(query: Query, entries: readonly Entry[]): Promise<number> {
  const added = await query(
    `INSERT INTO formicary.trail_entries (stream, key, task, person, at, fact)
     SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::float8[], $6::text[])
     ON CONFLICT DO NOTHING RETURNING seq`,
    [
      entries.map(({ stream }) => escaped(stream)),
      entries.map(({ key }) => key && escaped(key)),
      entries.map(({ task }) => task && escaped(task)),
      entries.map(({ user }) => user && escaped(user)),
      entries.map(({ at }) => at),
      entries.map(({ fact }) => JSON.stringify(fact)),
    ],
  );
  return added.length;
}

function valuesOf({ stream, afterSeq = 0, task, user, before }: Selection): unknown[] {
  return [escaped(stream), afterSeq, task && escaped(task), user && escaped(user), before];
}

function entryOf(stream: string, { seq, key, task, person, at, fact }: Row): StoredEntry {
  const name = (kept: string | null) => (kept === null ? undefined : unescaped(kept));
  return { stream, seq, key: name(key), task: name(task), user: name(person), at, fact: JSON.parse(fact) };
}

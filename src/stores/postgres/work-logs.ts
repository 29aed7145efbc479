import { randomBytes } from 'node:crypto';
import { FormicaryError } from '../../base/errors.js';
import type { ItemEvent } from '../../work/item.js';
import type { TranscriptEntry, WorkStore } from '../../work/ports/store.js';
import { escaped, unescaped } from '../cluster/names.js';
import type { Format, Query } from './database.js';

export const workFormat: Format = {
  name: 'work',
  migrations: [
    `CREATE TABLE formicary.work_projects (id text PRIMARY KEY, name text NOT NULL UNIQUE, position bigint NOT NULL);
     CREATE TABLE formicary.work_events (
       project text COLLATE "C", position bigint, item text COLLATE "C" NOT NULL, seq int NOT NULL,
       write text NOT NULL, json text NOT NULL, PRIMARY KEY (project, position), UNIQUE (project, item, seq)
     );
     CREATE TABLE formicary.work_transcript (
       project text COLLATE "C", item text COLLATE "C", position bigint GENERATED ALWAYS AS IDENTITY,
       json text NOT NULL, PRIMARY KEY (project, item, position)
     );
     CREATE TABLE formicary.work_commits (
       project text COLLATE "C", item text COLLATE "C", commit text COLLATE "C", ref text NOT NULL,
       bundle bytea NOT NULL, PRIMARY KEY (project, item, commit)
     );`,
  ],
};

const DUPLICATE_KEY = '23505';

/** The id of the project with this name. The first call draws it at random. */
export async function projectNamed(query: Query, name: string): Promise<string> {
  const [known] = await query<{ id: string }>('SELECT id FROM formicary.work_projects WHERE name = $1', [
    name,
  ]);
  if (known) return known.id;

  const id = randomBytes(8).toString('hex');
  await query('INSERT INTO formicary.work_projects VALUES ($1, $2, 0) ON CONFLICT DO NOTHING', [id, name]);
  return projectNamed(query, name);
}

/** One project's items: their events, their transcripts, and the commits that the events name. */
export class WorkLogs implements Pick<WorkStore, 'readSince' | 'history' | 'transcribe' | 'transcript'> {
  readonly #query: Query;
  readonly #project: string;

  constructor(query: Query, project: string) {
    this.#query = query;
    this.#project = project;
  }

  /**
   * Writers take turns on the project's row, so positions become visible in order. By `write`, a statement that is
   * repeated after its answer was lost knows its own events.
   */
  async append(
    id: string,
    expectedSeq: number,
    events: readonly ItemEvent[],
    write: string,
  ): Promise<boolean> {
    const place = [this.#project, escaped(id), expectedSeq];

    try {
      const added = await this.#query(
        `WITH turn AS (
           UPDATE formicary.work_projects SET position = position + cardinality($5::text[])
           WHERE id = $1 AND ($3 = 0 OR EXISTS (
             SELECT FROM formicary.work_events WHERE project = $1 AND item = $2 AND seq = $3))
           RETURNING position - cardinality($5::text[]) AS before
         )
         INSERT INTO formicary.work_events SELECT $1, before + place, $2, $3 + place, $4, json
         FROM turn, unnest($5::text[]) WITH ORDINALITY AS added (json, place) RETURNING seq`,
        [...place, write, events.map((event) => JSON.stringify(event))],
      );
      return added.length === events.length;
    } catch (error) {
      if (!(error instanceof FormicaryError && error.fields.state === DUPLICATE_KEY)) throw error;

      const [first] = await this.#query<{ write: string }>(
        'SELECT write FROM formicary.work_events WHERE project = $1 AND item = $2 AND seq = $3 + 1',
        place,
      );
      return first?.write === write;
    }
  }

  async readSince(position: number) {
    const rows = await this.#query<{ position: number; item: string; json: string }>(
      'SELECT position, item, json FROM formicary.work_events WHERE project = $1 AND position > $2 ORDER BY position',
      [this.#project, position],
    );
    return rows.map((row) => ({
      position: row.position,
      id: unescaped(row.item),
      event: JSON.parse(row.json),
    }));
  }

  async history(id: string): Promise<ItemEvent[]> {
    const rows = await this.#about<{ json: string }>(
      id,
      'SELECT json FROM formicary.work_events WHERE project = $1 AND item = $2 ORDER BY seq',
    );
    return rows.map(({ json }) => JSON.parse(json));
  }

  async transcribe(id: string, entry: TranscriptEntry): Promise<void> {
    const insert = 'INSERT INTO formicary.work_transcript (project, item, json) VALUES ($1, $2, $3)';
    await this.#about(id, insert, JSON.stringify(entry));
  }

  async transcript(id: string, position: number, limit: number) {
    const entries = 'SELECT position, json FROM formicary.work_transcript WHERE project = $1 AND item = $2';
    const wanted =
      position < 0 ? `${entries} ORDER BY position DESC LIMIT $3` : `${entries} AND position > $3`;

    const rows = await this.#about<{ position: number; json: string }>(
      id,
      `SELECT * FROM (${wanted}) AS wanted ORDER BY position LIMIT $4`,
      Math.abs(position),
      limit,
    );
    return rows.map((row) => ({ ...JSON.parse(row.json), position: row.position }));
  }

  async hasBundle(id: string, commit: string): Promise<boolean> {
    const query = 'SELECT FROM formicary.work_commits WHERE project = $1 AND item = $2 AND commit = $3';
    return (await this.#about(id, query, commit)).length > 0;
  }

  async bundle(id: string, commit: string): Promise<Buffer | undefined> {
    const query =
      'SELECT bundle FROM formicary.work_commits WHERE project = $1 AND item = $2 AND commit = $3';
    return (await this.#about<{ bundle: Buffer }>(id, query, commit))[0]?.bundle;
  }

  async putBundle(
    id: string,
    { commit, ref }: { commit: string; ref: string },
    bundle: Buffer,
  ): Promise<void> {
    const insert = 'INSERT INTO formicary.work_commits VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING';
    await this.#about(id, insert, commit, ref, bundle);
  }

  /** Removes the bundles of the commits that `ref` kept before this one. */
  async dropReplacedBundles(id: string, { commit, ref }: { commit: string; ref: string }): Promise<void> {
    const query =
      'DELETE FROM formicary.work_commits WHERE project = $1 AND item = $2 AND commit <> $3 AND ref = $4';
    await this.#about(id, query, commit, ref);
  }

  #about<Row>(id: string, sql: string, ...values: unknown[]): Promise<Row[]> {
    return this.#query<Row>(sql, [this.#project, escaped(id), ...values]);
  }
}

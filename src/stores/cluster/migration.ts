import { constants, copyFileSync, existsSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { FormicaryError } from '../../base/errors.js';
import type { CouncilStore } from '../../council/store.js';
import { ArchiveWriter } from '../postgres/archive-writer.js';
import { type Format, Postgres, type PostgresOptions, type Query } from '../postgres/database.js';
import { addToken, tokensFormat } from '../postgres/token-store.js';
import { applyChange, trailsFormat } from '../postgres/trail-store.js';
import { SqliteCouncilStore } from '../sqlite/council-store.js';
import { loadSigningKey } from '../sqlite/signing-key.js';
import { sqliteTrailStore } from '../sqlite/trail-store.js';
import { inChunks } from './chunks.js';
import { type ClusterOptions, connectCluster } from './cluster.js';
import { patiently } from './patience.js';
import { refuseWhileServing } from './servers.js';

/** The SQLite files to move. The council's needs a `cluster`. */
export interface Sources {
  council?: string;
  trails?: string;
  tokens?: string;
}

export interface Moved {
  council?: { tasks: number; events: number; lessons: number; seals: number };
  trails?: { entries: number };
  tokens?: { tokens: number };
}

const PAGE = 200;
/** SQLite is read while the transaction is open. */
const SILENCE_MS = 600_000;

/** Copies all of `sources` into empty tables in one transaction, or none. The files stay as they are. */
export async function migrate(
  sources: Sources,
  target: PostgresOptions,
  cluster?: ClusterOptions,
): Promise<Moved> {
  const { council, trails, tokens } = sources;
  if (council && cluster) await prepareCluster(`${council}.key`, cluster);
  if (trails) await createTables(target, trailsFormat);
  if (tokens) await createTables(target, tokensFormat);

  const postgres = new Postgres(target);
  const moveAll = async (query: Query): Promise<Moved> => ({
    council: council ? await moveCouncil(council, query) : undefined,
    trails: trails ? await moveTrails(trails, query) : undefined,
    tokens: tokens ? await moveTokens(tokens, query) : undefined,
  });
  return postgres.transaction(moveAll, SILENCE_MS).finally(() => postgres.close());
}

async function createTables(target: PostgresOptions, format: Format): Promise<void> {
  const postgres = new Postgres(target, format);
  await postgres.ready().finally(() => postgres.close());
}

/** One chain has one key, so the cluster must sign with the key that the seals so far have. */
async function prepareCluster(sourceKey: string, options: ClusterOptions): Promise<void> {
  if (existsSync(sourceKey)) {
    if (!existsSync(options.keyFile)) copyFileSync(sourceKey, options.keyFile, constants.COPYFILE_EXCL);

    if (!loadSigningKey(sourceKey).equals(loadSigningKey(options.keyFile))) {
      const cause = `The records are sealed with ${sourceKey}, and ${options.keyFile} is another key.`;
      throw new FormicaryError('invalid_key', cause, 'Name the first in cluster.signingKey.');
    }
  }

  const cluster = await connectCluster(options);
  try {
    await refuseWhileServing(cluster.etcd, cluster.prefix);
    await patiently(() => cluster.copier.catchUp());
  } finally {
    await cluster.close();
  }
}

async function moveCouncil(path: string, query: Query): Promise<Moved['council']> {
  const writer = new ArchiveWriter(query);
  await writer.lock();
  await takeEmpty(query, 'tasks', 'council');

  const source = new SqliteCouncilStore(path);
  try {
    const running = await source.list({ status: 'running' });
    if ((await source.claimable()).length < running.length) throw inUse(path);

    const { counts, position } = await moveEvents(source, writer);
    const tasks = (await source.list({})).reverse();
    for (const page of inChunks(tasks, PAGE)) {
      await writer.putTasks(
        page.map(({ number: _, ...summary }) => ({ summary, seq: counts.get(summary.id) ?? 0 })),
      );
    }

    const lessons = await source.ledgerSince(0);
    for (const page of inChunks(lessons, PAGE)) await writer.addToLedger(page);
    const seals = await moveSeals(source, writer);

    if ((await source.feedEnd()) !== position) throw inUse(path);
    const events = [...counts.values()].reduce((sum, count) => sum + count, 0);
    return { tasks: tasks.length, events, lessons: lessons.length, seals };
  } finally {
    await source.close();
  }
}

/** Returns how many events each task has, and where the feed ended. */
async function moveEvents(source: CouncilStore, writer: ArchiveWriter) {
  const counts = new Map<string, number>();
  let position = 0;

  for (;;) {
    const items = await source.feedSince(position, PAGE);
    const last = items.at(-1);
    if (!last) return { counts, position };

    const rows = items.map(({ taskId, event }) => {
      const seq = (counts.get(taskId) ?? 0) + 1;
      counts.set(taskId, seq);
      return { taskId, seq, event, writer: 'migration' };
    });
    await writer.addEvents(rows);
    position = last.position;
  }
}

async function moveSeals(source: CouncilStore, writer: ArchiveWriter): Promise<number> {
  for (let moved = 0; ; ) {
    const seals = await source.sealsSince(moved, PAGE);
    if (seals.length === 0) return moved;

    await writer.addSeals(seals);
    moved += seals.length;
  }
}

async function moveTrails(path: string, query: Query): Promise<Moved['trails']> {
  await takeEmpty(query, 'trail_entries', 'trails');

  const source = sqliteTrailStore({ path });
  let entries = 0;

  try {
    for (const stream of await source.streams('')) {
      for (const append of inChunks(await source.read({ stream }), PAGE)) {
        await applyChange(query, { append });
        entries += append.length;
      }
    }
    return { entries };
  } finally {
    await source.close();
  }
}

/** Straight from the file, since a token store never gives its hashes out. */
async function moveTokens(path: string, query: Query): Promise<Moved['tokens']> {
  await takeEmpty(query, 'tokens', 'tokens');

  const source = new DatabaseSync(path, { readOnly: true });
  try {
    // The file stays as it is, and one of the first format has no column for the expiry.
    const rows = source.prepare('SELECT * FROM tokens').all();
    for (const { name, role, created_at: createdAt, expires_at: expiresAt, hash } of rows) {
      await addToken(query, { name, role, createdAt, expiresAt }, hash);
    }
    return { tokens: rows.length };
  } finally {
    source.close();
  }
}

/** Keeps other writers out of `table` until the transaction ends. */
async function takeEmpty(query: Query, table: string, part: keyof Sources): Promise<void> {
  await query(`LOCK TABLE formicary.${table} IN EXCLUSIVE MODE`);
  if ((await query(`SELECT FROM formicary.${table} LIMIT 1`)).length === 0) return;

  const cause = `PostgreSQL already holds ${part === 'council' ? 'tasks' : part}, so nothing was moved.`;
  throw new FormicaryError('not_empty', cause, `Use a new database, or leave ${part} out with --only.`, {
    part,
  });
}

function inUse(path: string): FormicaryError {
  const cause = `Another process is writing to ${path}, so nothing was moved.`;
  return new FormicaryError('store_in_use', cause, 'Stop it first.', { path });
}

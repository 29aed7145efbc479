import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startEtcd } from '../deploy/local/etcd.js';
import { startPostgres } from '../deploy/local/postgres.js';
import { requirePrograms } from '../deploy/local/programs.js';

/** Three etcd members and PostgreSQL, on disk and with fsync, until this process ends. */
export async function startStores() {
  requirePrograms();
  const folder = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  process.on('SIGINT', () => process.exit(130));

  const [etcd, postgres] = await Promise.all([startEtcd(folder), startPostgres(folder)]);
  return { folder, etcd, postgres, url: await postgres.createDatabase() };
}

/** Calls `work` `count` times, `atOnce` at a time, and returns how many that made a second. */
export async function rateOf(count, atOnce, work) {
  const start = performance.now();
  let next = 0;

  const keepWorking = async (lane) => {
    while (next < count) await work(next++, lane);
  };
  await Promise.all(Array.from({ length: atOnce }, (_, lane) => keepWorking(lane)));
  return (1000 * count) / (performance.now() - start);
}

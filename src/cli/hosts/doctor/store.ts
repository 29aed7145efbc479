import { existsSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { sharedTrailStore, trailsFile } from '../../../app/project-trails.js';
import { messageOf } from '../../../base/errors.js';
import { counted } from '../../../base/phrases.js';
import { sqliteTrailStore } from '../../../stores/sqlite/trail-store.js';
import type { Project } from '../../../system/locate.js';
import { streams } from '../../../trails/facts.js';
import type { TrailStore } from '../../../trails/store.js';
import { type Finding, ok, problem, warning } from './finding.js';

const BUSY_TIMEOUT_MS = 1000;

export async function examineStore(project: Project): Promise<Finding[]> {
  try {
    const shared = await sharedTrailStore(project);
    if (shared) return await describeTrails(shared, 'PostgreSQL');
  } catch (error) {
    return [problem(messageOf(error))];
  }

  const path = trailsFile(project);
  if (!existsSync(path)) {
    return [
      warning(`${path} is missing: nothing is learned yet, or it was removed. The next hook makes it.`),
    ];
  }

  const fault = faultIn(path);
  if (fault) return [problem(`${path} ${fault}`)];

  return describeTrails(sqliteTrailStore({ path, busyTimeoutMs: BUSY_TIMEOUT_MS }), path);
}

async function describeTrails(store: TrailStore, place: string): Promise<Finding[]> {
  try {
    const runs = await store.read({ stream: streams.runs() });
    const isPaused = (await store.read({ stream: streams.pause })).length > 0;

    return [
      ok(`${counted(runs.filter(({ fact }) => fact.type === 'run').length, 'task')} in ${place}.`),
      ...(isPaused ? [warning('Trails are paused. Run `formicary trails resume`.')] : []),
    ];
  } finally {
    await store.close();
  }
}

/** Reads every page and takes the write lock, and changes nothing. */
function faultIn(path: string): string | undefined {
  const corrupt = 'is corrupt. Move it aside, then run `formicary trails import` to learn again.';
  let database: InstanceType<typeof DatabaseSync> | undefined;

  try {
    database = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
    database.exec('BEGIN IMMEDIATE; ROLLBACK');
    return database.prepare('PRAGMA quick_check').get()?.quick_check === 'ok' ? undefined : corrupt;
  } catch (error) {
    const reason = messageOf(error);
    if (/locked/.test(reason)) return 'is locked by another process. Let it finish, or end it.';
    if (/not a database|malformed/.test(reason)) return corrupt;
    return `cannot be written: ${reason}. Check its permissions and its disk.`;
  } finally {
    database?.close();
  }
}

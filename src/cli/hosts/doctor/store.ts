import { existsSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isClustered } from '../../../app/cluster-settings.js';
import { sharedTrailStore, trailsFile } from '../../../app/project-trails.js';
import { checkSigningKey, councilFile, withRecords } from '../../../app/stores.js';
import { storesIn } from '../../../app/upkeep/files.js';
import { messageOf } from '../../../base/errors.js';
import { counted, megabytes } from '../../../base/phrases.js';
import { sqliteTrailStore } from '../../../stores/sqlite/trail-store.js';
import { inspectStore } from '../../../stores/sqlite/upkeep.js';
import type { Project } from '../../../system/locate.js';
import { streams } from '../../../trails/facts.js';
import type { TrailStore } from '../../../trails/store.js';
import { type Finding, ok, problem, warning } from './finding.js';

const LITTLE_ROOM_BYTES = 200_000_000;
const TRIAL_BYTES = 256_000;

/** By a trial write too, since free blocks say nothing of a quota or of permissions. */
export function examineDisk({ dataDir }: Project): Finding[] {
  if (!existsSync(dataDir)) return [];

  const trial = join(dataDir, `trial.${process.pid}`);
  try {
    writeFileSync(trial, Buffer.alloc(TRIAL_BYTES), { flush: true });
  } catch (error) {
    return [
      problem(
        `${dataDir} cannot be written (${messageOf(error)}). Make room on its disk, or mend its permissions.`,
      ),
    ];
  } finally {
    rmSync(trial, { force: true });
  }

  const { bavail, bsize } = statfsSync(dataDir);
  const free = bavail * bsize;
  return free < LITTLE_ROOM_BYTES
    ? [warning(`Only ${megabytes(free)} are free for ${dataDir}. Make room, or run \`formicary prune\`.`)]
    : [];
}

/** One finding a store, so that a damaged one hides no other. */
export async function examineStores(project: Project): Promise<Finding[]> {
  const files = isClustered(project) ? [] : storesIn(project).map((name) => join(project.dataDir, name));
  const looks = [
    () => examineTrails(project),
    ...files.filter((file) => file !== trailsFile(project)).map((file) => () => examineFile(project, file)),
    () => examineLostCouncil(project),
  ];

  const findings: Finding[] = [];
  for (const look of looks) findings.push(...(await look().catch((error) => [problem(messageOf(error))])));
  return findings;
}

async function examineFile(project: Project, file: string): Promise<Finding[]> {
  inspectStore(file);
  if (file === councilFile(project)) await checkSigningKey(project);

  return [ok(`${file} is sound (${megabytes(statSync(file).size)}).`)];
}

/** A store that was deleted or emptied would be made anew without a word. Its key shows that there was one. */
async function examineLostCouncil(project: Project): Promise<Finding[]> {
  const file = councilFile(project);
  if (isClustered(project) || !existsSync(`${file}.key`)) return [];

  const events = await withRecords(project, (records) => records.feedEnd()).catch(() => undefined);
  if (events !== 0) return [];

  return [
    warning(`There is a signing key, and ${file} holds no task. If it had some, restore it from a backup.`),
  ];
}

async function examineTrails(project: Project): Promise<Finding[]> {
  const shared = await sharedTrailStore(project);
  if (shared) return describeTrails(shared, 'PostgreSQL');

  const path = trailsFile(project);
  if (!existsSync(path)) {
    return [
      warning(`${path} is missing: nothing is learned yet, or it was removed. The next hook makes it.`),
    ];
  }

  inspectStore(path);
  return describeTrails(sqliteTrailStore({ path }), path);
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

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import type { Project } from '../../system/locate.js';
import { isClustered } from '../cluster-settings.js';

// By name, because FORMICARY_DIR may be a folder that holds others' files too.
const STORES = ['work.db', 'council.db', 'trails.db', 'tokens.db', 'server.db'];

/** What else in the data folder could not be made again. Locks, caches and copies of the remote's data could. */
const OTHER_DATA = ['council.db.key', 'clone-name', 'pulse-journal.jsonl', 'edits', 'gate-runs', 'unprinted'];

/** The names of the SQLite files that the project has. */
export function storesIn({ dataDir }: Project): string[] {
  return STORES.filter((name) => existsSync(join(dataDir, name)));
}

export function otherDataIn({ dataDir }: Project): string[] {
  return OTHER_DATA.filter((name) => existsSync(join(dataDir, name)));
}

export function refuseCluster(project: Project, remedy: string): void {
  if (!isClustered(project)) return;
  throw new FormicaryError('in_cluster', "This project's records are in a cluster's PostgreSQL.", remedy);
}

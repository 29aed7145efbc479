import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../system/locate.js';

/** Before `work.db`, the items in hand were files in this folder. It goes once they are migrated. */
export function earlierWorkFolder({ dataDir }: Project): string {
  return join(dataDir, 'work');
}

export function hasEarlierWork(project: Project): boolean {
  return existsSync(earlierWorkFolder(project));
}

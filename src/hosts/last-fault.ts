import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureDataDir, type Project } from '../system/locate.js';

export interface Fault {
  at: number;
  message: string;
}

const FILE = 'last-hook-fault.json';

/** A hook keeps quiet about its faults, so it leaves the latest for `doctor`. Never throws. */
export function recordFault(project: Project, message: string): void {
  try {
    writeFileSync(join(ensureDataDir(project), FILE), JSON.stringify({ at: Date.now(), message }));
  } catch {
    // `doctor` finds an unwritable folder by itself.
  }
}

export function lastFault({ dataDir }: Project): Fault | undefined {
  try {
    return JSON.parse(readFileSync(join(dataDir, FILE), 'utf8'));
  } catch {
    return undefined;
  }
}

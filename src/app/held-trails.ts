import { rmSync, statSync } from 'node:fs';
import { recordFault } from '../hosts/last-fault.js';
import { Learner } from '../hosts/learner.js';
import type { Project } from '../system/locate.js';
import type { Trails } from '../trails/trails.js';
import { openProjectTrails, trailsFile } from './project-trails.js';

/** Long enough for another process's write, and too short for a user to notice. */
const BUSY_TIMEOUT_MS = 250;

export interface Held {
  trails: Trails;
  learner: Learner;
}

/** The project's trails, kept open between events, and opened again when their settings or their file change. */
export function heldTrails(project: Project): { current(): Promise<Held>; close(): Promise<void> } {
  let held: (Held & { inode: number | undefined; settingsAt: number | undefined }) | undefined;

  const inode = () => statSync(trailsFile(project), { throwIfNoEntry: false })?.ino;
  const settingsAt = () => statSync(project.settingsFile, { throwIfNoEntry: false })?.mtimeMs;

  async function close(): Promise<void> {
    const trails = held?.trails;
    held = undefined;
    await trails?.close();
  }

  async function current(): Promise<Held> {
    if (held?.inode !== undefined && inode() === undefined) {
      recordFault(project, `The store ${trailsFile(project)} was gone, so trails started afresh.`);

      // SQLite would pair a new store with the old one's log.
      for (const suffix of ['-wal', '-shm']) rmSync(trailsFile(project) + suffix, { force: true });
    }
    if (held && (held.inode !== inode() || held.settingsAt !== settingsAt())) await close();

    if (!held) {
      const trails = await openProjectTrails(project, { busyTimeoutMs: BUSY_TIMEOUT_MS });
      held = { trails, learner: new Learner(trails), inode: inode(), settingsAt: settingsAt() };
    }
    return held;
  }

  return { current, close };
}

import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureDataDir, type Project } from '../../system/locate.js';

/** Drawn at random on first use. The file appears whole or not at all, and the first process to make it wins. */
export function cloneName(project: Project): string {
  const file = join(project.dataDir, 'clone-name');
  const draft = `${file}.${process.pid}`;

  if (!existsSync(file)) {
    ensureDataDir(project);
    try {
      writeFileSync(draft, randomBytes(8).toString('hex'));
      linkSync(draft, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
  return readFileSync(file, 'utf8').trim();
}

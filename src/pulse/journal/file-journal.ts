import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ensureDataDir, type Project } from '../../system/locate.js';
import { editFile, readText, withLock } from '../artifacts/files.js';
import { decode, encode } from './events.js';
import type { Journal } from './journal.js';

/** The journal of a tree that is in no git repository. */
export function fileJournal(project: Project): Journal {
  const file = join(project.dataDir, 'pulse-journal.jsonl');

  const read = async () => ({ events: existsSync(file) ? decode(readText(file)) : [] });

  return {
    read,
    refresh: async () => true,

    async append(decide) {
      ensureDataDir(project);
      await withLock(`${file}.turn`, async () => {
        const added = encode(await decide(await read()));
        await editFile(file, (text) => text + added);
      });
      return { confirmed: true };
    },
  };
}

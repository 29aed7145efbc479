import {
  chmodSync,
  closeSync,
  cpSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { copyStores, inspectStore } from '../../stores/sqlite/upkeep.js';
import type { Project } from '../../system/locate.js';
import { checkSigningKey } from '../stores.js';
import { otherDataIn, refuseCluster, storesIn } from './files.js';

export interface Backup {
  folder: string;
  files: string[];
  bytes: number;
}

/**
 * Copies the project's data to a new folder, which can take the data folder's place. Other processes may go on
 * working. The folder appears only once it is whole, and a store that is damaged or lacks its key is refused, so that a
 * bad backup never displaces a good one.
 */
export async function backUp(project: Project, target: string): Promise<Backup> {
  refuseCluster(project, 'Back that up with pg_dump, and copy the signing key.');

  const folder = resolve(target);
  const { dataDir } = project;
  const stores = storesIn(project);

  if (stores.length + otherDataIn(project).length === 0)
    throw new FormicaryError('nothing_stored', `${dataDir} holds no data.`, 'Run this in the project.');
  if (existsSync(folder) && !isEmptyFolder(folder))
    throw new FormicaryError('backup_exists', `${folder} exists already.`, 'Name a new folder.', { folder });

  for (const name of stores) inspectStore(join(dataDir, name), { needsLock: false });
  await checkSigningKey(project);

  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}.unfinished-`);
  try {
    writeFileSync(join(draft, '.gitignore'), '*\n');
    await copyStores(stores.map((name) => ({ from: join(dataDir, name), to: join(draft, name) })));

    // Listed only now, since a first seal may have brought a key with it.
    const others = otherDataIn(project);
    for (const name of others)
      cpSync(join(dataDir, name), join(draft, name), { recursive: true, dereference: true });

    const bytes = secure(draft);
    renameSync(draft, folder);
    return { folder, files: [...stores, ...others], bytes };
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

function isEmptyFolder(path: string): boolean {
  return statSync(path).isDirectory() && readdirSync(path).length === 0;
}

/** Makes each file private and sees it onto the disk. Returns their size. */
function secure(folder: string): number {
  let bytes = 0;

  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    const path = join(folder, name);
    const stats = statSync(path);
    if (!stats.isFile()) continue;

    chmodSync(path, 0o600);
    const file = openSync(path, 'r+');
    fsyncSync(file);
    closeSync(file);
    bytes += stats.size;
  }
  return bytes;
}

import { isUtf8 } from 'node:buffer';
import { hash, randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FormicaryError } from '../../base/errors.js';

const MAX_BYTES = 20_000_000;
const STALE_LOCK_MS = 30_000;

/** Keeps a byte order mark, so that an edit writes it back. */
export function readText(file: string, maxBytes = MAX_BYTES): string {
  if (statSync(file).size > maxBytes) throw unreadable(file, `is over ${maxBytes / 1e6} MB`, 'Split it.');

  const bytes = readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) throw unreadable(file, 'is not UTF-8 text', 'Save it as UTF-8.');
  return bytes.toString();
}

/** Reads, changes and replaces a file as one step among processes. A missing file reads as empty. */
export function editFile(file: string, change: (text: string) => string): Promise<boolean> {
  const target = existsSync(file) ? realpathSync(file) : file;

  return withLock(target, () => {
    const exists = existsSync(target);
    const before = exists ? readText(target) : '';
    const after = change(before);
    if (after === before) return false;

    const draft = `${target}.${randomUUID()}.tmp`;
    writeFileSync(draft, after, { mode: exists ? statSync(target).mode : undefined });
    renameSync(draft, target);
    return true;
  });
}

/** Writes a file unless there is one. */
export function createFile(file: string, text: string, mode?: number): boolean {
  if (existsSync(file)) return false;

  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { flag: 'wx', mode });
  return true;
}

/** Runs `work` while no other process holds the lock of `path`. The lock of a dead process goes stale. */
export async function withLock<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  const lock = `${path}.lock`;
  mkdirSync(dirname(lock), { recursive: true });

  while (!take(lock)) {
    const heldSince = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - heldSince > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });
    await sleep(2 + Math.random() * 15);
  }

  try {
    return await work();
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

export function fingerprint(text: string): string {
  return hash('sha256', text).slice(0, 12);
}

function take(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function unreadable(file: string, reason: string, remedy: string): FormicaryError {
  return new FormicaryError('unreadable_file', `${file} ${reason}.`, remedy, { file, reason });
}

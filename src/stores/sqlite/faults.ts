import { FormicaryError, messageOf } from '../../base/errors.js';

const RESTORE =
  'Restore it from a backup, or move it aside to start without it. `formicary doctor` checks every store.';
const MAKE_ROOM = 'Make room on its disk, then run the command again. What was stored before is intact.';

// By SQLite's own messages, since the driver gives no result code with an error that comes while rows are read.
const NO_ROOM = /disk is full|disk I\/O error|ENOSPC|EDQUOT/;

const REFUSALS: [RegExp, string, string][] = [
  [NO_ROOM, 'cannot be written: its disk is full or failing', MAKE_ROOM],
  [/locked/, 'is locked by another process', 'Let that process finish, or end it.'],
  [/readonly|unable to open/, 'cannot be written', 'Check its permissions, and that its disk has room.'],
];

const DAMAGE = /malformed|not a database|no such (table|column)|unsupported file format/;

/** What SQLite or the file system threw at the store in `path`, as an error with a remedy. */
export function storeFault(path: string, error: unknown): FormicaryError {
  if (error instanceof FormicaryError) return error;

  const reason = messageOf(error);
  if (DAMAGE.test(reason)) return damaged(path, reason);

  const [, what = 'cannot be used', remedy = 'Run `formicary doctor`.'] =
    REFUSALS.find(([pattern]) => pattern.test(reason)) ?? [];
  return new FormicaryError('store_unusable', `The store ${path} ${what} (${reason}).`, remedy, {
    path,
    isFull: NO_ROOM.test(reason),
  });
}

export function damaged(path: string, reason: string): FormicaryError {
  return new FormicaryError('store_damaged', `The store ${path} is damaged (${reason}).`, RESTORE, { path });
}

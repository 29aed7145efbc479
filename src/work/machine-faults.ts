import { setTimeout as sleep } from 'node:timers/promises';
import { FormicaryError } from '../base/errors.js';
import { MINUTE_MS } from '../base/time.js';

const CODES = ['disk_full', 'store_unusable', 'git_failed', 'ENOSPC', 'EDQUOT'];
const PATIENCE_MS = 2 * MINUTE_MS;
const RETRY_MS = 500;

/** A fault of the disk, a store or git. It says nothing about an agent or its change. */
export function isMachineFault(error: unknown): boolean {
  return error instanceof Error && 'code' in error && CODES.includes(String(error.code));
}

export function diskFull(folder: string): FormicaryError {
  return new FormicaryError('disk_full', `The disk of ${folder} is full.`, 'Make room on it.', { folder });
}

/** For storing what has been paid for: to give up at the first fault would have it paid for again. */
export async function persistently<Result>(store: () => Promise<Result>): Promise<Result> {
  for (const end = performance.now() + PATIENCE_MS; ; await sleep(RETRY_MS)) {
    try {
      return await store();
    } catch (error) {
      if (!isMachineFault(error) || performance.now() > end) throw error;
    }
  }
}

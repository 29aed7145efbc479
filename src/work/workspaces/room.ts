import { statfsSync } from 'node:fs';
import { diskFull } from '../machine-faults.js';

const LEAST_FREE_BYTES = 1_000_000;
const LOOK_EVERY_MS = 100;

/**
 * On a full disk, an agent that fails or a test that is red has shown nothing, and nobody must be blamed for it.
 * So `work` does not begin on one, and what it throws after the disk was full at any time is `disk_full`.
 * It is handed a function that throws the same, for a failure that it would return as a result.
 */
export async function withRoom<Result>(
  folder: string,
  work: (requireRoom: () => void) => Promise<Result>,
): Promise<Result> {
  let wasFull = false;
  const look = () => (wasFull ||= isFull(folder));
  const requireRoom = () => {
    if (look()) throw diskFull(folder);
  };

  requireRoom();
  const looking = setInterval(look, LOOK_EVERY_MS);

  try {
    return await work(requireRoom);
  } catch (error) {
    requireRoom();
    throw error;
  } finally {
    clearInterval(looking);
  }
}

/** Some file systems tell no size. A folder that is gone fails in a way of its own. */
function isFull(folder: string): boolean {
  try {
    const { bavail, bsize, blocks } = statfsSync(folder);
    return blocks > 0 && bavail * bsize < LEAST_FREE_BYTES;
  } catch {
    return false;
  }
}

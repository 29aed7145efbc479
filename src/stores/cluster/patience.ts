import { setTimeout as sleep } from 'node:timers/promises';
import { isUnavailable } from '../../council/store.js';

/** Long enough for etcd to elect a leader, and for PostgreSQL to restart. */
const PATIENCE_MS = 4000;
const PAUSE_MS = 100;

/** Repeats `attempt` through a short outage. It must be safe to repeat when its answer was lost. */
export async function patiently<Result>(
  attempt: () => Promise<Result>,
  forMs = PATIENCE_MS,
): Promise<Result> {
  let firstFailureAt: number | undefined;

  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      firstFailureAt ??= performance.now();
      if (!isUnavailable(error) || performance.now() - firstFailureAt > forMs) throw error;
    }
    await sleep(PAUSE_MS);
  }
}

import { type Operation, operations } from '../../app/work/operations.js';
import { FormicaryError } from '../../base/errors.js';
import type { Decision } from '../../council/deliberation/decision.js';
import { VENUE } from '../../work/item.js';
import type { operationRoutes, watcherRoutes } from '../api/work-routes.js';
import type { Call, Handlers } from '../context.js';

export const operationHandlers = Object.fromEntries(
  Object.entries<Operation>(operations).map(([name, operation]) => [
    name,
    (input: Record<string, unknown>, { work, watcher, caller }: Call) => {
      watcher.catchUpSoon();
      return watcher.perform((signal) => operation.run(work, input, { by: caller.name, signal }));
    },
  ]),
) as unknown as Handlers<typeof operationRoutes>;

export const watcherHandlers: Handlers<typeof watcherRoutes> = {
  watcher(_, { watcher }) {
    watcher.catchUpSoon();
    return watcher.state();
  },

  async setCap(cap, { watcher, caller }) {
    watcher.setCap({ ...cap, by: caller.name });
    return watcher.state();
  },

  async stopWatcher(_, { watcher }) {
    await watcher.stop();
    return watcher.state();
  },
};

interface Ruling {
  taskId: string;
  attempt?: number;
  note?: string;
  agent?: string;
  quality?: number;
}

type Order = 'approveItem' | 'rejectItem' | 'reassignItem' | 'cancelItem' | 'rateItem';

/** A task of `work` belongs to its item, so a ruling on it is that item's order. Nothing for any other task. */
export async function asItemOrder(order: Order, ruling: Ruling, call: Call): Promise<Decision | undefined> {
  const { taskId, attempt, note, agent = '', quality = 0 } = ruling;
  const { task, subtasks } = await call.council.decision(taskId);
  if (task.venue !== VENUE) return undefined;

  const item = await call.work.items.require(task.subtasks[0]?.id ?? '');
  const isLatest =
    item.round?.taskId === taskId &&
    (attempt ?? subtasks[0]?.attempts.length) === subtasks[0]?.attempts.length;
  if (!isLatest && order !== 'rateItem') {
    throw new FormicaryError(
      'stale_ruling',
      `${item.id} has had a later attempt.`,
      'Look at the item, and rule on that.',
    );
  }

  // A rating is of the task that it names, and the other orders are about the item as it is.
  const input = {
    id: order === 'rateItem' ? taskId : item.id,
    revision: item.revision,
    note: note || undefined,
  };
  await operationHandlers[order]({ ...input, agent, quality }, call);
  return call.council.decision(taskId);
}

import { fold } from '../council/deliberation/apply.js';
import { type Decision, decisionOf } from '../council/deliberation/decision.js';
import type { DeliberationEvent } from '../council/deliberation/events.js';
import type { Call } from './context.js';
import { drainingError } from './intake.js';

const PATIENCE_MS = 5000;

/**
 * A task's new events until it comes to rest, whichever process runs it, and then its decision. If the
 * caller hangs up, the task goes on and this ends early.
 */
export async function* followTask(taskId: string, call: Call): AsyncGenerator<DeliberationEvent, Decision> {
  const { council, feed, request } = call;

  // In this order, no event can fall between the two reads.
  let position = await council.feedEnd();
  const state = fold(await council.trace(taskId));
  if (state.archived) return decisionOf(state);

  while (!request.signal.aborted) {
    const items = await feed.next(position, PATIENCE_MS);
    if (feed.isClosed && items.length === 0) throw drainingError();
    position = items.at(-1)?.position ?? position;

    for (const { event } of items.filter((item) => item.taskId === taskId)) {
      if (event.type === 'learned') return council.decision(taskId);
      yield event;
    }
  }
  return council.decision(taskId);
}

export async function untilAtRest(taskId: string, call: Call): Promise<Decision> {
  const events = followTask(taskId, call);

  for (;;) {
    const { done, value } = await events.next();
    if (done) return value;
  }
}

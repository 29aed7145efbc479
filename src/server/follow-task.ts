import { fold } from '../council/deliberation/apply.js';
import { type Decision, decisionOf } from '../council/deliberation/decision.js';
import type { DeliberationEvent } from '../council/deliberation/events.js';
import type { Call } from './context.js';
import { tokenNeeded } from './guards.js';
import { drainingError } from './intake.js';

const PATIENCE_MS = 5000;

export type Progress = { kind: 'event'; event: DeliberationEvent } | { kind: 'rest'; decision: Decision };

/**
 * A task's new events, whichever process runs it, and its decision each time that it is at rest. It ends
 * when the caller hangs up or loses their token. The task goes on either way.
 */
export async function* followTask(taskId: string, call: Call): AsyncGenerator<Progress, void> {
  const { council, feed, caller, ended } = call;

  // In this order, no event can fall between the two reads.
  let position = await council.feedEnd();
  const state = fold(await council.trace(taskId));
  if (state.archived) yield { kind: 'rest', decision: decisionOf(state) };

  while (!ended.aborted) {
    const items = await feed.next(position, PATIENCE_MS);
    if (feed.isClosed && items.length === 0) throw drainingError();
    position = items.at(-1)?.position ?? position;

    const ours = items.filter((item) => item.taskId === taskId);
    if (ours.length > 0 && (await caller.isRevoked())) throw tokenNeeded('The token was revoked.');

    for (const { event } of ours) {
      if (event.type === 'learned') yield { kind: 'rest', decision: await council.decision(taskId) };
      else yield { kind: 'event', event };
    }
  }
}

export async function untilAtRest(taskId: string, call: Call): Promise<Decision> {
  for await (const progress of followTask(taskId, call)) {
    if (progress.kind === 'rest') return progress.decision;
  }
  return call.council.decision(taskId);
}

import { hash } from 'node:crypto';
import { overlap, termsOf } from '../../base/similarity.js';
import { MINUTE_MS } from '../../base/time.js';
import type { SessionReport } from '../../trails/lessons/observations.js';
import { classifyFollowUp } from '../../trails/lifecycle/follow-up.js';
import type { Settings } from '../../trails/settings.js';
import type { Run } from '../../trails/trails.js';
import { type HostCall, isRouteStep } from '../capabilities.js';
import type { TranscriptTurn } from './turns.js';

export interface TranscriptTask {
  /** Undefined where the way it ended says nothing of its route. */
  run: Run | undefined;
  /** Shell commands too. */
  calls: HostCall[];
  report: SessionReport;
}

interface Joined extends TranscriptTurn {
  isIterated: boolean;
}

const MAX_CALLS = 1000;

/**
 * Joins a session's turns into tasks, and guesses each outcome from the next message by the rules for a live
 * session. The last task is left out while it may still be under way.
 */
export async function* tasksOf(
  turns: AsyncIterable<TranscriptTurn>,
  { idleMinutes, iterationSimilarity, onIdle }: Settings['lifecycle'],
): AsyncGenerator<TranscriptTask> {
  const isIdleAt = (task: Joined, time = 0) => time - (task.endedAt ?? time) > idleMinutes * MINUTE_MS;
  const isIgnored = (task: Joined) => task.ending === 'answered' && !task.isIterated && onIdle === 'ignore';
  const whenLeft = (task: Joined) => ({ ...finished(task), ...(isIgnored(task) && { run: undefined }) });
  let task: Joined | undefined;

  for await (const turn of turns) {
    if (task && isIdleAt(task, turn.startedAt)) {
      yield whenLeft(task);
      task = undefined;
    }
    if (!task) {
      task = { ...turn, isIterated: false };
      continue;
    }

    const isNear: boolean = overlap(termsOf(turn.text), termsOf(task.text)) >= iterationSimilarity;
    const followUp = classifyFollowUp(turn.text, { isNear, isAnswered: task.ending === 'answered' });

    if (followUp === 'correction' || followUp === 'continuation') {
      task = joined(task, turn, followUp === 'correction');
    } else if (followUp === 'thanks') {
      yield finished({ ...task, observations: [...task.observations, ...turn.observations] });
      task = undefined;
    } else {
      yield finished(task);
      task = { ...turn, isIterated: false };
    }
  }

  if (task && (task.ending === 'answered' || isIdleAt(task, Date.now()))) yield whenLeft(task);
}

function joined(task: Joined, turn: TranscriptTurn, isCorrection: boolean): Joined {
  return {
    ...task,
    calls: [...task.calls, ...turn.calls].slice(0, MAX_CALLS),
    observations: [...task.observations, ...turn.observations],
    tokens: (task.tokens ?? 0) + (turn.tokens ?? 0) || undefined,
    endedAt: turn.endedAt,
    ending: turn.ending,
    isIterated: task.isIterated || isCorrection,
  };
}

function finished(task: Joined): TranscriptTask {
  const { key, session, text, calls, observations, tokens, endedAt, ending, isIterated } = task;
  const id = `transcript-${hash('sha256', key).slice(0, 20)}`;
  const at = endedAt && Math.min(endedAt, Date.now());
  const whenAnswered = isIterated ? 'iterated' : 'accepted';

  // A task that called nothing is kept too: it teaches when to give no hint.
  const run: Run = {
    id,
    task: text,
    calls: calls.filter(isRouteStep).slice(0, MAX_CALLS),
    outcome: ending === 'answered' ? whenAnswered : 'abandoned',
    guessed: true,
    tokens,
    at,
  };
  const report = { session, taskId: id, key: id, at, observations };
  return { run: ending === 'cut-off' ? undefined : run, calls, report };
}

import { hash } from 'node:crypto';
import { overlap, termsOf } from '../../base/similarity.js';
import { classifyFollowUp } from '../../trails/lifecycle/follow-up.js';
import type { Settings } from '../../trails/settings.js';
import type { Run } from '../../trails/trails.js';
import type { HostCall } from '../capabilities.js';
import type { TranscriptTurn } from './turns.js';

export type TranscriptRun = Omit<Run, 'calls'> & { calls: HostCall[] };

interface Task extends TranscriptTurn {
  isIterated: boolean;
}

const MAX_CALLS = 1000;

/**
 * Joins a session's turns into tasks, and guesses each outcome from the next message by the rules for a live
 * session. The last task is left out while it may still be under way.
 */
export async function* runsOf(
  turns: AsyncIterable<TranscriptTurn>,
  { idleMinutes, iterationSimilarity, onIdle }: Settings['lifecycle'],
): AsyncGenerator<TranscriptRun> {
  const isIdleAt = (task: Task, time = 0) => time - (task.endedAt ?? time) > idleMinutes * 60_000;
  const isIgnored = (task: Task) => task.isAnswered && !task.isIterated && onIdle === 'ignore';
  const whenLeft = (task: Task) => (isIgnored(task) ? [] : [runOf(task)]);
  let task: Task | undefined;

  for await (const turn of turns) {
    if (task && isIdleAt(task, turn.startedAt)) {
      yield* whenLeft(task);
      task = undefined;
    }
    if (!task) {
      task = { ...turn, isIterated: false };
      continue;
    }

    const isNear: boolean = overlap(termsOf(turn.text), termsOf(task.text)) >= iterationSimilarity;
    const followUp = classifyFollowUp(turn.text, { isNear, isAnswered: task.isAnswered });

    if (followUp === 'correction' || followUp === 'continuation') {
      task = joined(task, turn, followUp === 'correction');
    } else {
      yield runOf(task);
      task = followUp === 'thanks' ? undefined : { ...turn, isIterated: false };
    }
  }

  if (task && (task.isAnswered || isIdleAt(task, Date.now()))) yield* whenLeft(task);
}

function joined(task: Task, turn: TranscriptTurn, isCorrection: boolean): Task {
  return {
    ...task,
    calls: [...task.calls, ...turn.calls].slice(0, MAX_CALLS),
    tokens: (task.tokens ?? 0) + (turn.tokens ?? 0) || undefined,
    endedAt: turn.endedAt,
    isAnswered: turn.isAnswered,
    isIterated: task.isIterated || isCorrection,
  };
}

function runOf(task: Task): TranscriptRun {
  const { key, text, calls, tokens, endedAt, isAnswered, isIterated } = task;
  const whenAnswered = isIterated ? 'iterated' : 'accepted';

  return {
    id: `transcript-${hash('sha256', key).slice(0, 20)}`,
    task: text,
    calls: calls.slice(0, MAX_CALLS),
    outcome: isAnswered ? whenAnswered : 'abandoned',
    guessed: true,
    tokens,
    at: endedAt && Math.min(endedAt, Date.now()),
  };
}

import { MINUTE_MS } from '../../base/time.js';
import type { VerdictResult } from '../answers.js';
import { streams } from '../facts.js';
import type { Outcome } from '../inputs.js';
import { runEntry } from '../record.js';
import { runsIn } from '../runs.js';
import type { Scope } from '../scope.js';
import type { Change } from '../store.js';
import { inferredFor, type OpenTask, openTaskIn, type Resolution, runOf } from './open-task.js';

const SWEEP_INTERVAL_MS = 1000;

export type Write<Result> = Pick<Change, 'erase' | 'append'> & { result: Result };

/**
 * Reads a conversation's open task, and writes what `decide` makes of it. If another process wrote in between,
 * it decides again, so each task resolves exactly once. A task past its deadline is resolved first.
 */
export async function updateBuffer<Result>(
  scope: Scope,
  stream: string,
  decide: (task: OpenTask | undefined) => Promise<Write<Result>> | Write<Result>,
): Promise<Result> {
  const { store } = scope.around;

  for (;;) {
    const { task, expect } = await readBuffer(scope, stream);

    if (task && isIdle(scope, task)) {
      await store.write({ expect, ...leaving(scope, stream, task) });
      continue;
    }

    const { result, erase, append } = await decide(task);
    if (!erase && !append) return result;
    if ((await store.write({ expect, erase, append })).kind === 'written') return result;
  }
}

/** Reads only what is new, so that the thousandth event of a task costs what the first did. */
async function readBuffer({ around, buffers }: Scope, stream: string) {
  // Taken out meanwhile, so that two readings never fold one event into it twice.
  const known = buffers.get(stream);
  buffers.delete(stream);

  const entries = await around.store.read({ stream, afterSeq: known && known.seq - 1 });
  const task = openTaskIn(entries, known);
  if (task) buffers.set(stream, task);

  return { task, expect: { stream, seq: entries.at(-1)?.seq ?? 0 } };
}

function isIdle({ around: { settings, now } }: Scope, task: OpenTask): boolean {
  return now() >= task.lastEventAt + settings.lifecycle.idleMinutes * MINUTE_MS;
}

/** The task's events give way to its run, in one write. */
export function resolving(scope: Scope, stream: string, task: OpenTask, resolution: Resolution) {
  // Half a route is neither a success nor the fault of the calls in it.
  if (task.isCutOff && resolution.basis !== 'verdict') return { erase: [{ stream }], append: [] };

  const run = runOf(task, resolution, task.lastEventAt);
  return { erase: [{ stream }], append: [runEntry(scope, run, { user: task.user })] };
}

/** The user went away without a word. */
export function leaving(scope: Scope, stream: string, task: OpenTask): Pick<Change, 'erase' | 'append'> {
  const isIgnored =
    task.isAnswered && !task.isIterated && scope.around.settings.lifecycle.onIdle === 'ignore';
  return isIgnored ? { erase: [{ stream }] } : resolving(scope, stream, task, inferredFor(task, 'guess'));
}

/** The scope's open tasks. Deadlines are met here, when next read, so that no timer has to be alive. */
export async function openTasks(scope: Scope): Promise<{ stream: string; task: OpenTask }[]> {
  const open = [];

  for (const stream of await scope.around.store.streams(streams.open(scope.name))) {
    const task = await updateBuffer(scope, stream, (result) => ({ result }));
    if (task) open.push({ stream, task });
  }
  return open;
}

export async function resolveIdleTasks(scope: Scope): Promise<void> {
  const now = scope.around.now();
  if (Math.abs(now - scope.sweptAt.idle) < SWEEP_INTERVAL_MS) return;

  scope.sweptAt.idle = now;

  // A stream that only this process still knows is read too, which drops it.
  const stored = await scope.around.store.streams(streams.open(scope.name));
  for (const stream of new Set([...stored, ...scope.buffers.keys()])) {
    const known = scope.buffers.get(stream);
    if (!known || isIdle(scope, known)) await updateBuffer(scope, stream, () => ({ result: undefined }));
  }
}

/** Without `taskId`, the verdict is on the task that was active last. */
export async function giveVerdict(
  scope: Scope,
  taskId: string | undefined,
  outcome: Outcome,
): Promise<VerdictResult> {
  const { store, now } = scope.around;
  const open = await openTasks(scope);
  const id = taskId ?? (await latestTask(scope, open));
  if (id === undefined) return { kind: 'no-such-task' };

  const stream = open.find(({ task }) => task.id === id)?.stream;
  if (stream) {
    await updateBuffer(scope, stream, (task) => ({
      ...(task?.id === id && resolving(scope, stream, task, { outcome, basis: 'verdict' })),
      result: undefined,
    }));
  }

  const runs = streams.runs(scope.name);
  const [run] = runsIn(await store.read({ stream: runs, task: id })).runs;
  if (!run) return { kind: 'no-such-task' };

  if (run.outcome !== outcome || run.basis !== 'verdict') {
    const fact = { type: 'verdict', outcome, fromSeq: run.cursor.afterSeq + 1 } as const;
    await store.write({
      append: [{ stream: runs, task: id, user: run.user, at: Math.min(run.at, now()), fact }],
    });
    await scope.settle();
  }
  return { kind: 'recorded', taskId: id };
}

async function latestTask(scope: Scope, open: readonly { task: OpenTask }[]): Promise<string | undefined> {
  const resolved = await scope.around.store.read({ stream: streams.runs(scope.name) });
  const tasks = [
    ...resolved.filter(({ fact }) => fact.type === 'run'),
    ...open.map(({ task }) => ({ task: task.id, at: task.lastEventAt })),
  ];
  return tasks.sort((a, b) => a.at - b.at).at(-1)?.task;
}

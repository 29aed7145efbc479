import { DAY_MS } from '../../base/time.js';
import type { HintStatus } from '../answers.js';
import { type Basis, type StoredCall, streams } from '../facts.js';
import type { Outcome } from '../inputs.js';
import { openTasks } from '../lifecycle/buffer.js';
import { runOf } from '../lifecycle/open-task.js';
import { type LoggedRun, runsIn } from '../runs.js';
import type { Scope } from '../scope.js';

export interface LoggedTask {
  id: string;
  at: number;
  user: string | undefined;
  /** Redacted. Undefined if it was never stored or has expired. */
  task: string | undefined;
  calls: StoredCall[];
  outcome: Outcome | 'open';
  basis: Basis | undefined;
  tokens: number | undefined;
  hint: LoggedHint | undefined;
}

export interface LoggedHint {
  status: HintStatus;
  route: string[];
  pinned: boolean;
}

export async function storedRuns({ name, around, runsSince }: Scope): Promise<LoggedRun[]> {
  const { runs } = runsIn(await around.store.read({ stream: streams.runs(name) }));
  return runs.filter(({ at }) => at >= runsSince);
}

export function textsKeptSince({ around }: Scope, time: number): number {
  const { textDays, runDays = Infinity } = around.settings.privacy;
  return time - Math.min(textDays, runDays) * DAY_MS;
}

/** By task id, without those that have expired. */
export async function storedTexts(scope: Scope): Promise<Map<string | undefined, string>> {
  const since = textsKeptSince(scope, scope.around.now());
  const entries = await scope.around.store.read({ stream: streams.texts(scope.name) });

  return new Map(
    entries.flatMap(({ task, fact, at }) => (fact.type === 'text' && at >= since ? [[task, fact.text]] : [])),
  );
}

/** By task id. */
export async function storedHints({ name, around }: Scope): Promise<Map<string | undefined, LoggedHint>> {
  const hints = new Map<string | undefined, LoggedHint>();

  for (const { task, fact } of await around.store.read({ stream: streams.hints(name) })) {
    if (fact.type === 'hint')
      hints.set(task, { status: fact.status, route: fact.route, pinned: fact.pinned ?? false });
  }
  return hints;
}

/** Newest first, open tasks included. */
export async function latestTasks(scope: Scope, limit: number): Promise<LoggedTask[]> {
  const open = (await openTasks(scope)).map(({ task }) => {
    const run = runOf(task, { outcome: 'accepted', basis: 'guess' }, task.lastEventAt);
    return { ...run, user: task.user, outcome: 'open' as const, basis: undefined };
  });
  const tasks = [...(await storedRuns(scope)), ...open].sort((a, b) => a.at - b.at);
  const texts = await storedTexts(scope);
  const hints = await storedHints(scope);

  return tasks
    .slice(-limit)
    .reverse()
    .map(({ id, at, user, calls, outcome, basis, tokens }) => {
      return { id, at, user, task: texts.get(id), calls, outcome, basis, tokens, hint: hints.get(id) };
    });
}

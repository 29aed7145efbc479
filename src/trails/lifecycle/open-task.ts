import type { Basis, Draw, StoredCall, StoredRun } from '../facts.js';
import type { Outcome } from '../inputs.js';
import { unusedOf } from '../runs.js';
import type { StoredEntry } from '../store.js';

interface OpenCall {
  capability: string;
  callId: string | undefined;
  args: string[] | undefined;
  /** Undefined until it returns. */
  ok?: boolean;
}

/** The fold of the events of a task that has not resolved. */
export interface OpenTask {
  id: string;
  user: string | undefined;
  terms: number[];
  draw: Draw | undefined;
  /** In the order they were invoked. */
  calls: OpenCall[];
  loaded: Map<string, number>;
  tokens: number | undefined;
  isIterated: boolean;
  isAnswered: boolean;
  /** The model's provider failed, and nothing has happened since. */
  isCutOff: boolean;
  lastEventAt: number;
  /** Of the last event that is folded in. */
  seq: number;
}

/**
 * Folds a conversation's events, from the last one of the `known` task on. If that one is gone, the task has
 * resolved or was forgotten, and `entries` are all that the conversation holds.
 */
export function openTaskIn(
  entries: readonly StoredEntry[],
  known: OpenTask | undefined,
): OpenTask | undefined {
  const [first, ...events] = entries;
  if (!first) return undefined;

  const task = first.seq === known?.seq ? known : startedBy(first);
  if (task) for (const event of events) apply(task, event);
  return task;
}

function startedBy({ fact, task, user, at, seq }: StoredEntry): OpenTask | undefined {
  if (fact.type !== 'started' || !task) return undefined;

  return {
    id: task,
    user,
    terms: fact.terms,
    draw: fact.draw,
    calls: [],
    loaded: new Map(),
    tokens: undefined,
    isIterated: false,
    isAnswered: false,
    isCutOff: false,
    lastEventAt: at,
    seq,
  };
}

function apply(task: OpenTask, { fact, at, seq }: StoredEntry): void {
  task.seq = seq;
  task.isCutOff = fact.type === 'cut-off';
  task.lastEventAt = Math.max(task.lastEventAt, at);

  switch (fact.type) {
    case 'loaded':
      task.loaded.set(fact.capability, fact.tokens ?? 0);
      break;
    case 'invoked':
      callFor(task, fact, () => false).args ??= fact.args;
      break;
    case 'returned': {
      const call = callFor(
        task,
        fact,
        (each) => each.capability === fact.capability && each.ok === undefined,
      );
      call.ok ??= fact.ok;
      call.args ??= fact.args;
      break;
    }
    case 'delivered':
      task.isAnswered = true;
      if (fact.tokens !== undefined) task.tokens = (task.tokens ?? 0) + fact.tokens;
      break;
    case 'iterated':
      task.isIterated = true;
      task.isAnswered = false;
      break;
    case 'continued':
      task.isAnswered = false;
      break;
  }
}

/** The call that an event is about: the one with its id, or else the first that `matches`, or else a new one. */
function callFor(
  { calls }: OpenTask,
  { capability, callId }: { capability: string; callId?: string },
  matches: (call: OpenCall) => boolean,
): OpenCall {
  const known = calls.find((call) => (callId === undefined ? matches(call) : call.callId === callId));
  const call = known ?? { capability, callId, args: undefined };

  if (!known) calls.push(call);
  return call;
}

export interface Resolution {
  outcome: Outcome;
  basis: Basis;
}

/** How a task ends when nobody gives a verdict. */
export function inferredFor({ isAnswered, isIterated }: OpenTask, basis: Basis): Resolution {
  if (!isAnswered) return { outcome: 'abandoned', basis: 'guess' };
  return { outcome: isIterated ? 'iterated' : 'accepted', basis };
}

/** A call that never returned was refused or cut short, which says nothing about the capability. */
export function runOf(task: OpenTask, { outcome, basis }: Resolution, at: number): StoredRun {
  const calls = task.calls.flatMap(({ capability, ok, args }): StoredCall[] =>
    ok === undefined ? [] : [{ capability, ok, args }],
  );
  const unused = unusedOf([...task.loaded.keys()], task.calls);
  const wasted = (unused ?? []).reduce((total, id) => total + (task.loaded.get(id) ?? 0), 0);
  const tokens = task.tokens === undefined ? undefined : task.tokens + wasted;

  return { id: task.id, at, terms: task.terms, calls, unused, outcome, basis, tokens, draw: task.draw };
}

import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openCouncil } from '../../src/entries/council.js';
import { temporaryFolder } from './folders.js';

/** A scripted agent that claims every subtask and returns its own id. */
export function worker(id, confidence = 0.8, overrides = {}) {
  const { costUsd, ...methods } = overrides;
  return {
    id,
    skills: ['coding'],
    bid: ({ task }) => ({ confidence, subtasks: task.subtasks.map((subtask) => subtask.id), costUsd }),
    execute: () => ({ output: id, costUsd }),
    ...methods,
  };
}

/** A scripted agent that never bids. */
export function bystander(id, methods = {}) {
  return worker(id, 0, { bid: () => undefined, ...methods });
}

export const reviewer = (id, approved, reason) => bystander(id, { review: () => ({ approved, reason }) });
export const voter = (id, choice) => bystander(id, { vote: () => ({ for: choice }) });
export const never = () => new Promise(() => {});

export const task = (id = 't1', extra = {}) => ({
  id,
  description: 'Mend the build',
  subtasks: [{ id: 'work', capability: 'coding' }],
  ...extra,
});

export const storePath = () => join(temporaryFolder(), 'council.db');

/** In memory, with no quorum unless `quorum` names a rule, and closed when the test ends. */
export async function councilOf(agents, { quorum = 'none', policy, ...options } = {}) {
  const council = await openCouncil({
    path: ':memory:',
    agents,
    policy: { quorum: { default: quorum }, ...policy },
    ...options,
  });
  onTestFinished(() => council.close());
  return council;
}

export async function decide(agents, options, input = task()) {
  return (await councilOf(agents, options)).submit(input);
}

export const leadersOf = (decision, index = 0) => decision.subtasks[index].attempts.map(({ agent }) => agent);

import { setTimeout as sleep } from 'node:timers/promises';

/** Agents that only pretend to work, for `workMs`, so that a cluster has something to deliberate. */
export function scriptedAgents({ workMs, onExecute = () => {} }) {
  const agent = (id, confidence) => ({
    id,
    skills: ['general'],
    bid: ({ task }) => ({ confidence, subtasks: task.subtasks.map((subtask) => subtask.id) }),
    review: () => ({ approved: true }),

    async execute(request) {
      await onExecute(request);
      await sleep(workMs, undefined, { signal: request.signal });
      const calls = [{ capability: 'pretend', ok: true }];
      return { output: `${id} pretended to do: ${request.task.description}`, calls };
    },
  });

  return [agent('scripted-ant', 0.9), agent('scripted-bee', 0.6)];
}

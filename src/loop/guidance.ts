import type { AttemptSummary, Decision } from '../council/deliberation/decision.js';
import { GOOD_ENOUGH } from '../council/ledger/entries.js';
import type { HintRequest } from '../council/options.js';
import type { Subtask, Task } from '../council/task.js';
import type { Outcome, Trails } from '../trails/trails.js';

/** The hint for a leader, over the tools that it has. An attempt's idempotency key is its run's id in trails. */
export async function hintFor(trails: Trails, request: HintRequest): Promise<string | undefined> {
  const { task, subtask, leader, idempotencyKey } = request;
  const tools = await leader.listTools?.();
  if (!tools?.length) return undefined;

  await trails.register(tools);
  const available = tools.map(({ id }) => id);
  return (await trails.hint({ id: idempotencyKey, task: workIn(task, subtask), available })).hint;
}

/** Tells trails how each attempt was judged. Run ids make it safe to do again. */
export async function teach(trails: Trails, { task, subtasks }: Decision): Promise<void> {
  for (const subtask of task.subtasks) {
    for (const attempt of subtasks.find(({ id }) => id === subtask.id)?.attempts ?? []) {
      const { idempotencyKey: id, calls, tokens, truth } = attempt;
      const outcome = outcomeOf(attempt);
      if (!outcome || !calls) continue;

      await trails.record({ id, task: workIn(task, subtask), calls, tokens, outcome });
      if (truth !== undefined) await trails.verdict({ taskId: id, outcome });
    }
  }
}

function outcomeOf({ truth, verdict }: AttemptSummary): Outcome | undefined {
  if (truth !== undefined) return truth >= GOOD_ENOUGH ? 'accepted' : 'abandoned';
  if (!verdict || verdict.kind === 'unjudged') return undefined;
  return verdict.kind === 'accepted' ? 'accepted' : 'abandoned';
}

/** The subtasks of one task share its description, so trails are given what tells them apart. */
function workIn(task: Task, { capability, description }: Subtask): string {
  if (task.subtasks.length === 1) return description ?? task.description;
  return description ?? `${capability}: ${task.description}`;
}

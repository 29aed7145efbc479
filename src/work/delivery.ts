import { FormicaryError } from '../base/errors.js';
import type { Decision } from '../council/deliberation/decision.js';
import type { Records } from '../council/records.js';
import { latestAttempt, type Running } from './attempt.js';
import { join } from './branches.js';
import { branchOf } from './item.js';
import type { Ports } from './ports/ports.js';

/** Puts an accepted attempt on the item's branch. It is safe to repeat after a crash. */
export async function deliver(
  ports: Ports,
  item: Running,
  decision: Decision,
  records: Records,
): Promise<void> {
  const { items, repository } = ports;
  const { taskId, start } = item.round;
  const { agent, commit } = latestAttempt(item);

  const evidence = await records.verify(taskId);
  if (!evidence.ok) {
    const cause = `The evidence of ${taskId} does not verify: ${evidence.problem}`;
    throw new FormicaryError('broken_evidence', cause, 'Look into it with `formicary verify`.');
  }

  // A person may have added to the branch while the agent was at work.
  const tip = (await repository.refs()).branches.get(item.id);
  const message = `Merge the commits that were added to ${branchOf(item.id)}`;
  // In a cluster, `start.tip` may be another clone's, so only a branch that the log knows can have moved.
  const hasMoved = tip && tip !== start.tip && (item.branch || !items.cluster);
  const joined = hasMoved ? await join(repository, { ours: commit, theirs: tip, message }) : undefined;
  if (joined?.conflicts.length) {
    const text = `The branch has changed while you worked, and ${joined.conflicts.join(', ')} must be merged with it.`;
    await items.give(item.id, { type: 'replied', source: 'check', text });
    return void (await items.give(item.id, { type: 'paused', why: text }));
  }

  if (tip && !item.branch) await repository.keep(`refs/formicary/${taskId}/replaced`, tip);
  const refusal = await repository.moveBranch(item.id, tip, joined?.commit ?? commit);
  if (refusal) throw new Error(refusal);

  await items.give(item.id, {
    type: 'delivered',
    ...{ taskId, agent, commit, evidenceRoot: evidence.root, overruled: overrulingOf(item, decision) },
    approvedBy: item.reviews
      .flatMap((each) => (each.commit === commit && each.approved ? [each.agent] : []))
      .sort(),
    branch: {
      base: start.base,
      onto: start.onto,
      checked: commit,
      tip: commit,
      handEdited: item.branch?.handEdited ?? [],
    },
  });
}

function overrulingOf({ approval }: Running, { subtasks }: Decision): string | undefined {
  if (approval?.of !== 'change') return undefined;

  const verdict = subtasks[0]?.attempts.at(-1)?.verdict;
  const after = verdict?.kind === 'rejected' ? `, against the reviewers: ${verdict.detail}` : '.';
  return `${approval.by ?? 'A person'} approved it${after}`;
}

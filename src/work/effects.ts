import { FormicaryError, messageOf } from '../base/errors.js';
import type { Council } from '../council/council.js';
import type { Decision } from '../council/deliberation/decision.js';
import { handoffOf, pullRequestBody, titleOf } from './briefs.js';
import { type Branch, branchOf, type Item } from './item.js';
import type { Standing } from './ports/backlog.js';
import type { Ports } from './ports/ports.js';
import { type Effect, effectsOf, type Input } from './step.js';

/**
 * Does what is left to do for an item, and records each. The caller holds its lock. One that fails stops no other,
 * and stays to be done: what went wrong is returned.
 */
export async function performEffects(ports: Ports, id: string): Promise<string[]> {
  const failures = new Map<Effect['kind'], string>();

  for (;;) {
    const item = await ports.items.get(id);
    const effect = effectsOf(item).find(({ kind }) => !failures.has(kind));
    if (!effect) return [...failures.values()];

    try {
      await ports.items.give(id, await perform(ports, item, effect));
    } catch (error) {
      failures.set(effect.kind, `${effect.kind === 'propose' ? 'No pull request: ' : ''}${messageOf(error)}`);
    }
  }
}

async function perform(ports: Ports, item: Item, effect: Effect): Promise<Input> {
  switch (effect.kind) {
    case 'end_task':
      await withCouncil(ports, (council) => endTask(council, effect));
      return { type: 'task_ended', taskId: effect.taskId };

    case 'teach': {
      const { taskId, quality, by, note } = effect;
      await withCouncil(ports, async (council) => {
        // A change may be reverted after its task was pruned.
        if (await decisionOn(council, taskId)) await council.reportOutcome({ taskId, quality, by, note });
      });
      return { type: 'taught', taskId, quality };
    }

    case 'propose':
      return propose(ports, item, item.branch as Branch);

    case 'close_pull_request':
      await ports.forge.close(effect);
      return { type: 'pull_request_closed' };

    case 'tell': {
      const standing = standingOf(item);
      const isShared = !standing || (await ports.backlog.tell(item.id, standing));
      // This machine may never come back to publish it.
      if (!isShared && ports.items.cluster)
        throw new Error('The remote does not answer, so the backlog was not told.');
      return { type: 'told', revision: item.revision };
    }
  }
}

/** Nothing where the run died before it submitted the task. */
export async function decisionOn(council: Council, taskId: string): Promise<Decision | undefined> {
  try {
    return await council.decision(taskId);
  } catch (error) {
    if (error instanceof FormicaryError && error.code === 'unknown_task') return undefined;
    throw error;
  }
}

/** A council with no agents, which can end, rate and read tasks. */
export async function withCouncil<Result>(
  { team }: Ports,
  use: (council: Council) => Promise<Result>,
): Promise<Result> {
  const council = await team.openCouncil({ agents: [] });
  try {
    return await use(council);
  } finally {
    await council.close();
  }
}

async function endTask(
  council: Council,
  { taskId, rejection }: Extract<Effect, { kind: 'end_task' }>,
): Promise<void> {
  const decision = await decisionOn(council, taskId);
  if (!decision) return;

  const { by, note } = rejection ?? {};
  if (rejection && decision.status === 'escalated') await council.reject({ taskId, by, note });
  else await council.cancel(taskId, { by, note });
}

/** A pull request that is stacked on one pushed branch has that branch as its base. */
async function propose(
  { items, repository, forge, backlog, trailerOf }: Ports,
  item: Item,
  { tip, onto }: Branch,
): Promise<Input> {
  await repository.push(item.id, tip, item.pullRequest ? undefined : item.pushed);

  const { main, pushed } = await repository.refs();
  const [parent, another] = onto;
  const isStacked = parent && !another && pushed.has(parent) && (await items.get(parent)).pullRequest;
  const { issueUrl } = (await backlog.items()).find(({ id }) => id === item.id) ?? {};

  const { url } = await forge.propose({
    branch: branchOf(item.id),
    base: isStacked ? branchOf(parent) : main.branch,
    title: titleOf(item),
    body: pullRequestBody(item, trailerOf(item.id), issueUrl),
  });
  return { type: 'proposed', url, head: tip, onto };
}

/** Nothing where the item is someone else's now, or the backlog knows it already. */
function standingOf(item: Item): Standing | undefined {
  const { state, cause, branch, isClaimed } = item;

  if (cause?.type === 'merged') return { state: 'merged', commit: cause.commit };
  if (cause?.type === 'dropped') return cause.cause === 'overtaken' ? undefined : { state: 'dropped' };
  if (cause?.type === 'released' && cause.wasLost) return undefined;

  if (isClaimed) {
    if (cause?.type === 'asked') return { state: 'asking', text: cause.question };
    if (cause?.type === 'stuck') return { state: 'stuck', text: cause.why };
    return {
      state: 'paused',
      text: cause?.type === 'paused' ? cause.why : 'It waits for the next formicary work.',
    };
  }
  if (state === 'stuck' && cause?.type === 'stuck') return { state: 'stuck', text: cause.why };
  if (!branch) return cause?.type === 'released' ? { state: 'released' } : undefined;

  const { base, tip: commit } = branch;
  return {
    state: 'in review',
    branch: branchOf(item.id),
    base,
    commit,
    account: handoffOf(item),
    pullRequest: item.pullRequest?.url,
  };
}

import { FormicaryError, messageOf } from '../base/errors.js';
import { join } from './branches.js';
import { titleOf } from './briefs.js';
import { type Branch, branchOf, flagsOf, type Item } from './item.js';
import type { Ports } from './ports/ports.js';
import type { Refs } from './ports/repository.js';
import type { Reconciler } from './reconcile.js';

/** How often main may move under one merge before it gives up. */
const MAX_TRIES = 5;
/** No item has this id. */
const QUEUE = '(merge)';

export const MERGED_ALREADY = 'It was merged already.';

export interface MergeOrder {
  id: string;
  /** Without a person, a rule merges it, which is no verdict. */
  person?: { by?: string };
  ifRevision?: number;
}

export interface MergeResult {
  id: string;
  landed: boolean;
  commit?: string;
  note?: string;
}

/** Takes the items in turn. Each is checked on top of main and those before it, and lands only if that is green. */
export function mergeAll(
  ports: Ports,
  reconciler: Reconciler,
  orders: readonly MergeOrder[],
  signal: AbortSignal,
): Promise<MergeResult[]> {
  return ports.items.whileLocked(QUEUE, signal, async () => {
    const results: MergeResult[] = [];

    for (const order of orders) {
      try {
        results.push({ id: order.id, ...(await mergeOne(ports, reconciler, order, signal)) });
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof FormicaryError && error.code === 'stale_revision') throw error;
        results.push({ id: order.id, landed: false, note: messageOf(error) });
      }
    }
    return results;
  });
}

/** A change that has no flag, stands on main, and holds nothing that came after its check. */
export function mayMergeByRule(item: Item): boolean {
  const { state, branch } = item;
  return (
    state === 'in review' &&
    branch?.onto.length === 0 &&
    branch.tip === branch.checked &&
    flagsOf(item).length === 0
  );
}

type Ending = Omit<MergeResult, 'id'>;

async function mergeOne(
  ports: Ports,
  reconciler: Reconciler,
  order: MergeOrder,
  signal: AbortSignal,
): Promise<Ending> {
  const { items, repository } = ports;

  for (let tries = 0; tries < MAX_TRIES; tries++) {
    if (!(await repository.fetch())) return { landed: false, note: 'The remote does not answer.' };
    await reconciler.reconcile();

    const refusal = endingWithoutMerge(await items.get(order.id));
    if (refusal) return refusal;

    const ending = await items.whileLocked(order.id, signal, async () => {
      const item = await items.get(order.id);
      const landing =
        endingWithoutMerge(item) ?? (await land(ports, item, item.branch as Branch, order, signal));

      await reconciler.performEffects(item.id);
      return landing;
    });
    if (ending) return ending;
  }
  return { landed: false, note: 'Main moved each time that it had been checked. Try again.' };
}

function endingWithoutMerge(item: Item): Ending | undefined {
  const { state, cause, branch, messages, answered } = item;
  if (cause?.type === 'merged') return { landed: true, commit: cause.commit, note: MERGED_ALREADY };

  const reply = messages.slice(answered).findLast((message) => message.type === 'replied');
  if (state === 'queued' && reply)
    return { landed: false, note: `It has gone back to its agent: ${reply.text}` };
  if (state !== 'in review') return { landed: false, note: `It is ${state}, and not in review.` };

  const unmerged = branch?.onto ?? [];
  return unmerged.length > 0
    ? { landed: false, note: `It builds on ${unmerged.join(', ')}: merge that first, or reject this.` }
    : undefined;
}

/** Nothing where main or the branch has moved meanwhile. */
async function land(
  ports: Ports,
  item: Item,
  { tip }: Branch,
  order: MergeOrder,
  signal: AbortSignal,
): Promise<Ending | undefined> {
  const { items, repository, checker } = ports;
  const { id } = item;
  const refs = await repository.refs();
  const { main } = refs;
  if ((refs.branches.get(id) ?? tip) !== tip) return undefined;

  const sendBack = async (text: string): Promise<Ending> => {
    await items.give(id, { type: 'replied', source: 'check', text });
    return { landed: false, note: `It has gone back to its agent: ${text}` };
  };

  const message = `Merge ${branchOf(id)}\n\n${titleOf(item)}`;
  const { commit, conflicts } = await join(repository, { ours: main.commit, theirs: tip, message });
  if (conflicts.length > 0) return sendBack(`${main.name} has a merge conflict in ${conflicts.join(', ')}.`);

  ports.note(`${id}: checking it on top of ${main.name}`);
  const runs = await checker.run([id, ...(await mergedSince(ports, item))], commit, signal);
  const failure = runs.find(({ ok }) => !ok)?.failure;
  if (failure) return sendBack(`On top of ${main.name}, ${failure}`);

  // A reply that came during the check stops the merge.
  const by = order.person?.by;
  await items.give(id, {
    type: 'merging',
    commit,
    by,
    byRule: !order.person,
    runs,
    ifRevision: order.ifRevision,
  });

  const ending = item.pullRequest
    ? await throughPullRequest(ports, item, refs)
    : await byFastForward(ports, refs, commit);
  if (ending?.commit) await items.give(id, { type: 'merged', commit: ending.commit, by });
  return ending;
}

/** Where each item selects its own tests, those of the items that came in between must still pass too. */
async function mergedSince({ items }: Ports, { id, round }: Item): Promise<string[]> {
  const began = round?.at ?? 0;
  return (await items.all()).flatMap((other) =>
    other.id !== id && other.state === 'merged' && other.since >= began ? [other.id] : [],
  );
}

async function byFastForward(
  { repository }: Ports,
  { main }: Refs,
  commit: string,
): Promise<Ending | undefined> {
  const landing = await repository.land(main.commit, commit);
  if (landing.kind === 'main moved') return undefined;
  return landing.kind === 'landed'
    ? { landed: true, commit, note: landing.note }
    : { landed: false, note: landing.why };
}

async function throughPullRequest(
  { repository, forge }: Ports,
  item: Item,
  { main }: Refs,
): Promise<Ending | undefined> {
  const { pullRequest, branch } = item;
  if (!pullRequest || pullRequest.head !== branch?.tip || pullRequest.onto.length > 0) {
    return { landed: false, note: 'Its pull request could not be brought up to date.' };
  }

  await repository.fetch();
  if ((await repository.refs()).main.commit !== main.commit) return undefined;

  const commit = await forge.merge(pullRequest, pullRequest.head);
  if (!commit) return { landed: false, note: 'The forge has put it in its own merge queue.' };

  await repository.fetch();
  return { landed: true, commit, note: await repository.catchUp() };
}

import { baseOf, bringUpToDate, join, targetOf } from './branches.js';
import { type Branch, branchOf, type Item } from './item.js';
import type { BacklogItem } from './ports/backlog.js';
import type { Ports } from './ports/ports.js';
import { contains, type Refs, type Repository } from './ports/repository.js';

/** The backlog and git, read after the items that are compared with them. */
export interface World {
  entries: ReadonlyMap<string, BacklogItem>;
  refs: Refs;
}

export interface UpkeepOptions {
  /** Whether main may be merged into a branch, which runs the tests. A command that only shows things does not. */
  mayUpdate: boolean;
  signal: AbortSignal;
}

/** Takes in a person's commits, here or on the remote, and keeps a branch in review mergeable. The caller holds its lock. */
export async function keepUp(
  ports: Ports,
  item: Item,
  { refs, entries }: World,
  options: UpkeepOptions,
): Promise<void> {
  const { items, repository } = ports;
  const { branch } = item;
  if (!branch || item.state === 'running') return;

  const tip = await tipOf(repository, item, refs);
  if (!tip) {
    // In a cluster the branch here is a copy, and tidying it away is no verdict.
    if (items.cluster) return items.cluster.receive(item.id);
    if (item.state !== 'in review' || (await repository.isOnBranch(branch.tip))) return;
    return void (await items.giveIfUnchanged(item, {
      type: 'dropped',
      cause: 'rejected',
      note: 'Its branch was deleted.',
    }));
  }

  const onto = branch.onto.filter((id) => entries.get(id)?.status !== 'done');
  if (tip === branch.tip && onto.length === branch.onto.length && refs.main.commit === branch.base) return;

  const target = await targetOf(repository, refs, onto);
  if (!target) return;

  const base = await baseOf(repository, tip, target, branch.onto.length > 0 ? branch.base : undefined);
  if (tip !== branch.tip) {
    const ofItem = await repository.changedFiles(base, tip);
    const byHand = (await repository.changedFiles(branch.tip, tip)).filter((file) => ofItem.includes(file));
    const handEdited = [...new Set([...branch.handEdited, ...byHand])];
    return void (await items.give(item.id, {
      type: 'moved',
      ...branch,
      base,
      tip,
      handEdited,
      byHand: byHand.length > 0,
    }));
  }
  if (item.state === 'in review' && options.mayUpdate)
    await keepMergeable(ports, item, { ...branch, base, onto }, { refs, target, signal: options.signal });
}

/** The branch here, after taking in what was pushed to it from elsewhere. */
async function tipOf(
  repository: Repository,
  { id, pushed: ours, pullRequest }: Item,
  refs: Refs,
): Promise<string | undefined> {
  const [local, remote] = [refs.branches.get(id), refs.pushed.get(id)];
  if (!remote || remote === local || (!pullRequest && ours) || (local && remote === ours)) return local;

  // Where nothing was added here since our push, the remote's branch stands, even if it was rewritten.
  const message = `Merge the commits that were pushed to ${branchOf(id)}`;
  const { commit, conflicts } =
    !local || local === ours
      ? { commit: remote, conflicts: [] }
      : await join(repository, { ours: local, theirs: remote, message });
  if (conflicts.length > 0)
    throw new Error(`${branchOf(id)} has a merge conflict with the remote's. Pull it.`);

  const refusal = await repository.moveBranch(id, local, commit);
  if (refusal) throw new Error(refusal);
  return commit;
}

/** A branch is left alone unless it has a merge conflict, or what it was stacked on has been squashed. */
async function keepMergeable(
  ports: Ports,
  item: Item,
  branch: Branch,
  { refs, target, signal }: { refs: Refs; target: string; signal: AbortSignal },
): Promise<void> {
  const { items, repository, checker } = ports;
  const { id } = item;
  const sendBack = async (text: string) =>
    void (await items.giveIfUnchanged(item, { type: 'replied', source: 'check', text }));

  const isUnstacked = branch.onto.length !== item.branch?.onto.length;
  const wasSquashed = isUnstacked && !(await contains(repository, target, branch.base));
  const updated =
    wasSquashed || (await touchSameFiles(repository, branch, target))
      ? await bringUpToDate(repository, item, refs, branch.tip, target)
      : undefined;

  if (updated?.conflicts.length) {
    return sendBack(
      `${refs.main.name} has moved, and has a merge conflict in ${updated.conflicts.join(', ')}.`,
    );
  }
  if (!updated || !wasSquashed) {
    if (isUnstacked) await items.give(id, { type: 'moved', ...branch });
    return;
  }

  const runs = await checker.run([id], updated.commit, signal);
  const failure = runs.find(({ ok }) => !ok)?.failure;
  if (failure) return sendBack(`On top of ${refs.main.name}, ${failure}`);

  const refusal = await repository.moveBranch(id, branch.tip, updated.commit);
  if (refusal) throw new Error(refusal);

  await items.give(id, { type: 'checked', commit: updated.commit, runs, objections: [], flags: [] });
  await items.give(id, {
    type: 'moved',
    ...branch,
    base: target,
    checked: updated.commit,
    tip: updated.commit,
  });
}

async function touchSameFiles(
  repository: Repository,
  { base, tip }: Branch,
  target: string,
): Promise<boolean> {
  const theirs = new Set(base === target ? [] : await repository.changedFiles(base, target));
  return theirs.size > 0 && (await repository.changedFiles(base, tip)).some((file) => theirs.has(file));
}

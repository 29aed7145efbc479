import { branchOf, type Item, type Start } from './item.js';
import type { Ports } from './ports/ports.js';
import { contains, type Refs, type Repository } from './ports/repository.js';

/** A commit that holds two lines of work. With conflicts, it holds their markers and must reach no branch. */
export interface Joined {
  commit: string;
  conflicts: string[];
}

/**
 * Merges `theirs` into `ours`, and rewrites neither. `stackedOn` is where `ours` began: if that has been squashed
 * into `theirs`, git's own merge base would find the same edits on both sides.
 */
export async function join(
  repository: Repository,
  { ours, theirs, stackedOn, message }: { ours: string; theirs: string; stackedOn?: string; message: string },
): Promise<Joined> {
  const base = await baseOf(repository, ours, theirs, stackedOn);
  if (base === theirs) return { commit: ours, conflicts: [] };
  if (base === ours) return { commit: theirs, conflicts: [] };

  const { tree, conflicts } = await repository.combine(base, ours, theirs);
  const isScratch = conflicts.length > 0;
  return {
    commit: await repository.commit({ tree, parents: [ours, theirs], message, isScratch }),
    conflicts,
  };
}

/** Where the change on `tip` begins, as seen from `target`. */
export async function baseOf(
  repository: Repository,
  tip: string,
  target: string,
  stackedOn?: string,
): Promise<string> {
  if (stackedOn === target) return target;

  const shared = await repository.mergeBase(tip, target);
  if (!shared) throw new Error(`${tip} and ${target} share no history.`);

  const isBeyond = stackedOn && !(await contains(repository, shared, stackedOn));
  return isBeyond && (await contains(repository, tip, stackedOn)) ? stackedOn : shared;
}

/** Main with the branches of `onto`. Nothing if they have a merge conflict. */
export async function targetOf(
  repository: Repository,
  refs: Refs,
  onto: readonly string[],
): Promise<string | undefined> {
  const message = `Join the branches of ${onto.join(', ')}`;
  let ours = refs.main.commit;

  for (const theirs of onto.flatMap((id) => refs.branches.get(id) ?? [])) {
    const { commit, conflicts } = await join(repository, { ours, theirs, message });
    if (conflicts.length > 0) return undefined;
    ours = commit;
  }
  return ours;
}

export function unjoinable(onto: readonly string[]): string {
  return `it builds on ${onto.join(', ')}, and git finds a merge conflict there`;
}

/** Merges the target into an item's branch. No ref moves. */
export function bringUpToDate(
  repository: Repository,
  item: Item,
  refs: Refs,
  tip: string,
  target: string,
): Promise<Joined> {
  const message = `Merge ${refs.main.branch} into ${branchOf(item.id)}`;
  const stackedOn = item.branch?.onto.length ? item.branch.base : undefined;
  return join(repository, { ours: tip, theirs: target, stackedOn, message });
}

/** Where a round begins: at the target, or at the branch as it stands with the target merged in. */
export async function startOf({ repository }: Ports, item: Item, onto: string[]): Promise<Start> {
  const refs = await repository.refs();
  const tip = refs.branches.get(item.id);

  const base = await targetOf(repository, refs, onto);
  if (!base) throw new Error(unjoinable(onto));
  if (!item.branch) return { base, onto, tip, commit: base, parents: [base], conflicts: [] };

  const head = tip ?? item.branch.tip;
  const { commit, conflicts } = await bringUpToDate(repository, item, refs, head, base);
  return { base, onto, tip, commit, parents: conflicts.length > 0 ? [head, base] : [commit], conflicts };
}

/** The files that a leader finds: the start, with the item's draft on it. */
export async function filesAt(
  repository: Repository,
  { commit, conflicts }: Start,
  draft: string | undefined,
): Promise<{ tree: string; conflicts: string[] }> {
  if (!draft) return { tree: `${commit}^{tree}`, conflicts };

  const madeOn = await repository.parentOf(draft);
  if (madeOn === commit) return { tree: `${draft}^{tree}`, conflicts };

  const combined = await repository.combine(madeOn, commit, draft);
  return { tree: combined.tree, conflicts: [...new Set([...conflicts, ...combined.conflicts])] };
}

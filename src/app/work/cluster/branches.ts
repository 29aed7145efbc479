import { join } from '../../../work/branches.js';
import { branchOf, type Item, isOver } from '../../../work/item.js';
import { contains, type Repository } from '../../../work/ports/repository.js';
import type { Sources } from '../sources.js';
import { tipsOf } from './commits.js';

/** Where a branch stands: in this clone, in the log when this clone last followed it, and in the log now. */
interface Tips {
  here: string;
  followed: string | undefined;
  logged: string;
}

/** Moves this clone's branch of an item to where the shared log has it. A person's own commits on it are kept. */
export async function followBranch({ place, repository }: Sources, item: Item): Promise<void> {
  const { id, branch } = item;
  if (!branch || isOver(item)) return;

  const [own, mark] = [`refs/heads/${branchOf(id)}`, `refs/formicary/followed/${id}`];
  const tips = await tipsOf(place.git, [own, mark]);
  const [here, followed, logged] = [tips.get(own), tips.get(mark), branch.tip];
  if (here && followed === logged) return;

  const next = here ? await nextTip(repository, item, { here, followed, logged }) : logged;
  const refusal = await repository.moveBranch(id, here, next);
  if (refusal) throw new Error(refusal);

  await repository.keep(mark, logged);
}

async function nextTip(repository: Repository, { id, attempts }: Item, tips: Tips): Promise<string> {
  const { here, followed, logged } = tips;
  if (here === followed || (await contains(repository, logged, here))) return logged;
  if (await contains(repository, here, logged)) return here;

  const isByHand = !attempts.some(({ commit }) => commit === here);
  if (!(isByHand && followed && (await contains(repository, logged, followed)))) {
    // The item was begun afresh, or rewritten elsewhere.
    await repository.keep(`refs/formicary/replaced/${here}`, here);
    return logged;
  }

  const message = `Merge the commits that were added to ${branchOf(id)}`;
  const { commit, conflicts } = await join(repository, { ours: logged, theirs: here, message });
  if (conflicts.length === 0) return commit;

  throw new Error(
    `${branchOf(id)} has a merge conflict with the cluster's. Merge ${logged.slice(0, 12)} into it.`,
  );
}

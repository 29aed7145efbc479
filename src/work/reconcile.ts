import { messageOf } from '../base/errors.js';
import { whyParentsHoldBack } from './dispatch.js';
import { performEffects } from './effects.js';
import { Follower } from './follower.js';
import { type Branch, type Item, isOver } from './item.js';
import type { Ports } from './ports/ports.js';
import { contains, type Refs } from './ports/repository.js';
import { effectsOf, type Input } from './step.js';
import { keepUp, type UpkeepOptions, type World } from './upkeep.js';

/** Brings the items' logs into line with what people have done in git, the backlog and the forge. It spends nothing. */
export class Reconciler {
  /** What could not be done for each item at the latest try. */
  readonly problems = new Map<string, string>();

  readonly follower: Follower;

  readonly #ports: Ports;
  readonly #options: UpkeepOptions;
  /** What each item was last compared with, so that git is asked nothing while all stays the same. */
  readonly #compared = new Map<string, string>();
  /** The items whose pull requests have been read, the longest ago first. */
  readonly #read = new Set<string>();

  constructor(ports: Ports, options: UpkeepOptions) {
    this.follower = new Follower(ports);
    this.#ports = ports;
    this.#options = options;
  }

  /** Asks the remote, and at most `most` pull requests. False if the team's claims could not be reached. */
  async fetch(most = Infinity): Promise<boolean> {
    const { items } = this.#ports;
    const isReached = await this.follower.fetch();
    for (const id of this.problems.keys()) this.#compared.delete(id);

    const order = [...this.#read];
    const open = (await items.all()).filter((item) => item.pullRequest && !isOver(item));
    for (const item of open.sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id)).slice(0, most)) {
      this.#read.delete(item.id);
      this.#read.add(item.id);
      await this.#readPullRequest(item).catch((error) => this.#report(item.id, messageOf(error)));
    }
    return isReached;
  }

  /** Goes on until nothing changes, and returns the world as it then is. One item's fault stops no other. */
  async reconcile(): Promise<World> {
    const { items, backlog, repository } = this.#ports;

    for (;;) {
      const version = await items.version();
      const { seen, faults } = await this.follower.catchUp();
      for (const { id, why } of faults) this.#report(id, why);

      const [entries, refs] = await Promise.all([backlog.items(), repository.refs()]);
      const world = { entries: new Map(entries.map((entry) => [entry.id, entry])), refs };

      let hasActed = false;
      for (const item of seen) hasActed = (await this.#reconcileItem(item, world)) || hasActed;
      if (!hasActed || (await items.version()) === version) return world;
    }
  }

  /** For an item whose lock the caller holds. */
  async performEffects(id: string): Promise<void> {
    const failures = await performEffects(this.#ports, id);
    if (failures.length > 0) this.#report(id, failures.join(' '));
    else this.problems.delete(id);
  }

  async #reconcileItem(item: Item, world: World): Promise<boolean> {
    const { items } = this.#ports;
    const { id } = item;
    if (this.follower.whyBehind(item)) return false;

    const { main, branches, pushed } = world.refs;
    const tips = [id, ...(item.branch?.onto ?? [])].map((each) => branches.get(each));
    const circumstances = JSON.stringify([
      item.seq,
      main.commit,
      tips,
      pushed.get(id),
      world.entries.get(id),
    ]);
    if (this.#compared.get(id) === circumstances) return false;

    let unlock: (() => void) | undefined;
    try {
      const news = await this.#newsOf(item, world);
      const hasBranchInHand = item.branch !== undefined && !isOver(item);

      if (news) await items.giveIfUnchanged(item, news);
      else if (hasBranchInHand || effectsOf(item).length > 0) {
        unlock = await items.tryLock(id);
        if (!unlock || (await items.get(id)).seq !== item.seq) return false;

        if (hasBranchInHand) await keepUp(this.#ports, item, world, this.#options);
        if (effectsOf(await items.get(id)).length > 0) await this.performEffects(id);
      }
    } catch (error) {
      this.#options.signal.throwIfAborted();
      this.#report(id, messageOf(error));
    } finally {
      unlock?.();
    }

    this.#compared.set(id, circumstances);
    return (await items.get(id)).seq !== item.seq;
  }

  /** What the backlog and main say has become of the item. */
  async #newsOf(item: Item, { entries, refs }: World): Promise<Input | undefined> {
    const { state, branch } = item;
    const entry = entries.get(item.id);

    if (state === 'merged') {
      if (!entry?.reverted || entry.status === 'done') return undefined;

      const { commit, message } = entry.reverted;
      return { type: 'replied', source: 'revert', key: `revert:${commit}`, text: message };
    }

    const landed = entry?.status === 'done' ? entry.landed : undefined;
    if (branch && (await this.#isOnMain(branch, refs)))
      return { type: 'merged', commit: landed ?? branch.tip };
    if (branch && landed && state !== 'dropped') return { type: 'merged', commit: landed };
    if (state === 'dropped' || !entry) return undefined;

    const { status, claim } = entry;
    if (status === 'closed')
      return { type: 'dropped', cause: 'rejected', note: 'It was closed in the backlog.' };
    if (status === 'done' || (status === 'in review' && !branch && item.told === item.revision)) {
      return {
        type: 'dropped',
        cause: 'overtaken',
        note: `It is ${status} in the backlog, without this change.`,
      };
    }
    if (claim && !claim.isOurs && item.isClaimed) {
      return { type: 'released', why: `${claim.by} has claimed it since.`, wasLost: true };
    }
    // Its claim could keep its parent from the files that they share.
    const heldBack = item.isClaimed && whyParentsHoldBack(item, entries);
    if (heldBack) return { type: 'released', why: `It waits, as ${heldBack}.` };

    if (state === 'in review' && status === 'open' && item.told === item.revision) {
      return { type: 'replied', source: 'person', text: 'The item was put back. Redo it as it now reads.' };
    }
    return undefined;
  }

  async #isOnMain({ base, checked }: Branch, { main }: Refs): Promise<boolean> {
    return main.commit !== base && contains(this.#ports.repository, main.commit, checked);
  }

  async #readPullRequest({ id, pullRequest }: Item): Promise<void> {
    const { items, forge, repository } = this.#ports;
    const state = pullRequest && (await forge.read(pullRequest));

    // The merge may be newer than the last fetch, and what depends on the item must not start without it.
    if (state?.kind === 'merged' && (await repository.fetch()))
      await items.give(id, { type: 'merged', commit: state.commit, by: state.by });
    if (state?.kind === 'closed')
      await items.give(id, { type: 'dropped', cause: 'rejected', note: 'Its pull request was closed.' });

    for (const { kind: source, ...remark } of state?.kind === 'open' ? state.remarks : []) {
      const isOutdated =
        source === 'ci' && state?.kind === 'open' && state.head !== (await items.get(id)).branch?.tip;
      if (!isOutdated)
        await items.give(id, { type: 'replied', source, ...remark, text: this.#ports.mask(remark.text) });
    }
  }

  #report(id: string, problem: string): void {
    if (this.problems.get(id) !== problem) this.#ports.note(`${id}: ${problem}`);
    this.problems.set(id, problem);
  }
}

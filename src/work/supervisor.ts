import { setTimeout as sleep } from 'node:timers/promises';
import { FormicaryError, messageOf } from '../base/errors.js';
import { MINUTE_MS } from '../base/time.js';
import { targetOf, unjoinable } from './branches.js';
import { type Candidate, candidatesIn, leadersFor, leastShareFor } from './dispatch.js';
import { JUST_CHANGED } from './follower.js';
import { type Item, isOver, type State } from './item.js';
import { MERGED_ALREADY, mayMergeByRule, mergeAll } from './merge.js';
import { priceOf } from './meter.js';
import { LIMITS, type Limit, type Orders, type RunReport } from './orders.js';
import type { Wait } from './plan.js';
import type { Member, Ports } from './ports/ports.js';
import { Reconciler } from './reconcile.js';
import { Rests } from './rests.js';
import { isDecided, runRound } from './round.js';
import type { Terms } from './seats.js';
import type { World } from './upkeep.js';
import { stateLine } from './views.js';

const FETCH_EVERY_MS = 15_000;
const GLANCE_MS = 50;
/** How soon a watcher notices that another process has let go of an item, or has died. */
const LOCK_LOOK_MS = 1000;
const ELSEWHERE = 'another process has it';
const RENEW_EVERY_MS = 5 * MINUTE_MS;
/** A watcher reads this many pull requests at each fetch, in turn. */
const PULL_REQUESTS_A_FETCH = 3;
/** So many in a row may have one cause, which more attempts would only pay for again. */
const MAX_STUCK_IN_A_ROW = 3;

/** The loop of `formicary work`: it reconciles the items with the world, then dispatches what there is room and money for. */
export class Supervisor {
  readonly #ports: Ports;
  readonly #orders: Orders;
  readonly #reconciler: Reconciler;
  readonly #rests: Rests;

  readonly #running = new Map<string, Promise<void>>();
  readonly #taken = new Set<string>();
  /** The state in which a watcher last saw each item, and the fault that it last spoke of. */
  readonly #told = new Map<string, State>();
  #fault: string | undefined;
  #fetchedAt = -Infinity;
  #isOnline = true;
  #stuckInARow = 0;
  #ends = 0;
  #waiting: Wait[] = [];
  #limit: Limit | undefined;

  constructor(ports: Ports, orders: Orders) {
    this.#ports = ports;
    this.#orders = orders;
    this.#reconciler = new Reconciler(ports, { mayUpdate: true, signal: orders.signal });
    this.#rests = new Rests(ports.now);
  }

  async run(): Promise<RunReport> {
    const { items, workspaces } = this.#ports;
    const { signal, watch } = this.#orders;
    const before = new Map((await items.all()).map(({ id, revision }) => [id, revision]));

    try {
      await workspaces.sweep();

      while (!signal.aborted) {
        const ends = this.#ends;
        await (watch ? this.#tickAndTell() : this.#tick());

        if (this.#ends > ends) continue;
        if (this.#running.size === 0 && !watch) break;
        await this.#untilNews();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      // After an error nothing starts, and what is paid for already is let finish.
      await Promise.all(this.#running.values());
    }

    const changed = (await items.all()).filter(
      ({ id, revision }) => this.#taken.has(id) || before.get(id) !== revision,
    );
    return {
      ids: changed.map(({ id }) => id),
      taken: [...this.#taken],
      waiting: this.#waiting,
      problems: [...this.#reconciler.problems].map(([id, why]) => ({ id, why })),
      stopped: signal.aborted ? 'interrupted' : this.#limit,
    };
  }

  async #untilNews(): Promise<void> {
    const { watch, signal } = this.#orders;
    const ended = new AbortController();
    const ms = Math.min(this.#fetchedAt + FETCH_EVERY_MS, this.#rests.nextEnd) - this.#ports.now();
    const until = AbortSignal.any([signal, ended.signal]);
    const held = this.#waiting.filter(({ why }) => why === ELSEWHERE);
    const watching = watch ? [watch(ms, until)] : [];
    if (watch && held.length > 0) watching.push(this.#untilLetGo(held, until));

    await Promise.race([...this.#running.values(), ...watching]).finally(() => ended.abort());
  }

  /** Resolves once an item that another process had is free. What fails here fails the next tick, which says so. */
  async #untilLetGo(held: readonly Wait[], signal: AbortSignal): Promise<void> {
    const isHeld = ({ id }: Wait) => this.#ports.items.isLocked(id).catch(() => true);

    do await sleep(LOCK_LOOK_MS, undefined, { signal }).catch(() => undefined);
    while (!signal.aborted && (await Promise.all(held.map(isHeld))).every(Boolean));
  }

  /** A watcher says what has changed, and outlasts a passing fault, such as a backlog file that is half saved. */
  async #tickAndTell(): Promise<void> {
    const { note } = this.#ports;

    try {
      await this.#tick();
      await this.#tellNews();
      this.#fault = undefined;
    } catch (error) {
      if (
        this.#orders.signal.aborted ||
        (error instanceof FormicaryError && error.code === 'preflight_failed')
      )
        throw error;

      if (this.#fault !== messageOf(error)) note(messageOf(error));
      this.#fault = messageOf(error);
      this.#fetchedAt = this.#ports.now();
    }
  }

  async #tellNews(): Promise<void> {
    const { items, note } = this.#ports;

    for (const item of await items.all()) {
      const isNews = (this.#told.get(item.id) ?? item.state) !== item.state && item.state !== 'running';
      if (isNews) note(stateLine(item));
      this.#told.set(item.id, item.state);
    }
  }

  async #tick(): Promise<void> {
    const { items, now, note } = this.#ports;
    const { pr, only, follow } = this.#orders;

    if (now() - this.#fetchedAt >= FETCH_EVERY_MS) {
      await follow?.().catch((error) => note(messageOf(error)));
      this.#isOnline = await this.#reconciler.fetch(this.#fetchedAt < 0 ? Infinity : PULL_REQUESTS_A_FETCH);
      this.#fetchedAt = now();
    }

    for (const item of pr ? await items.all() : []) {
      if (!isOver(item) && (only ?? item.id) === item.id)
        await items.give(item.id, { type: 'pull_request_wanted' });
    }

    const world = await this.#reconciler.reconcile();
    if (this.#orders.autoMerge && (await this.#mergeByRule())) this.#ends += 1;
    else await this.#dispatch(world);
  }

  async #mergeByRule(): Promise<boolean> {
    const { items, note } = this.#ports;
    const { only, signal } = this.#orders;

    // One that does not land and stays in review, as while the remote is away, is offered again after a rest.
    const offerOf = ({ id, revision }: Item) => `the merge of ${id} at ${revision}`;
    const isDue = (item: Item) => !this.#rests.isResting(offerOf(item)) && !this.#running.has(item.id);
    const due = (await items.all()).filter(
      (item) => (only ?? item.id) === item.id && mayMergeByRule(item) && isDue(item),
    );
    if (due.length === 0) return false;

    const results = await mergeAll(
      this.#ports,
      this.#reconciler,
      due.map(({ id }) => ({ id })),
      signal,
    ).finally(() => {
      for (const item of due) this.#rests.rest(offerOf(item));
    });
    for (const { id, landed, note: why } of results) {
      if (why !== MERGED_ALREADY) note(`${id}: ${landed ? 'merged by rule' : why}`);
    }
    return true;
  }

  async #dispatch(world: World): Promise<void> {
    const { candidates: all, waits } = candidatesIn(await this.#ports.items.all(), world, this.#orders);
    // One that this run has taken and a person has dropped meanwhile stays dropped.
    const candidates = all.filter(
      ({ item: { id, state } }) => !this.#running.has(id) && !(state === 'dropped' && this.#taken.has(id)),
    );
    const passedOver: Wait[] = [];
    this.#limit = undefined;

    for (const [index, candidate] of candidates.entries()) {
      if (this.#running.size >= this.#orders.parallel || this.#orders.signal.aborted) break;

      const together = Math.min(candidates.length - index, this.#orders.parallel - this.#running.size);
      const why = await this.#start(candidate, world, together);
      if (why) passedOver.push({ id: candidate.item.id, why });

      // Its claim may keep the next ones from starting, so they are planned afresh.
      if (!why && candidate.entry.files.length > 0 && this.#running.size < this.#orders.parallel) {
        this.#ends += 1;
        break;
      }
    }
    this.#waiting = [...passedOver, ...waits];
    this.#orders.onWaiting?.(this.#waiting, this.#limit);
  }

  /** Says why not, if the item does not start. */
  async #start(
    { item, entry, onto }: Candidate,
    { refs }: World,
    together: number,
  ): Promise<string | undefined> {
    const { items, backlog, repository, team } = this.#ports;
    const { budget, preflight, pr, signal } = this.#orders;
    const { id } = item;
    if (this.#rests.isResting(id)) return 'it rests after a fault';

    const isIdle = async () => !(await items.isLocked(id));
    if (item.state === 'running' && !(await twice(isIdle))) return ELSEWHERE;

    const whyBehind = this.#whyBehind([item, ...(await Promise.all(onto.map((each) => items.get(each))))]);
    if (whyBehind) return whyBehind;

    const isNew = item.seq === 0 || item.state === 'dropped';
    const isFree = await isDecided(this.#ports, item);
    const leaders = isFree ? [] : leadersFor(team, item, { ...this.#orders, rests: this.#rests });
    const limit = isFree ? undefined : this.#limitOn(item, leaders);
    if (limit) {
      this.#limit ??= limit;
      return LIMITS[limit];
    }

    const needsTarget = !isFree && item.state !== 'running' && onto.length > 0;
    if (needsTarget && !(await targetOf(repository, refs, onto))) return unjoinable(onto);

    const whyNot = isFree ? undefined : await preflight(id, refs.main.commit, { isNew: !item.branch });
    if (whyNot) return whyNot;

    const unlock = await twice(() => items.tryLock(id));
    if (!unlock) return ELSEWHERE;

    try {
      if ((await items.get(id)).seq !== item.seq) {
        this.#ends += 1;
        return JUST_CHANGED;
      }

      const claim = await backlog.claim(id);
      if (claim.kind === 'unconfirmed') this.#isOnline = false;
      if (claim.kind === 'unconfirmed') this.#limit ??= 'offline';
      if (claim.kind !== 'won') return claim.kind === 'lost' ? claim.why : LIMITS.offline;

      if (isNew) await items.give(id, { type: 'queued', title: entry.title });
      if (pr) await items.give(id, { type: 'pull_request_wanted' });

      const affordable = leaders.filter((leader) => budget.affords(priceOf(team, item, leader)));
      const slots = Math.min(together, Math.max(1, this.#orders.maxItems - this.#taken.size));
      const share = budget.share(leastShareFor(team, item, affordable), slots);
      const terms = { listed: entry.files, onto, leaders: affordable, share, rests: this.#rests, signal };

      if (!isFree) this.#taken.add(id);
      const running = this.#carryOut(id, terms).finally(() => {
        budget.close(share);
        unlock();
        this.#running.delete(id);
        this.#ends += 1;
      });
      this.#running.set(id, running);
      return undefined;
    } finally {
      if (!this.#running.has(id)) unlock();
    }
  }

  /** Never rejects: what goes wrong with one item pauses that item alone. */
  async #carryOut(id: string, terms: Terms): Promise<void> {
    const { items, backlog, workspaces, mask, note } = this.#ports;
    // A renewal that fails is made up for by the next.
    const renewals = setInterval(() => void backlog.claim(id).catch(() => undefined), RENEW_EVERY_MS);

    try {
      // Another process may have died on this item since the run began.
      await workspaces
        .sweep()
        .then(() => items.take(id))
        .then(async () => runRound(this.#ports, await items.get(id), terms))
        .catch((error) =>
          items.give(id, { type: 'paused', why: mask(messageOf(error)), until: this.#rests.rest(id) }),
        )
        .finally(() => clearInterval(renewals));

      const { state } = await items.get(id);
      if (state === 'stuck') this.#stuckInARow += 1;
      if (state === 'in review') this.#stuckInARow = 0;
      await this.#reconciler.performEffects(id);
    } catch (error) {
      this.#rests.rest(id);
      note(`${id}: ${messageOf(error)}`);
    }
  }

  #whyBehind(items: readonly Item[]): string | undefined {
    const why = items.map((item) => this.#reconciler.follower.whyBehind(item)).find(Boolean);

    if (why === JUST_CHANGED) this.#ends += 1;
    if (why && !this.#isOnline) this.#limit ??= 'offline';
    return why;
  }

  #limitOn(item: Item, leaders: readonly Member[]): Limit | undefined {
    const { budget, maxItems } = this.#orders;

    if (!this.#taken.has(item.id) && this.#taken.size >= maxItems) return 'max_items';
    if (item.seq === 0 && this.#stuckInARow >= MAX_STUCK_IN_A_ROW) return 'stuck';
    if (!this.#isOnline) return 'offline';
    if (leaders.length === 0) return 'no_agent';
    if (leaders.some((leader) => budget.affords(priceOf(this.#ports.team, item, leader)))) return undefined;
    return budget.isCostKnown ? 'max_usd' : 'cost_unknown';
  }
}

/** `status` takes a lock for a moment, to see whether anyone has it. So a lock that is held gets a second look. */
async function twice<Result>(look: () => Promise<Result>): Promise<Result> {
  return (await look()) || sleep(GLANCE_MS).then(look);
}

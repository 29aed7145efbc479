import type { Council } from '../../council/council.js';
import { Assignments, type ItemResult } from './assignments.js';
import type { Job } from './jobs.js';
import { readBacklog } from './old-backlog.js';
import { type PlanOptions, planOf, type Wait } from './plan.js';
import { preflight } from './preflight.js';
import { type Limit, type Limits, Purse } from './purse.js';
import type { Site } from './site.js';
import { type Team, teamOf } from './team.js';

export interface ShiftOptions extends Limits, PlanOptions {
  parallel: number;
  pr: boolean;
  /** Cancels the items in hand. */
  signal: AbortSignal;
  onNote(text: string): void;
}

export interface ShiftReport {
  items: ItemResult[];
  /** The open items that could not start. */
  waiting: Wait[];
  /** Why it ended while it had more to start. */
  stopped?: Limit | 'interrupted';
  /** Missing where an agent did not report its cost. */
  spentUsd?: number;
}

/** One run of `formicary work`: it ends what earlier runs left, then starts items until a limit or the backlog ends. */
export class Shift {
  readonly #site: Site;
  readonly #options: ShiftOptions;
  readonly #team: Team;
  readonly #assignments: Assignments;
  readonly #purse: Purse;

  readonly #results: ItemResult[] = [];
  readonly #interrupted: Job[] = [];
  readonly #passedOver: Wait[] = [];
  readonly #running = new Set<Promise<void>>();
  readonly #errors: unknown[] = [];
  #preflight: Promise<void> | undefined;

  constructor(site: Site, council: Council, options: ShiftOptions) {
    this.#site = site;
    this.#options = options;
    this.#team = teamOf(site.settings);
    this.#assignments = new Assignments(site, council, options);

    const costs = this.#team.leaders.map(({ costUsd = 0 }) => costUsd);
    this.#purse = new Purse(options, costs.length > 0 ? Math.min(...costs) : 0);
  }

  async run(): Promise<ShiftReport> {
    await this.#site.worktrees.sweep();
    await this.#takeStock();

    // After an error nothing starts, and what is paid for already is let finish.
    for (;;) {
      const ends = this.#results.length;
      await this.#fill().catch((error) => this.#errors.push(error));

      if (this.#results.length > ends) continue;
      if (this.#running.size === 0) break;
      await Promise.race(this.#running);
    }

    const errors = this.#errors.filter((error) => error !== this.#options.signal.reason);
    if (errors.length > 0) throw errors[0];
    return this.#report();
  }

  /** What costs nothing more is ended at once, whatever the limits. */
  async #takeStock(): Promise<void> {
    const { only } = this.#options;

    for (const job of this.#site.jobs.all().filter(({ item }) => !only || item.id === only)) {
      const decision = await this.#assignments.decisionOn(job);
      const lost = await this.#assignments.retake(job, decision);

      if (lost) this.#results.push(lost);
      else if (!decision || decision.status === 'running') this.#interrupted.push(job);
      else this.#results.push(await this.#assignments.settle(job, decision));
    }
  }

  async #fill(): Promise<void> {
    while (this.#running.size < this.#options.parallel && this.#mayStart()) {
      const job = await this.#nextJob();
      if (!job) return;

      this.#purse.start(job.taskId, job.budgetUsd);
      const run: Promise<void> = this.#carryOut(job)
        .catch((error) => void this.#errors.push(error))
        .finally(() => this.#running.delete(run));
      this.#running.add(run);
    }
  }

  #mayStart(): boolean {
    return !this.#purse.limit && !this.#options.signal.aborted && this.#errors.length === 0;
  }

  async #nextJob(): Promise<Job | undefined> {
    const [interrupted] = this.#interrupted;
    if (interrupted) {
      await this.#passPreflight(interrupted.item.id);
      this.#options.onNote(`Resuming ${interrupted.item.id}.`);
      return this.#interrupted.shift();
    }

    const { starts } = await this.#plan();
    const [start] = starts;
    if (!start) return undefined;

    await this.#passPreflight(start.item.id);
    if (!this.#mayStart()) return undefined;

    const together = Math.min(starts.length, this.#options.parallel - this.#running.size);
    const budgets = [this.#purse.share(together), this.#site.settings.policy.budget?.usd];
    const [budgetUsd] = budgets.filter((usd) => usd !== undefined).sort((a, b) => a - b);

    const taken = await this.#assignments.take(start, { capability: this.#team.capability, budgetUsd });
    if ('taskId' in taken) return taken;

    this.#passedOver.push(taken);
    return this.#nextJob();
  }

  async #carryOut(job: Job): Promise<void> {
    const decision = await this.#assignments.deliberate(job, this.#options.signal);

    this.#purse.end(decision);
    this.#results.push(await this.#assignments.settle(job, decision));
  }

  #passPreflight(item: string): Promise<void> {
    const { only, maxUsd } = this.#options;
    const options = { ...this.#options, item, isNamed: only !== undefined, needsCosts: maxUsd !== undefined };

    this.#preflight ??= preflight(this.#site, this.#team, options);
    return this.#preflight;
  }

  /** An item is taken once a run, so one that was released is not paid for again straight away. */
  async #plan(): Promise<ReturnType<typeof planOf>> {
    const { starts, waits } = planOf(await readBacklog(this.#site), this.#options);
    const inHand = this.#site.jobs.all().map(({ item }) => item);
    const seen = new Set([...this.#results, ...this.#passedOver, ...inHand].map(({ id }) => id));

    return {
      starts: starts.filter(({ item }) => !seen.has(item.id)),
      waits: [...this.#passedOver, ...waits.filter(({ id }) => !seen.has(id))],
    };
  }

  async #report(): Promise<ShiftReport> {
    const { starts, waits } = await this.#plan();
    const left = [...this.#interrupted, ...starts].map(({ item }) => ({ id: item.id, why: 'it is next' }));
    const limit = left.length > 0 ? this.#purse.limit : undefined;

    return {
      items: this.#results,
      waiting: [...left, ...waits],
      stopped: this.#options.signal.aborted ? 'interrupted' : limit,
      spentUsd: this.#purse.spentUsd,
    };
  }
}

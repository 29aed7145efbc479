import type { Logger } from 'pino';
import { readSettings } from '../app/settings.js';
import { operations } from '../app/work/operations.js';
import type { ProjectWork } from '../app/work/project-work.js';
import { rolesOf } from '../app/work/roles.js';
import { runWork } from '../app/work/run.js';
import { FormicaryError, messageOf } from '../base/errors.js';
import { dollars } from '../base/phrases.js';
import type { ServerStore } from '../stores/sqlite/server-store.js';
import { Budget } from '../work/budget.js';
import type { WatcherState } from './api/work-routes.js';
import { drainingError } from './intake.js';

const CATCH_UP_EVERY_MS = 15_000;
const WAITS_TOLD = 20;

interface CapOrder {
  maxUsd: number;
  revision?: number;
  by?: string;
}

/**
 * Runs `formicary work --watch` within the server. The cap and what is spent under it are stored until an operator
 * stops the agents, so a server that starts again has only what was left, and spends it only when asked to.
 */
export class Watcher {
  readonly #work: ProjectWork;
  readonly #store: ServerStore;
  readonly #log: Logger;
  readonly #parallel: number;
  readonly #leaders: string[];
  readonly #closing = new AbortController();
  readonly #underWay = new Set<Promise<unknown>>();

  #run: { budget: Budget; stop: AbortController; ended: Promise<void> } | undefined;
  #told: Pick<WatcherState, 'problem' | 'waiting' | 'isAtCap'> = { waiting: [], isAtCap: false };
  /** It starts from the clock, so that a revision from before a restart is stale too. */
  #revision = Date.now();
  #caughtUpAt = Number.NEGATIVE_INFINITY;

  constructor(work: ProjectWork, store: ServerStore, { parallel, log }: { parallel: number; log: Logger }) {
    this.#work = work;
    this.#store = store;
    this.#log = log;
    this.#parallel = parallel;
    this.#leaders = rolesOf(readSettings(work.project)).members.flatMap(({ id, leads }) =>
      leads ? [id] : [],
    );
  }

  async state(): Promise<WatcherState> {
    const version = await this.#work.items.version();

    return {
      isRunning: this.#run !== undefined,
      cap: this.#store.cap(),
      revision: this.#revision,
      ...this.#told,
      leaders: this.#leaders,
      version,
    };
  }

  /** Starts the agents if they are not at work. */
  setCap({ maxUsd, revision = this.#revision, by }: CapOrder): void {
    const run = this.#run;

    if (this.#closing.signal.aborted) throw drainingError();
    if (revision !== this.#revision || run?.stop.signal.aborted) {
      throw new FormicaryError(
        'stale_revision',
        'The cap has changed since you saw it.',
        'Look at it again.',
      );
    }
    if (run && maxUsd < run.budget.capUsd) {
      const cause = `The cap is ${dollars(run.budget.capUsd)}, and running agents may have been promised all of it.`;
      throw new FormicaryError('wrong_state', cause, 'To lower it, stop the agents and start them again.');
    }

    this.#store.setCap(maxUsd, Date.now(), by);
    this.#revision += 1;
    this.#log.info({ maxUsd, by }, 'the cap is set');

    if (run) run.budget.capUsd = maxUsd;
    else this.#run = this.#start(this.#storedBudget(maxUsd));
  }

  /** Ends the cap. It resolves when the agents have ended, and their edits are kept. */
  async stop(): Promise<void> {
    this.#revision += 1;
    await this.#stopAgents();

    this.#store.endCap();
    this.#told = { waiting: [], isAtCap: false };
  }

  /** For an order or a read. It outlives its caller, so closing a tab cuts no merge short, and it ends with the server. */
  perform<Result>(operation: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { signal } = this.#closing;
    if (signal.aborted) throw drainingError();

    const result = operation(signal)
      .catch((error: unknown) => Promise.reject(signal.aborted ? drainingError() : error))
      .finally(() => this.#underWay.delete(result));
    this.#underWay.add(result);
    return result;
  }

  /** While no agent runs here, whoever looks makes the items follow main and their pull requests, in the background. */
  catchUpSoon(): void {
    if (this.#run || this.#closing.signal.aborted || Date.now() - this.#caughtUpAt < CATCH_UP_EVERY_MS)
      return;

    this.#caughtUpAt = Number.POSITIVE_INFINITY;
    this.perform((signal) => operations.workStatus.run(this.#work, { refresh: true }, { signal }))
      .catch((error: unknown) => this.#log.debug({ err: error }, 'the items did not catch up'))
      .finally(() => (this.#caughtUpAt = Date.now()));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([this.#stopAgents(), ...this.#underWay]);
  }

  async #stopAgents(): Promise<void> {
    this.#run?.stop.abort();
    await this.#run?.ended;
  }

  /** Each cent is stored as it is spent, so that a crash forgets none. */
  #storedBudget(maxUsd: number): Budget {
    const { spentUsd = 0, isCostKnown = true } = this.#store.cap() ?? {};
    const budget = Object.assign(new Budget(maxUsd), { spentUsd, isCostKnown });

    budget.onSpent = () => this.#store.setSpending(budget);
    return budget;
  }

  #start(budget: Budget) {
    const stop = new AbortController();
    this.#told = { waiting: [], isAtCap: false };

    const running = runWork(this.#work, {
      budget,
      parallel: this.#parallel,
      watch: true,
      signal: stop.signal,
      onWaiting: (waits, limit) => {
        this.#told = { waiting: waits.slice(0, WAITS_TOLD), isAtCap: limit === 'max_usd' };
      },
    });

    const explain = (error: unknown) => {
      if (stop.signal.aborted) return;

      this.#log.warn({ err: error }, 'the watcher has ended');
      this.#told = { problem: problemOf(error), waiting: [], isAtCap: false };
    };
    return {
      budget,
      stop,
      ended: running.then(() => undefined, explain).finally(() => (this.#run = undefined)),
    };
  }
}

/** `work` words these two for its command line. */
function problemOf(error: unknown): string {
  if (error instanceof FormicaryError && error.code === 'work_running') {
    return '`formicary work` has the backlog in this clone. Start the agents here once it has ended.';
  }
  return messageOf(error).replaceAll('--max-usd', 'the cap');
}

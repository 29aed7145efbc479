import { FormicaryError } from '../../base/errors.js';
import { HOUR_MS } from '../../base/time.js';
import type { Council } from '../../council/council.js';
import type { Decision, Escalation } from '../../council/deliberation/decision.js';
import { Pulse } from '../../pulse/pulse.js';
import { isSamePerson } from '../../pulse/work/leases.js';
import { briefFor } from './briefs.js';
import { commitAt } from './commits.js';
import { type Handover, handOver } from './handover.js';
import { branchOf, type Job, newTaskId } from './jobs.js';
import { baseFor } from './old-backlog.js';
import type { Start, Wait } from './plan.js';
import { wasUnaffordable } from './purse.js';
import type { Site } from './site.js';

type Ending =
  | ({ kind: 'in review' } & Handover)
  /** It stays claimed until a person decides. */
  | { kind: 'escalated'; escalations: Escalation[] }
  | { kind: 'released'; why: string };

export type ItemResult = Ending & {
  id: string;
  title: string;
  taskId: string;
  costUsd?: number;
};

/** The life of a job: its claim, its task in the council, and its end. Each step may follow a crash in any other. */
export class Assignments {
  readonly #site: Site;
  readonly #council: Council;
  readonly #pulse: Pulse;
  readonly #pr: boolean;

  constructor(site: Site, council: Council, { pr }: { pr: boolean }) {
    this.#site = site;
    this.#council = council;
    this.#pulse = new Pulse(site.workspace);
    this.#pr = pr;
  }

  /** The job is stored before the claim is made, so no claim is ever without a job that will end it. */
  async take({ item, onto }: Start, terms: Pick<Job, 'capability' | 'budgetUsd'>): Promise<Job | Wait> {
    const { id, title, files } = item;
    const base = await baseFor(this.#site, onto);
    if (!base)
      return { id, why: `the branches of ${onto.join(', ')} conflict with one another or with main` };

    const brief = await briefFor(this.#site, id);
    const job = { taskId: newTaskId(id), item: { id, title, files }, base, onto, brief, ...terms };
    this.#site.jobs.add(job);

    const claim = await this.#pulse.claim(id);
    const rival = claim.kind === 'won' ? claim.overlaps[0] : undefined;
    if (claim.kind === 'won' && !rival) return job;

    if (rival) await this.#pulse.release(id);
    this.#site.jobs.remove(job);
    return { id, why: rival ? `${rival.id} is changing the same files` : 'someone else took it first' };
  }

  /** Nothing where the run died before it submitted the task. */
  async decisionOn({ taskId }: Job): Promise<Decision | undefined> {
    try {
      return await this.#council.decision(taskId);
    } catch (error) {
      if (error instanceof FormicaryError && error.code === 'unknown_task') return undefined;
      throw error;
    }
  }

  /** Takes up the claim of an earlier run again. If the item has moved on without the job, that ends the job. */
  async retake(job: Job, decision: Decision | undefined): Promise<ItemResult | undefined> {
    const { id } = job.item;
    const isListed = (await this.#pulse.list()).some((each) => each.id === id);
    const claim = isListed ? await this.#pulse.claim(id) : undefined;

    const isHeld = claim?.kind === 'held' && isSamePerson(claim.by, this.#pulse.actor);
    if (isHeld) await this.#pulse.renew(id);

    const hasBranch = await commitAt(this.#site.git, `refs/heads/${branchOf(id)}`);
    const isHandedOver = claim?.kind === 'closed' && decision?.status === 'committed' && hasBranch;
    if (claim?.kind === 'won' || isHeld || isHandedOver) return undefined;

    const state = claim?.kind === 'closed' ? `It is ${claim.status} now.` : 'It has left the backlog.';
    return this.#giveUp(job, decision, claim?.kind === 'held' ? `${claim.by} has claimed it since.` : state);
  }

  /** Submits the task, or joins it, and keeps the claim alive until it comes to rest. `signal` cancels it. */
  async deliberate(job: Job, signal: AbortSignal): Promise<Decision> {
    const { taskId: id, item, brief: description, capability, budgetUsd } = job;
    const subtasks = [{ id: item.id, capability, description: item.title }];
    const task = { id, description, subtasks, budget: { usd: budgetUsd } };
    await this.#council.submit(task, { wait: false });

    // A renewal or a cancellation that fails is made up for by the next one, or by the next run.
    const renew = () => void this.#pulse.renew(item.id).catch(() => undefined);
    const cancel = () => void this.#council.cancel(id, { note: 'Interrupted.' }).catch(() => undefined);
    const renewals = setInterval(renew, Math.min(this.#pulse.settings.claimHours / 3, 1) * HOUR_MS);

    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    try {
      return await this.#council.submit(task);
    } finally {
      clearInterval(renewals);
      signal.removeEventListener('abort', cancel);
    }
  }

  /** Does what follows from a task that has come to rest. */
  async settle(job: Job, decision: Decision): Promise<ItemResult> {
    const { status, escalations, detail } = decision;

    if (status === 'committed') {
      const handover = await handOver(this.#site, job, { decision, records: this.#council, pr: this.#pr });
      // The job stays, so that the next run with --pr tries again.
      if (handover.pullRequest?.kind !== 'failed') this.#site.jobs.remove(job);
      return resultOf(job, decision, { kind: 'in review', ...handover });
    }
    if (status === 'escalated' && !wasUnaffordable(decision)) {
      return resultOf(job, decision, { kind: 'escalated', escalations });
    }

    await this.#pulse.release(job.item.id);
    return this.#giveUp(job, decision, detail ?? `Its task is ${status}.`);
  }

  async #giveUp(job: Job, decision: Decision | undefined, why: string): Promise<ItemResult> {
    if (decision) await this.#council.cancel(job.taskId, { note: why });

    this.#site.jobs.remove(job);
    return resultOf(job, decision, { kind: 'released', why });
  }
}

function resultOf({ item, taskId }: Job, decision: Decision | undefined, ending: Ending): ItemResult {
  return { id: item.id, title: item.title, ...ending, taskId, costUsd: decision?.costUsd };
}

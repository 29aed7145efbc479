import { connectAgent } from '../../agents/connect.js';
import { setupFault } from '../../agents/faults.js';
import { Lifetime } from '../../agents/lifetime.js';
import type { AgentSettings } from '../../agents/settings.js';
import { messageOf } from '../../base/errors.js';
import {
  type Agent,
  AgentFailure,
  type ExecuteRequest,
  type Result,
  type Review,
  type ReviewRequest,
} from '../../council/agent.js';
import type { CheckRequest, CheckResult } from '../../council/options.js';
import type { Task } from '../../council/task.js';
import type { Project } from '../../system/locate.js';
import type { Settings } from '../settings.js';
import { commitMessage, cut, INTERRUPTED, reviewBrief, summaryOf } from './briefs.js';
import { changedFiles, commitAt, commitUnder, diffOf } from './commits.js';
import { checkAttempt } from './gates.js';
import { attemptRefs, type Change, changeSchema, type Job } from './jobs.js';
import { prepare } from './prepare.js';
import { openSite, type Site } from './site.js';
import { canEdit } from './team.js';
import type { Worktree } from './worktrees.js';

const MAX_DIFF = 200_000;

export async function openWorkshop(project: Project, settings: Settings): Promise<Workshop> {
  return new Workshop(await openSite(project, settings));
}

/** Does each step of an item's task in a worktree of its own. Any step may be asked for again after a crash. */
export class Workshop {
  readonly #site: Site;
  readonly #lifetime = new Lifetime();

  constructor(site: Site) {
    this.#site = site;
  }

  /** An attempt that was finished is not made again, and one that was interrupted goes on from its edits. */
  attempt(leader: AgentSettings, request: ExecuteRequest): Promise<Result> {
    return this.#step(request, async (job, signal) => {
      const { jobs, worktrees } = this.#site;
      if (!canEdit(leader)) throw costlessFault(`${leader.id} cannot edit a worktree.`);

      await worktrees.sweep();
      return (
        jobs.resultOf(job, request.attempt) ??
        worktrees.lend(job.item.id, job.base, (worktree) =>
          this.#lead(leader, job, worktree, { ...request, signal }),
        )
      );
    });
  }

  check(request: CheckRequest): Promise<CheckResult> {
    return this.#step(request, (job, signal) => checkAttempt(this.#site, job, { ...request, signal }));
  }

  /** Whatever a reviewer does to its worktree is thrown away. */
  review(reviewer: AgentSettings, request: ReviewRequest): Promise<Review> {
    return this.#step(request, async (job, signal) => {
      const change = changeSchema.parse(request.output);
      const diff = cut(await diffOf(this.#site.git, job.base, change.commit), MAX_DIFF);
      const task = { ...request.task, description: reviewBrief(this.#site, job) };

      return this.#site.worktrees.lend(`${job.item.id}.review`, change.commit, (worktree) =>
        withAgent(reviewer, worktree, async (agent) => {
          if (!agent.review) throw setupFault(`${reviewer.id} does not review.`);
          return agent.review({ ...whole(request, task), output: { ...change, diff }, signal });
        }),
      );
    });
  }

  async close(): Promise<void> {
    await this.#lifetime.end();
    this.#site.worktrees.close();
  }

  async #lead(leader: AgentSettings, job: Job, worktree: Worktree, request: ExecuteRequest): Promise<Result> {
    const { git, jobs } = this.#site;
    const refs = attemptRefs(job.taskId, request.attempt);

    const fault = await prepare(this.#site, worktree, request.signal);
    if (fault) throw costlessFault(fault);

    const earlier = await commitAt(git, refs.unfinished);
    if (earlier) await restore(worktree, earlier);
    worktree.keepEditsUnder(refs.unfinished);

    const task = { ...request.task, description: earlier ? `${job.brief}\n- ${INTERRUPTED}` : job.brief };
    const answer = await withAgent(leader, worktree, async (agent) => agent.execute(whole(request, task)));

    const summary = summaryOf(answer.output);
    const commit = await commitUnder(git, refs.finished, {
      tree: await worktree.snapshot(),
      parent: job.base,
      message: commitMessage(job, leader.id, summary),
    });
    const output: Change = { commit, files: await changedFiles(git, job.base, commit), summary };

    jobs.saveResult(job, request.attempt, { ...answer, output, calls: answer.calls?.map(withoutValues) });
    worktree.dropEdits();
    return { ...answer, output };
  }

  /** What fails here and is not the agent's own failure, such as a git command, costs the agent no reputation. */
  #step<Value>(
    { task, signal }: { task: Task; signal: AbortSignal },
    work: (job: Job, signal: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    return this.#lifetime.run(signal, async (signal) => {
      try {
        const job = this.#site.jobs.find(task.id);
        if (job) return await work(job, signal);
      } catch (error) {
        throw error instanceof AgentFailure ? error : setupFault(messageOf(error));
      }
      throw costlessFault(`${task.id} is not a job of this checkout.`);
    });
  }
}

async function withAgent<Value>(
  settings: AgentSettings,
  { root }: Worktree,
  use: (agent: Agent) => Promise<Value>,
): Promise<Value> {
  const agent = await connectAgent(settings, { root });
  try {
    return await use(agent);
  } finally {
    await agent.close();
  }
}

/** The subtask's description is only the item's title, for trails. An agent has it in the task's already. */
function whole<Request extends ExecuteRequest | ReviewRequest>(request: Request, task: Task): Request {
  return { ...request, task, subtask: { ...request.subtask, description: undefined } };
}

/** Puts a commit's files in the worktree as edits that are not staged. */
async function restore({ git }: Worktree, commit: string): Promise<void> {
  await git.run(['read-tree', '-u', '--reset', commit]);
  await git.run(['reset', '--quiet']);
}

function withoutValues({ capability, ok }: { capability: string; ok: boolean }) {
  return { capability, ok };
}

/** No agent was started, so the cost is known. */
function costlessFault(message: string): AgentFailure {
  return new AgentFailure(message, { setupFault: true, costUsd: 0 });
}

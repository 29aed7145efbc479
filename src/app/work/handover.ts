import { FormicaryError } from '../../base/errors.js';
import type { Decision } from '../../council/deliberation/decision.js';
import type { Records } from '../../council/records.js';
import { skippedBefore } from '../../pulse/gates/gate.js';
import type { Change } from '../../pulse/journal/events.js';
import { singleLine } from '../../pulse/markdown/inline.js';
import { Pulse } from '../../pulse/pulse.js';
import { record } from '../../pulse/work/record.js';
import { commitAt } from './commits.js';
import { branchOf, changeSchema, type Job } from './jobs.js';
import { openPullRequest, type PullRequest } from './pull-request.js';
import type { Site } from './site.js';

export interface Handover {
  branch: string;
  commit: string;
  leader: string;
  /** The agents that approved it. */
  approvedBy: string[];
  /** The Merkle root under which the deliberation is sealed. */
  evidenceRoot: string;
  pullRequest?: PullRequest;
}

/** Leaves a committed task's branch, logs the handoff and puts the item in review. Each step is safe to repeat. */
export async function handOver(
  site: Site,
  job: Job,
  { decision, records, pr }: { decision: Decision; records: Records; pr: boolean },
): Promise<Handover> {
  const { leader = '', output, attempts = [] } = decision.subtasks[0] ?? {};
  const { commit, summary } = changeSchema.parse(output);
  const branch = branchOf(job.item.id);

  const evidenceRoot = await evidenceRootOf(records, job);
  const approvedBy = await approversOf(records, job, attempts.length);
  const last = attempts.at(-1)?.verdict;
  const overruled = last?.kind === 'accepted' ? undefined : last;

  const verdict = [
    `Led by ${leader}.`,
    approvedBy.length > 0 && `Approved by ${approvedBy.join(', ')}.`,
    overruled && `A person approved it after ${overruled.reason}.`,
    `Task ${job.taskId}, evidence root ${evidenceRoot}.`,
  ]
    .filter(Boolean)
    .join(' ');

  await leaveBranch(site, branch, commit);
  await logHandoff(site, job, {
    note: singleLine(`Branch ${branch} at ${commit.slice(0, 12)}. ${verdict} ${summary}`),
    skipReason: overruled?.reason === 'check_failed' ? 'a person approved it' : undefined,
  });

  const pulse = new Pulse(site.workspace);
  const { status } = await pulse.show(job.item.id);
  if (status !== 'in review') await pulse.done(job.item.id);

  const pullRequest =
    pr && status !== 'done' ? await openPullRequest(site, job, { verdict, summary }) : undefined;
  return { branch, commit, leader, approvedBy, evidenceRoot, pullRequest };
}

async function evidenceRootOf(records: Records, { taskId }: Job): Promise<string> {
  const evidence = await records.verify(taskId);
  if (evidence.ok) return evidence.root;

  const cause = `The evidence of ${taskId} does not verify: ${evidence.problem}`;
  throw new FormicaryError('broken_evidence', cause, 'Look into it with `formicary verify`.');
}

async function approversOf(records: Records, { taskId }: Job, attempt: number): Promise<string[]> {
  return (await records.trace(taskId))
    .flatMap((event) => {
      const isReview = event.type === 'answered' && event.method === 'review' && event.round === attempt;
      return isReview && event.reply.approved && event.agent ? [event.agent] : [];
    })
    .sort();
}

/** A branch that holds the commit already, perhaps with a person's work on top, stays as it is. */
async function leaveBranch({ git }: Site, branch: string, commit: string): Promise<void> {
  const tip = await commitAt(git, `refs/heads/${branch}`);
  if (!tip) return void (await git.run(['branch', branch, commit]));
  if ((await git.attempt(['merge-base', '--is-ancestor', commit, tip])).ok) return;

  throw new FormicaryError(
    'branch_taken',
    `The branch ${branch} holds other work.`,
    'Rename it, and run this again.',
  );
}

/** The gates held in the check's worktree. Pulse's own `handoff` would run them again, in the user's checkout. */
async function logHandoff(
  { workspace }: Site,
  job: Job,
  remarks: { note: string; skipReason?: string },
): Promise<void> {
  const { note, skipReason } = remarks;
  const item = job.item.id;

  await record(workspace, (board) => {
    const isLogged = board.events.some(
      (event) => event.kind === 'handoff' && event.note?.includes(job.taskId),
    );
    const changes: Change[] = [
      { kind: 'handoff', phase: 'coding', item, skipped: skippedBefore(board, 'coding', item), skipReason },
      { kind: 'handoff', phase: 'testing', item, skipped: [], skipReason, note },
    ];
    return { changes: isLogged ? [] : changes, result: {} };
  });
}

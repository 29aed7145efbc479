import {
  type Agent,
  AgentFailure,
  type ExecuteRequest,
  type Result,
  type Review,
  type ReviewRequest,
} from '../council/agent.js';
import type { CheckRequest, CheckResult } from '../council/options.js';
import { filesAt } from './branches.js';
import {
  commitMessage,
  cut,
  diffToReview,
  leaderBrief,
  questionIn,
  reviewerBrief,
  textOf,
} from './briefs.js';
import type { Finding, Findings } from './check/findings.js';
import { type Account, type Attempt, attemptRef, draftRef, flagsOf, type Item, type Round } from './item.js';
import { persistently } from './machine-faults.js';
import { reviewersOf } from './meter.js';
import type { Ports } from './ports/ports.js';

const MAX_ACCOUNT = 50_000;
const MAX_FEEDBACK = 3;
/** The code of the one objection that no approval waives. */
export const SECRET_OBJECTION = 'secret';

/** Puts a request to an agent, within the money. What the agent throws is its own failure. */
export type Ask<Request, Reply> = (agent: Agent, request: Request) => Promise<Reply>;

/** An item in its round. */
export type Running = Item & { round: Round };

/** Has the leader edit a workspace, and commits what it leaves. An attempt that was finished is never made again. */
export async function lead(
  ports: Ports,
  item: Running,
  leader: string,
  request: ExecuteRequest,
  ask: Ask<ExecuteRequest, Result>,
): Promise<Result> {
  const { taskId } = item.round;
  const number = request.attempt;

  const stored = item.attempts.find((attempt) => attempt.taskId === taskId && attempt.number === number);
  if (stored) return resultOf(stored);
  if (!item.unjudged) return resultOf(await makeAttempt(ports, item, leader, request, ask));

  await ports.items.give(item.id, { ...item.unjudged, type: 'attempted', taskId, number });
  return resultOf(item.unjudged);
}

async function makeAttempt(
  { items, repository, workspaces, team, mask, trailerOf }: Ports,
  item: Running,
  leader: string,
  request: ExecuteRequest,
  ask: Ask<ExecuteRequest, Result>,
): Promise<Attempt> {
  const { taskId, start } = item.round;
  const { attempt: number, signal } = request;
  const files = await filesAt(repository, start, item.draft);
  const draft = { ref: draftRef(taskId, number), parent: start.commit };
  const place = { item: item.id, head: start.parents[0] ?? start.commit, files: files.tree, draft, signal };

  return workspaces.lendForAttempt(place, async (workspace, snapshot, share) => {
    const finish = async (): Promise<Account> => {
      const briefed = {
        ...withBrief(request, leaderBrief(request.task.description, item, files.conflicts)),
        feedback: item.rejections.slice(-MAX_FEEDBACK).map(({ reason }) => reason),
        conversation: item.next?.agent === leader ? item.next.conversation : undefined,
      };
      const { output, calls, ...rest } = await team.withAgent(leader, workspace, (agent) =>
        ask(agent, briefed),
      );

      if (share) await persistently(share);

      const answer = mask(textOf(output));
      const hasEdited = async () =>
        (await repository.changedFiles(files.tree, (await snapshot()).tree)).length > 0;
      const account = {
        ...rest,
        agent: leader,
        summary: cut(answer, MAX_ACCOUNT),
        question: await questionIn(answer, () => persistently(hasEdited)),
        calls: calls?.map(({ capability, ok }) => ({ capability, ok })),
      };
      await persistently(() => items.give(item.id, { type: 'finished', ...account }));
      return account;
    };

    const account = item.account ?? (await finish());
    if (account.question)
      throw new AgentFailure(account.question, { costUsd: account.costUsd, isQuestion: true });

    const { tree, submodules } = await snapshot();
    const message = commitMessage(item, leader, account.summary, trailerOf(item.id));
    const commit = await repository.commit({ tree, parents: start.parents, message });
    const [changed] = await Promise.all([
      repository.changedFiles(start.base, commit),
      repository.keep(attemptRef(taskId, number), commit),
    ]);

    const attempt = {
      ...account,
      taskId,
      number,
      commit,
      files: changed,
      submodules,
      conflicts: files.conflicts,
    };
    await items.give(item.id, { ...attempt, type: 'attempted' });
    return attempt;
  });
}

/** Judges the attempt's commit alone, so that nothing counts which the leader left beside it. */
export async function check(
  ports: Ports,
  item: Running,
  listed: readonly string[],
  request: CheckRequest,
): Promise<CheckResult> {
  const attempt = latestAttempt(item);
  const { commit } = attempt;
  const waived = item.approval?.waives ?? [];

  const objections = (await objectionsTo(ports, item, attempt)).filter(({ code }) => !waived.includes(code));
  const change = {
    id: item.id,
    base: item.round.start.base,
    commit,
    listed,
    waived,
    request,
    signal: request.signal,
  };
  const findings: Findings =
    objections.length > 0
      ? { runs: [], objections, flags: [] }
      : await ports.checker.check({ ...change, handEdited: item.branch?.handEdited ?? [] });
  await ports.items.give(item.id, { type: 'checked', commit, waived, ...findings });

  const [objection] = findings.objections;
  if (objection) return { ok: false, reason: objection.text, needsPerson: objection.needsReview };

  const isReviewed = reviewersOf(ports.team, attempt.agent).length > 0;
  const unreviewed = isReviewed ? undefined : findings.flags.find(({ needsReview }) => needsReview);
  return unreviewed
    ? { ok: false, reason: `${unreviewed.text} No agent reviews it.`, needsPerson: true }
    : true;
}

/** What is wrong with an attempt whatever its code does. */
async function objectionsTo(
  { repository, secretsIn }: Ports,
  { round: { start } }: Running,
  attempt: Attempt,
): Promise<Finding[]> {
  const { commit, conflicts, submodules, files } = attempt;
  const objections: Finding[] = [];

  const secrets = await secretsIn(start.commit, commit);
  if (secrets.length > 0) {
    const text = `It holds the secret ${secrets.join(', ')}. Leave the value out, and read it when the code runs.`;
    objections.push({ code: SECRET_OBJECTION, text });
  }

  const edited = start.commit === start.base ? files : await repository.changedFiles(start.commit, commit);
  if (edited.length === 0 && conflicts.length === 0)
    objections.push({ code: 'no_change', text: 'It changed no file.' });

  const unresolved = conflicts.length > 0 ? await repository.unresolved(commit, conflicts) : [];
  if (unresolved.length > 0) {
    objections.push({
      code: 'merge_conflict',
      text: `It left conflict markers in ${unresolved.join(', ')}.`,
    });
  }

  if (submodules.length > 0) {
    const text =
      `It edited the submodule ${submodules.join(', ')}, which belongs to another repository. ` +
      `The commit ${commit.slice(0, 12)} keeps those edits as plain files, and approving it takes them in as such.`;
    objections.push({ code: 'submodule', text, needsReview: true });
  }
  return objections;
}

/** Whatever a reviewer does to its workspace is thrown away. A review that was given is never asked for again. */
export async function review(
  { items, repository, workspaces, team, mask }: Ports,
  item: Running,
  reviewer: string,
  request: ReviewRequest,
  ask: Ask<ReviewRequest, Review>,
): Promise<Review> {
  const { commit, files, summary } = latestAttempt(item);
  const stored = item.reviews.find((each) => each.commit === commit && each.agent === reviewer);
  if (stored) return { approved: stored.approved, reason: stored.reason };

  const { diff, unseen } = diffToReview(await repository.diff(item.round.start.base, commit));
  const flags = flagsOf(item, commit).map(({ text, hunks }) => ({ text, hunks }));
  const briefed = {
    ...withBrief(request, reviewerBrief(request.task.description, item)),
    output: { commit, files, summary, ...(flags.length > 0 && { flags }), diff },
  };

  return workspaces.lend(commit, { prepare: false, signal: request.signal }, async (workspace) => {
    const { approved, reason, spent } = await team.withAgent(reviewer, workspace, (agent) =>
      ask(agent, briefed),
    );
    const given = { approved, reason: reason && mask(reason) };

    await persistently(() =>
      items.give(item.id, { type: 'reviewed', commit, agent: reviewer, unseen, ...given }),
    );
    return { ...given, spent };
  });
}

export function latestAttempt({ id, attempts }: Item): Attempt {
  const attempt = attempts.at(-1);
  if (!attempt) throw new Error(`${id} has no attempt.`);
  return attempt;
}

/** As the council records it. */
function resultOf({ commit, files, summary, costUsd, tokens, calls }: Attempt): Result {
  return { output: { commit, files, summary }, costUsd, tokens, calls };
}

/** The subtask's description is only the item's title, for trails. An agent has it in the brief already. */
function withBrief<Request extends ExecuteRequest | ReviewRequest>(
  request: Request,
  description: string,
): Request {
  return {
    ...request,
    task: { ...request.task, description },
    subtask: { ...request.subtask, description: undefined },
  };
}

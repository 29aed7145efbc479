import { because, dollars } from '../base/phrases.js';
import {
  attemptInView,
  attemptRef,
  branchOf,
  checkOf,
  flagsOf,
  type Item,
  type ItemEvent,
  totalUsd,
} from './item.js';
import type { Repository } from './ports/repository.js';
import type { TranscriptEntry } from './ports/store.js';

/** An item as `status` lists it. */
export function statusOf(item: Item, latest?: TranscriptEntry) {
  const { id, title, state, since, revision, cause, branch } = item;
  const costs = Object.values(item.costs);
  const leaders = costs.filter(({ purpose }) => purpose === 'attempt').map(({ agent }) => agent);
  const isRunning = state === 'running';

  return {
    ...{ id, title, state, since, revision },
    agent:
      (isRunning && latest?.agent) ||
      (state === 'asking' ? item.next?.agent : (attemptInView(item)?.agent ?? leaders.at(-1))),
    machine: isRunning ? item.machine : undefined,
    taskId: item.round?.taskId,
    branch: branch && branchOf(id),
    commit: cause?.type === 'merged' ? cause.commit : branch?.tip,
    pullRequest: item.pullRequest?.url,
    approvedBy: (branch && item.deliveries.at(-1)?.approvedBy) ?? [],
    spentUsd: totalUsd(costs),
    isEstimate: costs.some(({ isEstimate }) => isEstimate),
    question: cause?.type === 'asked' ? cause.question : undefined,
    why: whyOf(item),
    resumesAt: cause?.type === 'paused' ? cause.until : undefined,
    canApprove: cause?.type === 'stuck' && cause.approvable !== undefined,
    latestStep: isRunning && latest ? textOf(latest) : undefined,
    flags: flagsOf(item).map(({ text }) => text),
    refs: keptRefs(item),
  };
}

/** What a person needs to judge the change: the branch as it stands, or the attempt that the item is stuck on. */
export async function reviewOf(item: Item, events: readonly ItemEvent[], repository: Repository) {
  const { branch, deliveries, round, state, merging } = item;
  const attempt = attemptInView(item);
  const isBranch = branch !== undefined && deliveries.at(-1)?.commit === attempt?.commit;

  const [base, tip] = isBranch
    ? [branch.base, branch.tip]
    : [round?.start.base, item.draft ?? attempt?.commit];
  const before = deliveries.slice(item.superseded).at(isBranch ? -2 : -1)?.commit;
  const diff = base && tip ? await repository.diff(base, tip) : [];
  const sinceBefore = before && tip ? await repository.diff(before, tip) : undefined;

  const check = checkOf(item, attempt?.commit);
  const later = isBranch && branch.checked !== attempt?.commit ? checkOf(item, branch.checked)?.runs : [];

  return {
    account: attempt?.summary,
    diff,
    diffSinceReview: sinceBefore?.filter(
      ({ file }) => diff.some((each) => each.file === file) || deliveredFiles(item, before).includes(file),
    ),
    uncheckedCommits: isBranch && state !== 'merged' && branch.tip !== branch.checked,
    checks: [
      ...(check?.runs ?? []),
      ...(later ?? []),
      ...(merging?.runs ?? []).map((run) => ({ ...run, name: `${run.name}, on top of main` })),
    ],
    objections: check?.objections ?? [],
    findings: flagsOf(item),
    reviews: item.reviews
      .filter(({ commit }) => commit === attempt?.commit)
      .map(({ agent, approved, reason }) => ({ agent, approved, reason })),
    costs: Object.values(item.costs).map(({ agent, purpose, usd, isEstimate }) => ({
      agent,
      purpose,
      usd,
      isEstimate,
    })),
    history: events.flatMap((event) => {
      const text = historyLine(event);
      return text ? [{ at: event.at, type: event.type, text }] : [];
    }),
    evidenceRoot: isBranch ? deliveries.at(-1)?.evidenceRoot : undefined,
  };
}

export function stateLine(item: Item): string {
  const { id, state, question, why } = statusOf(item);
  return because(`${id} is ${state}`, question ?? why);
}

export function textOf(entry: TranscriptEntry): string {
  return entry.kind === 'tool' ? [entry.name, entry.detail].filter(Boolean).join(' ') : entry.text;
}

function deliveredFiles({ attempts }: Item, commit: string | undefined): string[] {
  return attempts.find((attempt) => attempt.commit === commit)?.files ?? [];
}

function whyOf({ state, cause, messages, answered }: Item): string | undefined {
  if (cause?.type === 'dropped') return cause.note;
  if (cause && 'why' in cause) return cause.why;

  const reply = messages.slice(answered).findLast((message) => message.type === 'replied');
  return state === 'queued' ? reply?.text : undefined;
}

/** Those of a merged item may have been pruned. */
function keptRefs({ state, attempts, deliveries, drafts }: Item): string[] {
  if (state === 'merged') return [];

  const seen = new Set(deliveries.map(({ commit }) => commit));
  const others = attempts.filter(({ commit }) => !seen.has(commit) && seen.add(commit));
  return [...others.map(({ taskId, number }) => attemptRef(taskId, number)), ...drafts];
}

const REPLIES = {
  person: 'replied',
  comment: 'commented',
  ci: 'CI failed',
  check: 'It went back',
  revert: 'It was reverted',
};

/** Nothing for bookkeeping. */
function historyLine(event: ItemEvent): string | undefined {
  const who = ('by' in event && event.by) || 'A person';
  const noted = (text: string) => ('note' in event && event.note ? `${text}: ${event.note}` : `${text}.`);

  switch (event.type) {
    case 'queued':
      return 'It was taken from the backlog.';
    case 'taken':
      return `The machine ${event.machine} took it up.`;
    case 'attempted':
      return `${event.agent} made ${event.commit.slice(0, 12)}${event.costUsd ? ` for ${dollars(event.costUsd)}` : ''}.`;
    case 'rejected':
      return `The attempt was rejected. ${event.reason}`;
    case 'reviewed':
      return `${event.agent} ${event.approved ? 'approved' : 'objected'}${event.reason ? `: ${event.reason}` : '.'}`;
    case 'asked':
      return `${event.agent} asked: ${event.question}`;
    case 'paused':
    case 'stuck':
    case 'released':
      return `It was ${event.type}. ${event.why}`;
    case 'delivered':
      return 'It went into review.';
    case 'moved':
      return event.byHand ? 'A person added to its branch.' : 'Its branch was brought up to date.';
    case 'replied':
      return `${event.source === 'person' || event.source === 'comment' ? `${who} ` : ''}${REPLIES[event.source]}: ${event.text}`;
    case 'approved':
      return noted(`${who} approved it`);
    case 'reassigned':
      return `${who} gave it to ${event.agent}.`;
    case 'proposed':
      return `${event.head.slice(0, 12)} was pushed to ${event.url}`;
    case 'merged':
      return `It was merged as ${event.commit.slice(0, 12)}${event.by ? ` by ${event.by}` : ''}.`;
    case 'dropped':
      return noted(event.by ? `${event.by} dropped it` : 'It was dropped');
    default:
      return undefined;
  }
}

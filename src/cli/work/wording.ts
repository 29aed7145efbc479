import type { Wait } from '../../app/work/plan.js';
import type { DryRun, ReportedItem, WorkReport } from '../../app/work/work.js';
import { counted, paragraphs } from '../../base/phrases.js';
import type { DeliberationEvent } from '../../council/deliberation/events.js';
import { dollars } from '../../council/narrate.js';
import { escalationText, eventLine } from '../council/wording.js';
import { inert, oneLine, table } from '../output.js';

const SHOWN_WAITS = 15;

const STOPS: Record<NonNullable<WorkReport['stopped']>, string> = {
  max_items: 'Stopped at --max-items.',
  max_usd: 'Stopped: what is left of the budget does not cover another attempt.',
  cost_unknown: "Stopped: an attempt's cost is unknown, so --max-usd cannot be kept.",
  escalations: 'Stopped after three escalations in a row. They may have one cause.',
  interrupted: 'Interrupted.',
};

/** The council's own lines, with an item's title in place of its brief. */
export function progressLine(event: DeliberationEvent): string | undefined {
  if (event.type === 'concluded') return undefined;

  if (event.type === 'opened') {
    const description = event.task.subtasks[0]?.description ?? '';
    return eventLine({ ...event, task: { ...event.task, description } }, process.stderr);
  }
  return eventLine(event, process.stderr);
}

export function shiftText({ items, waiting, stopped, spentUsd }: WorkReport): string {
  const reviewed = items.filter(({ kind }) => kind === 'in review').length;
  const total =
    items.length > 0 ? `${reviewed} of ${counted(items.length, 'item')} in review.` : 'No item was started.';
  const spent = spentUsd ? `This run cost ${dollars(spentUsd)}.` : '';

  return paragraphs(
    ...items.map(itemText),
    waitingText(waiting),
    [total, spent, stopped && STOPS[stopped]].filter(Boolean).join(' '),
  );
}

export function dryRunText({ main, inHand, items, waiting, agents, quorum, faults }: DryRun): string {
  const plan = items.map(({ id, priority = '', title, onto, files }) => {
    return [id, priority, oneLine(title, 50), onto.join(', ') || main, oneLine(files.join(', '), 50)];
  });
  const team = agents.map(({ id, leads, reviews, reachedAt }) => {
    const role = [leads && 'leads', reviews && 'reviews'].filter(Boolean).join(', ');
    return [id, role, leads || reviews ? 'the code' : 'the item at most', reachedAt];
  });

  return paragraphs(
    inHand.length > 0 ? `In hand from an earlier run: ${inHand.join(', ')}` : '',
    plan.length > 0 ? table(['item', 'priority', 'title', 'from', 'files'], plan) : 'No item is ready.',
    waitingText(waiting),
    `${table(['agent', 'role', 'sees', 'reached at'], team)}\nQuorum: ${quorum}`,
    inert(faults.map((fault) => `To mend first: ${fault}`).join('\n')),
  );
}

function itemText(item: ReportedItem): string {
  const lines = [...endingLines(item), ...item.refs.map((ref) => `Kept: ${ref}`)];

  return inert(
    [`${item.id} ${oneLine(item.title)}: ${item.kind}`, ...lines.map((line) => `  ${line}`)].join('\n'),
  );
}

function endingLines(item: ReportedItem): string[] {
  if (item.kind === 'released') return [oneLine(item.why, 300)];
  if (item.kind === 'escalated') {
    const next = `formicary work ${item.id} --max-items 0   # then hands over or releases it`;
    return [...item.escalations.flatMap((each) => escalationText(each).split('\n')), `  ${next}`];
  }

  const { branch, leader, approvedBy, costUsd, pullRequest } = item;
  const facts = [
    `Branch ${branch}`,
    `led by ${leader}`,
    approvedBy.length > 0 && `approved by ${approvedBy.join(' and ')}`,
    costUsd && dollars(costUsd),
  ];
  const request =
    pullRequest?.kind === 'failed'
      ? `No pull request: ${oneLine(pullRequest.reason, 300)}`
      : pullRequest?.url;

  return [facts.filter(Boolean).join(', '), ...(request ? [request] : [])];
}

function waitingText(waiting: readonly Wait[]): string {
  if (waiting.length === 0) return '';

  const lines = waiting.slice(0, SHOWN_WAITS).map(({ id, why }) => `  ${id}: ${oneLine(why, 200)}`);
  const more = waiting.length > SHOWN_WAITS ? [`  and ${waiting.length - SHOWN_WAITS} more`] : [];
  return ['Not started:', ...lines, ...more].join('\n');
}

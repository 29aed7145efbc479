import type { DryRun, WorkReport } from '../../app/work/run.js';
import type { ItemStatus } from '../../app/work/shapes.js';
import { counted, dollars, paragraphs } from '../../base/phrases.js';
import { minuteOf } from '../../base/time.js';
import type { State } from '../../work/item.js';
import type { Wait } from '../../work/plan.js';
import { inert, oneLine, paint, table } from '../output.js';

const SHOWN_WAITS = 15;

const STOPS: Record<NonNullable<WorkReport['stopped']>, string> = {
  max_items: 'Stopped at --max-items.',
  max_usd: 'Stopped: what is left of --max-usd does not cover another attempt and its reviews.',
  cost_unknown: "Stopped: an agent's cost is unknown, so --max-usd cannot be kept.",
  stuck: 'Stopped after three items in a row got stuck. They may have one cause.',
  no_agent: 'Stopped: no agent can be had now.',
  offline: 'Stopped: the remote does not answer, so a teammate could be doing the same items.',
  checkout_changed: 'Stopped: your checkout changed while the sandbox was off.',
  interrupted: 'Interrupted.',
};

const TONES: Partial<Record<State, 'green' | 'yellow' | 'red'>> = {
  'in review': 'green',
  merged: 'green',
  asking: 'yellow',
  paused: 'yellow',
  stuck: 'red',
};

export function reportText({ items, taken, waiting, problems, stopped, spentUsd }: WorkReport): string {
  const reviewed = items.filter(
    ({ id, state }) => taken.includes(id) && (state === 'in review' || state === 'merged'),
  );
  const total =
    taken.length > 0
      ? `${reviewed.length} of ${counted(taken.length, 'item')} reached review.`
      : 'No attempt was started.';
  const spent = spentUsd ? `This run cost ${dollars(spentUsd)}.` : '';

  return paragraphs(
    ...items.map(itemText),
    inert(problems.map(({ id, why }) => `${id}: ${why}`).join('\n')),
    waitingText(waiting.filter(({ id }) => !taken.includes(id))),
    [total, spent, stopped && STOPS[stopped]].filter(Boolean).join(' '),
  );
}

export function statusText({ items }: { items: readonly ItemStatus[] }): string {
  if (items.length === 0)
    return 'Work has touched no item yet. Try: formicary work --task "<what to do>" --max-usd 5';

  const rows = items.map((item) => [
    item.id,
    item.state,
    item.agent ?? '',
    moneyOf(item),
    oneLine(item.title, 60),
  ]);
  const running = items.flatMap(({ id, latestStep }) =>
    latestStep ? [`${oneLine(id)}  ${oneLine(latestStep)}`] : [],
  );
  const waiting = items.filter(({ state }) => !['running', 'merged', 'dropped'].includes(state));

  return paragraphs(
    table(['item', 'state', 'agent', 'cost', 'title'], rows),
    running.join('\n'),
    ...waiting.map(itemText),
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

export function itemText(item: ItemStatus): string {
  const { state, question, why, resumesAt, flags, refs } = item;
  const isAtRest = state === 'in review' || state === 'merged';

  const lines = [
    question ?? why,
    resumesAt && `It can go on at ${minuteOf(resumesAt)}.`,
    ...(state === 'in review' || state === 'stuck' ? flags.map((flag) => `Flag: ${oneLine(flag, 300)}`) : []),
    ...(isAtRest ? [] : refs.map((ref) => `Kept: ${ref}`)),
    ...nextSteps(item),
  ].filter(Boolean);
  return [headingOf(item), ...(lines.length > 0 ? [indented(inert(lines.join('\n')))] : [])].join('\n');
}

export function headingOf(item: ItemStatus): string {
  const { id, title, state, branch, agent, approvedBy, pullRequest } = item;
  const tone = TONES[state];
  const facts = [
    branch && `branch ${branch}`,
    agent && `by ${agent}`,
    approvedBy.length > 0 && `approved by ${approvedBy.join(' and ')}`,
    item.spentUsd !== 0 && moneyOf(item),
    pullRequest,
  ].filter(Boolean);

  const heading = `${paint('bold', oneLine(`${id} ${title}`))}: ${tone ? paint(tone, state) : state}`;
  return facts.length > 0 ? `${heading}\n  ${paint('dim', inert(facts.join(', ')))}` : heading;
}

/** The commands by which a person takes it on. */
export function nextSteps({ id, state, canApprove }: ItemStatus): string[] {
  const reply = (what: string) => `formicary reply ${id} "<${what}>" --max-usd <amount>`;
  const commands: Partial<Record<State, (string | false)[]>> = {
    'in review': [`formicary review ${id}`, `formicary merge ${id}`, reply('what to change')],
    asking: [reply('your answer')],
    stuck: [
      reply('guidance'),
      canApprove && `formicary approve ${id}`,
      `formicary reassign ${id} --to <agent>`,
      `formicary reject ${id}`,
    ],
    paused: [`formicary work ${id} --max-usd <amount>`],
    queued: [`formicary work ${id} --max-usd <amount>`],
  };
  return (commands[state] ?? []).flatMap((command) => (command ? [`→ ${command}`] : []));
}

export function moneyOf({ spentUsd, isEstimate }: { spentUsd?: number; isEstimate?: boolean }): string {
  return spentUsd === undefined ? 'cost unknown' : `${isEstimate ? 'about ' : ''}${dollars(spentUsd)}`;
}

export function indented(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

function waitingText(waiting: readonly Wait[]): string {
  if (waiting.length === 0) return '';

  const lines = waiting.slice(0, SHOWN_WAITS).map(({ id, why }) => `  ${id}: ${oneLine(why, 200)}`);
  const more = waiting.length > SHOWN_WAITS ? [`  and ${waiting.length - SHOWN_WAITS} more`] : [];
  return ['Not started:', ...lines, ...more].join('\n');
}

import { sumOf } from '../../base/collections.js';
import { counted, dollars } from '../../base/phrases.js';
import { quoteForShell } from '../../base/quoting.js';
import { type Decision, type Escalation, finalsOf } from '../../council/deliberation/decision.js';
import type { DeliberationEvent } from '../../council/deliberation/events.js';
import type { Cost } from '../../council/deliberation/spending.js';
import { narrate, REASON_WORDS, STATUS_WORDS } from '../../council/narrate.js';
import { inert, oneLine, paint, table } from '../output.js';
import type { ProjectOptions } from './project.js';

const TONES = { good: 'green', bad: 'red', quiet: 'dim' } as const;
const VERB_WIDTH = 9;
const MAX_TEXT = 600;

/** One line for an event, or nothing for bookkeeping. */
export function eventLine(event: DeliberationEvent, stream: NodeJS.WriteStream): string | undefined {
  const line = narrate(event);
  if (!line) return undefined;

  const verb = paint(line.tone ? TONES[line.tone] : 'cyan', line.verb.padEnd(VERB_WIDTH), stream);
  const subtask = line.subtask ? paint('dim', `[${oneLine(line.subtask, 30)}] `, stream) : '';
  return `${verb}${subtask}${oneLine(line.text, MAX_TEXT)}`;
}

export function traceText(events: readonly DeliberationEvent[]): string {
  return events.flatMap((event) => eventLine(event, process.stdout) ?? []).join('\n');
}

export function resultText(decision: Decision): string {
  const finals = finalsOf(decision);
  const texts = finals.map(({ id, output }) => {
    const text = typeof output === 'string' ? output.trimEnd() : JSON.stringify(output, null, 2);
    return finals.length > 1 ? `## ${id}\n\n${text}` : text;
  });
  return inert(texts.join('\n\n'));
}

/** How it ended, and what a person can do next. */
export function endingText(
  { id, status, task, costs, escalations }: Decision,
  options: ProjectOptions = {},
): string {
  const cost = costText(costs, task.budget?.usd);
  const waiting = escalations.map((escalation) => escalationText(escalation, options));

  return [inert(`Task ${id} is ${STATUS_WORDS[status]}.${cost}`), ...waiting].join('\n\n');
}

/** Without a budget, nothing is said of agents that tell no cost at all. */
function costText(costs: readonly Cost[], budgetUsd: number | undefined): string {
  const known = sumOf(costs, ({ costUsd }) => costUsd ?? 0);
  const unknown = costs.filter(({ costUsd }) => costUsd === undefined);
  if (known === 0 && (budgetUsd === undefined || costs.length === 0)) return '';

  const isEstimate = costs.some((cost) => cost.isEstimate);
  const figure = `${unknown.length > 0 ? 'at least ' : isEstimate ? 'about ' : ''}${dollars(known)}`;
  const budget = budgetUsd === undefined ? '' : ` of ${dollars(budgetUsd)}`;
  const silent = [...new Set(unknown.map(({ agent }) => agent))].join(', ');
  const rest = silent && `: the cost of ${counted(unknown.length, 'request')} to ${silent} is unknown`;

  return ` It cost ${figure}${budget}${rest}.`;
}

export function costTable(costs: readonly Cost[]): string {
  const rows = costs.map(
    ({ agent, method, subtask = '', attempt = '', costUsd, isEstimate, wasInterrupted }) => {
      const cost = costUsd === undefined ? 'unknown' : `${isEstimate ? 'about ' : ''}${dollars(costUsd)}`;
      return [agent, wasInterrupted ? `${method}, interrupted` : method, subtask, attempt, cost];
    },
  );
  return rows.length > 0 ? table(['agent', 'asked to', 'subtask', 'attempt', 'cost'], rows) : '';
}

export function escalationText(escalation: Escalation, { config }: ProjectOptions = {}): string {
  const { taskId, subtaskId, reason, detail, target, absent, onApproval } = escalation;
  const settings = config ? ` --config ${quoteForShell(config)}` : '';
  const which = `${quoteForShell(taskId)} --subtask ${quoteForShell(subtaskId)}${settings}`;

  const lines = [
    `${taskId} [${subtaskId}] waits for ${target}, as ${REASON_WORDS[reason]} (${reason}).`,
    `  ${oneLine(detail, MAX_TEXT)}`,
  ];
  if (absent.length > 0) lines.push(`  Absent: ${absent.join(', ')}`);
  if (onApproval?.kind === 'commit')
    lines.push(`  Held result: ${oneLine(JSON.stringify(onApproval.output), 200)}`);

  if (onApproval) lines.push(`  formicary approve ${which}   # ${effectOf(onApproval)}`);
  lines.push(`  formicary reassign ${which} --to <agent>`, `  formicary reject ${which}`);

  return inert(lines.join('\n'));
}

function effectOf(approval: NonNullable<Escalation['onApproval']>): string {
  if (approval.kind === 'commit') return 'accepts the held result';

  const { agent, allowanceUsd } = approval;
  return `lets ${agent} make one attempt${allowanceUsd ? `, for up to ${dollars(allowanceUsd)} more` : ''}`;
}

import { quoteForShell } from '../../base/quoting.js';
import { type Decision, type Escalation, finalsOf } from '../../council/deliberation/decision.js';
import type { DeliberationEvent } from '../../council/deliberation/events.js';
import { dollars, narrate } from '../../council/narrate.js';
import { inert, oneLine, paint } from '../output.js';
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
  { id, status, costUsd, escalations }: Decision,
  options: ProjectOptions = {},
): string {
  const cost = costUsd ? ` It cost ${dollars(costUsd)}.` : '';
  const waiting = escalations.map((escalation) => escalationText(escalation, options));

  return [inert(`Task ${id} is ${status}.${cost}`), ...waiting].join('\n\n');
}

export function escalationText(escalation: Escalation, { config }: ProjectOptions = {}): string {
  const { taskId, subtaskId, reason, detail, target, absent, onApproval } = escalation;
  const settings = config ? ` --config ${quoteForShell(config)}` : '';
  const which = `${quoteForShell(taskId)} --subtask ${quoteForShell(subtaskId)}${settings}`;

  const lines = [`${taskId} [${subtaskId}] waits for ${target}: ${reason}`, `  ${oneLine(detail, MAX_TEXT)}`];
  if (absent.length > 0) lines.push(`  Absent: ${absent.join(', ')}`);
  if (onApproval?.kind === 'commit')
    lines.push(`  Held result: ${oneLine(JSON.stringify(onApproval.output), 200)}`);

  const effect =
    onApproval?.kind === 'attempt' ? `lets ${onApproval.agent} make one attempt` : 'commits the held result';
  if (onApproval) lines.push(`  formicary approve ${which}   # ${effect}`);
  lines.push(`  formicary reassign ${which} --to <agent>`, `  formicary reject ${which}`);

  return inert(lines.join('\n'));
}

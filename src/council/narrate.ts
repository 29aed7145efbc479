import { because, counted } from '../base/phrases.js';
import type { Bid } from './agent.js';
import type { Absent, Answered, DeliberationEvent, Elected, Intervention } from './deliberation/events.js';
import type { ElectionMethod } from './election/ballot.js';

const MAX_HEADLINE = 200;

/** An event in words. `text` holds what agents and users wrote, so it must be shown as text alone. */
export interface Line {
  verb: string;
  subtask?: string;
  text: string;
  tone?: 'good' | 'bad' | 'quiet';
}

const ELECTED: Record<ElectionMethod, string> = {
  sole_bid: 'as the only contender',
  standing: 'by standing',
  strength: 'by strength of argument',
  tie_break: 'by its record, on a tie',
  vote: 'by vote',
  objection: 'as most voters objected to the favourite',
};

/** Nothing for the events that are only bookkeeping. */
export function narrate(event: DeliberationEvent): Line | undefined {
  const line = lineFor(event);
  return line && { ...line, subtask: 'subtask' in event ? event.subtask : undefined };
}

/** The first line of a task's description, without the marks of a Markdown heading. */
export function headline(description: string): string {
  const [firstLine = ''] = description
    .trim()
    .slice(0, MAX_HEADLINE)
    .split(/[\r\n]/, 1);
  return firstLine.replace(/^#+ +(?=\S)/, '');
}

function lineFor(event: DeliberationEvent): Line | undefined {
  switch (event.type) {
    case 'opened':
      return { verb: event.task.kind, text: `${event.task.id}: ${headline(event.task.description)}` };
    case 'asked':
      return undefined;
    case 'answered':
      return answerLine(event);
    case 'absent':
      return absenceLine(event);
    case 'ignored':
      return {
        verb: 'ignored',
        text: `${event.method} of ${event.agent ?? 'the council'}: ${event.detail}`,
        tone: 'quiet',
      };
    case 'barred':
      return { verb: 'barred', text: `${event.agent}, by ${event.rule}: ${event.detail}`, tone: 'bad' };
    case 'elected':
      return { verb: 'elect', text: electionText(event) };
    case 'started':
      return { verb: 'start', text: `${event.agent}, attempt ${event.attempt}` };
    case 'judged':
      if (event.verdict.kind === 'accepted') return undefined;
      return { verb: 'verdict', text: `${event.verdict.kind}: ${event.verdict.detail}`, tone: 'bad' };
    case 'committed': {
      const place = event.raft ? ` (Raft term ${event.raft.term}, revision ${event.raft.revision})` : '';
      return { verb: 'commit', text: `the result of ${event.leader}${place}`, tone: 'good' };
    }
    case 'escalated':
      return { verb: 'escalate', text: `${event.reason}: ${event.detail}`, tone: 'bad' };
    case 'concluded':
      return { verb: 'end', text: event.status, tone: event.status === 'committed' ? 'good' : 'bad' };
    case 'learned': {
      const lessons = event.entries.map((entry) => {
        const lesson =
          entry.kind === 'outcome'
            ? `quality ${entry.quality}`
            : `${entry.vindicated ? 'right' : 'wrong'} to dissent`;
        return `${entry.agent} on ${entry.capability}, ${lesson}`;
      });
      return lessons.length > 0 ? { verb: 'learn', text: lessons.join('; '), tone: 'quiet' } : undefined;
    }
    default:
      return interventionLine(event);
  }
}

function answerLine(answer: Answered): Line | undefined {
  const { agent } = answer;

  switch (answer.method) {
    case 'plan':
      return {
        verb: 'plan',
        text: `${agent} splits it into ${answer.reply.subtasks.map(({ id }) => id).join(', ')}`,
      };
    case 'bid':
      if (answer.reply?.subtasks.length) return { verb: 'bid', text: `${agent} ${bidText(answer.reply)}` };
      return { verb: 'bid', text: because(`${agent} abstains`, answer.reply?.reasoning), tone: 'quiet' };
    case 'argue': {
      const { text, attacks = [], supports = [] } = answer.reply;
      const sides = [
        ...attacks.map((other) => `against ${other}`),
        ...supports.map((other) => `for ${other}`),
      ];
      return { verb: 'argue', text: `${[agent, ...sides].join(', ')}: ${text}` };
    }
    case 'vote':
      if (answer.reply?.for === undefined) return { verb: 'vote', text: `${agent} abstains`, tone: 'quiet' };
      return { verb: 'vote', text: because(`${agent} for ${answer.reply.for}`, answer.reply.reason) };
    case 'hint':
      return answer.reply ? { verb: 'hint', text: answer.reply } : undefined;
    case 'execute': {
      const { calls = [], costUsd } = answer.reply;
      const effort = calls.length > 0 ? ` after ${counted(calls.length, 'tool call')}` : '';
      return {
        verb: 'result',
        text: `from ${agent}${effort}${costUsd === undefined ? '' : `, at ${dollars(costUsd)}`}`,
      };
    }
    case 'check':
      if (answer.reply.ok) return { verb: 'check', text: 'passes', tone: 'good' };
      return { verb: 'check', text: 'fails', tone: 'bad' };
    case 'review': {
      const { approved, reason } = answer.reply;
      const text = because(`${agent} ${approved ? 'approves' : 'rejects'}`, reason);
      return { verb: 'review', text, tone: approved ? 'good' : 'bad' };
    }
    default:
      return undefined;
  }
}

function bidText({ confidence, subtasks, costUsd, reasoning }: Bid): string {
  const price = costUsd === undefined ? '' : ` at ${dollars(costUsd)}`;
  return because(`${confidence.toFixed(2)} for ${subtasks.join(', ')}${price}`, reasoning);
}

function absenceLine({ agent, method, why, detail, setupFault }: Absent): Line {
  const cause = setupFault ? 'a fault of the set-up' : why;
  return {
    verb: 'absent',
    text: `${agent ? `${agent}, asked to ${method}` : method} (${cause}): ${detail}`,
    tone: 'bad',
  };
}

function electionText({ leader, method, path, ranking, dissent }: Elected): string {
  const decided = `${leader} leads ${ELECTED[method]}`;
  if (path === 'uncontested') return decided;

  const strengths = ranking.slice(0, 3).map(({ agent, strength }) => `${agent} ${strength.toFixed(2)}`);
  const dissenters =
    dissent.length > 0 ? `; dissent from ${dissent.map(({ voter }) => voter).join(', ')}` : '';
  return `${decided} (${path} path; ${strengths.join(', ')}${dissenters})`;
}

function interventionLine(event: Intervention): Line {
  const deed =
    event.type === 'outcome_reported'
      ? `reported a quality of ${event.quality}`
      : `${event.type} it${event.type === 'reassigned' ? ` to ${event.agent}` : ''}`;
  return { verb: 'person', text: because(`${event.by ?? 'someone'} ${deed}`, event.note) };
}

export function dollars(usd: number): string {
  return `$${usd > 0 && usd < 0.01 ? Number(usd.toPrecision(2)) : usd.toFixed(2)}`;
}

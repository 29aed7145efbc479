import { because, counted, dollars, percent } from '../base/phrases.js';
import { minuteOf } from '../base/time.js';
import type { Bid, ProviderFault } from './agent.js';
import type {
  Absent,
  Answered,
  DeliberationEvent,
  Intervention,
  Learned,
  Reason,
  Status,
} from './deliberation/events.js';
import { electionText } from './election/explain.js';
import { GENERAL } from './names.js';

const MAX_HEADLINE = 200;

/** An event in words. `text` holds what agents and users wrote, so it must be shown as text alone. */
export interface Line {
  verb: string;
  subtask?: string;
  text: string;
  tone?: 'good' | 'bad' | 'quiet';
}

// To someone who works with git, a commit is git's and a conflict is a merge's. So the stored words are not shown.
export const STATUS_WORDS: Record<Status | 'running', string> = {
  running: 'running',
  committed: 'done',
  escalated: 'waiting for a person',
  failed: 'rejected',
  cancelled: 'cancelled',
};

export const REASON_WORDS: Record<Reason, string> = {
  no_quorum: 'too few agents answered or agreed',
  no_majority: 'too few reviewers approved',
  not_unanimous: 'not every reviewer approved',
  below_threshold: 'too few trusted reviewers approved',
  requires_human_approval: 'it needs approval',
  no_bids: 'no agent offered to do it',
  confidence_below: 'no agent is confident enough',
  execution_failed: 'there is no result',
  check_failed: 'the check did not pass',
  over_budget: 'the budget is too small',
  policy_denied: 'a rule forbids it',
  question: 'the agent has a question',
};

const FAULT_WORDS: Record<ProviderFault['kind'], string> = {
  usage_limit: 'its usage limit is reached',
  rate_limit: 'its provider is limiting requests',
  unavailable: 'its provider is unavailable',
  unauthorized: 'its provider refused its log-in',
};

const REQUEST_WORDS: Record<Absent['method'], string> = {
  plan: 'plan',
  bid: 'bid',
  argue: 'argument',
  vote: 'vote',
  execute: 'result',
  review: 'review',
  assess: "reading of the agents' records",
  hint: 'hint',
  check: 'answer from the check',
  announce: 'notice of the ending',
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
    case 'metered':
      return undefined;
    case 'funded': {
      const [share] = event.shares;
      if (event.method !== 'execute' || !share) return undefined;

      const reviews = event.reviewsUsd ? `, with ${dollars(event.reviewsUsd)} kept for reviews` : '';
      return {
        verb: 'budget',
        text: `${share.agent} may spend ${dollars(share.limitUsd)}${reviews}`,
        tone: 'quiet',
      };
    }
    case 'unfunded':
      return {
        verb: 'budget',
        text: `no ${REQUEST_WORDS[event.method]} from ${event.agent}. ${event.detail}`,
        tone: 'bad',
      };
    case 'resumed': {
      const usd = event.budget?.usd;
      const budget = usd === undefined ? '' : `, with a budget of ${dollars(usd)} in all`;
      return { verb: 'resume', text: `after an interruption${budget}` };
    }
    case 'answered':
      return answerLine(event);
    case 'absent':
      return event.isQuestion ? { verb: 'ask', text: `${event.agent}: ${event.detail}` } : absenceLine(event);
    case 'ignored':
      return {
        verb: 'ignored',
        text: `the ${REQUEST_WORDS[event.method]}${event.agent ? ` of ${event.agent}` : ''}: ${event.detail}`,
        tone: 'quiet',
      };
    case 'barred':
      return {
        verb: 'barred',
        text: `${event.agent}, by the rule ${event.rule}: ${event.detail}`,
        tone: 'bad',
      };
    case 'elected':
      return { verb: 'elect', text: electionText(event) };
    case 'started':
      return { verb: 'start', text: `${event.agent}, attempt ${event.attempt}` };
    case 'judged':
      if (event.verdict.kind === 'accepted' || event.verdict.reason === 'question') return undefined;
      return {
        verb: 'verdict',
        text: `${event.verdict.kind === 'rejected' ? 'rejected' : 'not held against the agent'}: ${event.verdict.detail}`,
        tone: 'bad',
      };
    case 'committed': {
      const place = event.raft ? ` (Raft term ${event.raft.term}, revision ${event.raft.revision})` : '';
      return { verb: 'accept', text: `the result of ${event.leader}${place}`, tone: 'good' };
    }
    case 'escalated':
      if (event.reason === 'question') return { verb: 'wait', text: 'for a person to answer' };
      return {
        verb: 'wait',
        text: `for a person, as ${REASON_WORDS[event.reason]}. ${event.detail}`,
        tone: 'bad',
      };
    case 'concluded':
      return {
        verb: 'end',
        text: STATUS_WORDS[event.status],
        tone: event.status === 'committed' ? 'good' : 'bad',
      };
    case 'learned':
      if (event.entries.length === 0) return undefined;
      return { verb: 'learn', text: event.entries.map(lessonText).join('; '), tone: 'quiet' };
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
      return { verb: 'bid', text: because(`${agent} passes`, answer.reply?.reasoning), tone: 'quiet' };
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
  return because(`offers to do ${subtasks.join(', ')}${price}, ${percent(confidence)} sure`, reasoning);
}

function absenceLine({ agent, method, why, detail, setupFault, fault, reachedLimit }: Absent): Line {
  const causes = { timeout: 'it took too long', malformed: 'its reply cannot be read', error: 'it failed' };
  const usual = setupFault
    ? 'its set-up is at fault'
    : reachedLimit
      ? 'it reached its spending limit'
      : causes[why];

  const missing = `no ${REQUEST_WORDS[method]}${agent ? ` from ${agent}` : ''}`;
  return {
    verb: 'absent',
    text: `${missing}, as ${fault ? faultText(fault) : usual}: ${detail}`,
    tone: 'bad',
  };
}

function faultText({ kind, resetsAt }: ProviderFault): string {
  return `${FAULT_WORDS[kind]}${resetsAt ? ` until ${minuteOf(resetsAt)}` : ''}`;
}

function lessonText(entry: Learned['entries'][number]): string {
  const { agent, capability } = entry;
  if (entry.kind === 'fault') return `${agent} rests, as ${faultText(entry.fault)}`;
  if (entry.kind === 'dissent') return `${agent} was ${entry.vindicated ? 'right' : 'wrong'} to disagree`;

  const field = capability === GENERAL ? '' : ` at ${capability}`;
  if (entry.quality === 0 || entry.quality === 1)
    return `${agent} ${entry.quality ? 'succeeded' : 'failed'}${field}`;
  return `${agent} scored ${entry.quality} of 1${field}`;
}

function interventionLine(event: Intervention): Line {
  const deed =
    event.type === 'outcome_reported'
      ? `reported a quality of ${event.quality}`
      : `${event.type} it${event.type === 'reassigned' ? ` to ${event.agent}` : ''}`;
  return { verb: 'person', text: because(`${event.by ?? 'someone'} ${deed}`, event.note) };
}

import type { Spent } from '../agent.js';
import {
  type Absent,
  type Answered,
  type Asked,
  type Funded,
  type Metered,
  type Request,
  sameRequest,
} from './events.js';

/** One time that an agent was asked. A request that is made again after a crash has a run for each time. */
export interface Run extends Request {
  agent: string;
  /** Its share of a budget of money. */
  limitUsd?: number;
  /** For an attempt: what is set aside for its reviews. */
  reviewsUsd?: number;
  /** Its latest totals while it worked, and the most that they rose by at once. */
  meter?: Spent & { stepUsd: number; isEstimate?: boolean };
  /** What it said at the end. */
  reported?: Spent;
  /** `refused` is a fault of the set-up. A crash, a deadline and a cancellation leave it `interrupted`. */
  end?: 'answered' | 'failed' | 'refused' | 'interrupted';
}

type Runs = readonly Run[];

export function isOpen(run: Run): boolean {
  return run.end === undefined;
}

export function openRun(runs: Runs, request: Request): Run | undefined {
  return runs.find((run) => isOpen(run) && sameRequest(run, request));
}

export function withAsked(runs: Runs, { method, subtask, round, agents = [] }: Asked): Runs {
  return [...runs, ...agents.map((agent) => ({ method, agent, subtask, round }))];
}

export function withFunds(runs: Runs, { method, subtask, round, shares, reviewsUsd }: Funded): Runs {
  return shares.reduce(
    (all, { agent, limitUsd }) =>
      change(all, { method, agent, subtask, round }, () => ({ limitUsd, reviewsUsd })),
    runs,
  );
}

export function withReading(runs: Runs, reading: Metered): Runs {
  return change(runs, reading, ({ meter }) => {
    const { costUsd = meter?.costUsd, tokens = meter?.tokens, isEstimate } = reading;
    const stepUsd = Math.max(meter?.stepUsd ?? 0, (costUsd ?? 0) - (meter?.costUsd ?? 0));
    return { meter: { costUsd, tokens, stepUsd, isEstimate } };
  });
}

export function withAnswer(runs: Runs, answer: Answered): Runs {
  return change(runs, answer, () => ({ end: 'answered', reported: reportIn(answer) }));
}

export function withAbsence(runs: Runs, absence: Absent): Runs {
  const { why, setupFault, costUsd, tokens } = absence;
  const end = why === 'timeout' ? 'interrupted' : setupFault ? 'refused' : 'failed';
  return change(runs, absence, () => ({ end, reported: { costUsd, tokens } }));
}

export function withoutRun(runs: Runs, request: Request): Runs {
  const dropped = openRun(runs, request);
  return runs.filter((run) => run !== dropped);
}

export function interrupted(runs: Runs): Runs {
  return runs.map((run) => (isOpen(run) ? { ...run, end: 'interrupted' } : run));
}

/** Each open run is interrupted and has a new one in its place, unless it `goesOn` without its caller. */
export function repeated(runs: Runs, goesOn: (run: Run) => boolean): Runs {
  return runs.flatMap((run): Run[] => {
    if (!isOpen(run) || goesOn(run)) return [run];

    const { method, agent, subtask, round } = run;
    return [
      { ...run, end: 'interrupted' },
      { method, agent, subtask, round },
    ];
  });
}

function change(runs: Runs, request: Request, changes: (run: Run) => Partial<Run>): Runs {
  const changed = openRun(runs, request);
  return changed ? runs.map((run) => (run === changed ? { ...run, ...changes(run) } : run)) : runs;
}

function reportIn(answer: Answered): Spent | undefined {
  if (answer.method === 'execute') return { costUsd: answer.reply.costUsd, tokens: answer.reply.tokens };

  const { reply } = answer;
  return reply && typeof reply === 'object' && 'spent' in reply ? reply.spent : undefined;
}

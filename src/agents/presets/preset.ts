import type { z } from 'zod';
import { jsonIn } from '../../base/json.js';
import type { ToolUse } from '../../hosts/capabilities.js';
import type { Failure } from '../faults.js';
import type { Total } from '../meter/meter.js';
import type { Monitor } from '../monitor.js';
import type { Turn } from '../program.js';

/** How to run one coding host without a terminal. A preset grants no permission: those stand in the settings. */
export interface Preset {
  /** Added to the user's command line, so that the host reads its prompt from stdin and prints JSON lines. */
  flags(turn: Turn): string[];
  /** Gives what takes each line of the host's output. It tells the monitor at once, and fills in the session. */
  reader(session: Session, monitor: Monitor, turn: Turn): (line: string) => void;
  /** For a host whose exit code says more than its output. */
  causeOfExit?(code: number, reason: string): Omit<Failure, 'reason'> | undefined;
  /** How to learn, at no cost, that it is logged in. Nothing where the host cannot tell. */
  logIn(): { args: string[]; readyExitCode: number } | undefined;
  /** The least that lets it edit and run the project's tests, and what lets it only read. */
  propose(test: string | undefined): Proposal;
}

export interface Proposal {
  run: string[];
  review: string[];
  /** What `run` permits, in words. */
  permits: string;
  /** What a person should know before consenting. */
  caution?: string;
}

/** One run of a host, as its own output tells it. */
export interface Session {
  /** What the host resumes it by. */
  id?: string;
  /** Its last message. */
  answer: string;
  /** The calls that ran. */
  uses: ToolUse[];
  /** The tools that the host's permissions kept from running. */
  denied: string[];
  total?: Total;
  /** It has answered, and will exit with a failure all the same. */
  isOverBudget?: boolean;
  /** Left out until the host says how it ended. */
  ending?: 'finished' | Failure | undefined;
}

/** Hosts add kinds of lines without notice, so one that does not fit is passed over. */
export function parseLine<Line>(line: string, schema: z.ZodType<Line>): Line | undefined {
  return schema.safeParse(jsonIn(line)).data;
}

import type { z } from 'zod';
import type { ToolUse } from '../../hosts/capabilities.js';

/** How to run one coding host without a terminal. A preset grants no permission: those stand in the settings. */
export interface Preset {
  /** Added to the user's command line, so that the host reads its prompt from stdin and prints JSON lines. */
  flags(budgetUsd: number | undefined): string[];
  read(stdout: string): Session;
  /** Whether its output states what a run cost. The others state tokens. */
  reportsCost: boolean;
  /** Exit codes that mean a fault of the set-up. */
  setupExitCodes: number[];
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
  /** Its last message. */
  answer: string;
  /** The calls that ran. */
  uses: ToolUse[];
  /** The tools that the host's permissions kept from running. */
  denied: string[];
  /** `input` leaves out `cachedInput`. */
  usage?: { input: number; cachedInput: number; output: number };
  costUsd?: number;
  ending: { kind: 'finished' } | { kind: 'failed'; reason: string } | { kind: 'unknown' };
}

export function emptySession(): Session {
  return { answer: '', uses: [], denied: [], ending: { kind: 'unknown' } };
}

/** Hosts add kinds of lines without notice, so one that does not fit is passed over. */
export function linesIn<Line>(stdout: string, schema: z.ZodType<Line>): Line[] {
  return stdout.split('\n').flatMap((line) => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

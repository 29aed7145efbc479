import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { BidRequest, Spent } from '../council/agent.js';
import type { ToolUse } from '../hosts/capabilities.js';
import type { Ending, StartOptions } from '../system/process-group.js';
import type { Failure } from './faults.js';
import type { StatedPrices } from './settings.js';

export const MAX_REASON = 500;

/** The shell's codes for a program that cannot be run or found, and sysexits' EX_TEMPFAIL to EX_CONFIG. */
const SETUP_EXIT_CODES = [126, 127, 75, 77, 78];
const SETUP_WORDS = [
  /\b(not (logged|signed) in|logged out|unauthori[sz]ed|authentication (failed|required|error))\b/i,
  /\b(please|must|need to) (run \S*\s?)?(log ?in|sign in|authenticate)\b/i,
  /\b(invalid|missing|no|expired) (\w+ )?(api[ _-]?key|credentials)\b|api[ _-]?key.{0,30}\b(not set|missing)/i,
  /\bpermission denied\b/i,
];

/** One prompt for a program, and the terms on which it answers. */
export interface Turn extends Pick<BidRequest, 'signal' | 'limitUsd' | 'onEvent'> {
  role: 'leader' | 'reviewer';
  /** The first word of `line`. */
  program: string;
  line: readonly string[];
  prompt: string;
  /** From `launchOptions`, to be passed on whole. */
  start: StartOptions;
  cwd: string;
  conversation?: string | undefined;
  stated?: StatedPrices | undefined;
  fixedUsd?: number | undefined;
  silenceMs?: number | undefined;
}

/** What came of a turn. One that was stopped has an answer too, for what it spent. */
export interface Answer extends Spent {
  text: string;
  /** The tool calls that ran, where the program tells of them. */
  uses?: ToolUse[] | undefined;
  conversation?: string | undefined;
  failure?: Failure | undefined;
  /** What its first response cost, where that was seen. */
  firstUsd?: number | undefined;
}

/** Words how a program ended, with the end of each text that may say why. */
export function failureOf(program: string, ending: Ending, texts: readonly string[]): Failure {
  if (ending.kind === 'not_started') return { reason: ending.reason, setupFault: true };

  const { code, signal } = ending;
  const lastWords = lastWordsOf(texts);
  const how = code === null ? `was ended by ${signal}` : `exited with ${code}`;

  return {
    reason: `${program} ${how}${lastWords ? `: ${lastWords}` : '.'}`,
    setupFault: SETUP_EXIT_CODES.includes(code ?? 0) || SETUP_WORDS.some((words) => words.test(lastWords)),
  };
}

export function lastWordsOf(texts: readonly string[]): string {
  return texts
    .map((text) => stripVTControlCharacters(text).trim().slice(-MAX_REASON))
    .filter(Boolean)
    .join('\n');
}

export function wasAborted({ program }: Turn): Failure {
  return { reason: `${program} was stopped, since its turn was aborted.` };
}

export function isInstalled(program: string, cwd: string, path = process.env.PATH ?? ''): boolean {
  const folders = /[/\\]/.test(program) ? [''] : path.split(delimiter);
  return folders.some((folder) =>
    [program, `${program}.exe`].some((name) => existsSync(resolve(cwd, folder, name))),
  );
}

export function notInstalled(program: string): string {
  return `${program} was not found. Install it, or give its path.`;
}

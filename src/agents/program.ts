import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Call, Spent } from '../council/agent.js';
import { type RunOptions, runToEnd } from '../system/process-group.js';
import { setupFault } from './faults.js';

export const MAX_REASON = 500;
const PLACEHOLDER = '{prompt}';

/** The shell's codes for a program that cannot be run or found, and sysexits' EX_TEMPFAIL to EX_CONFIG. */
const SETUP_EXIT_CODES = [126, 127, 75, 77, 78];
const SETUP_WORDS = [
  /\b(not (logged|signed) in|logged out|unauthori[sz]ed|authentication (failed|required|error))\b/i,
  /\b(please|must|need to) (run \S*\s?)?(log ?in|sign in|authenticate)\b/i,
  /\b(invalid|missing|no|expired) (\w+ )?(api[ _-]?key|credentials)\b|api[ _-]?key.{0,30}\b(not set|missing)/i,
  /\bpermission denied\b/i,
  /\b(rate[ _-]?limit|usage limit|too many requests|quota exceeded|credit balance|error_max_budget_usd)/i,
];

/** What came of one prompt. */
export interface Answer extends Spent {
  text: string;
  calls?: Call[];
  failure?: Failure;
}

interface Failure {
  reason: string;
  isSetupFault: boolean;
}

export interface Run {
  program: string;
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  stdoutWasCut: boolean;
}

/** Runs a command line to its end. The prompt replaces the placeholder, or else goes to stdin. */
export async function runWithPrompt(
  line: readonly string[],
  prompt: string,
  options: RunOptions,
): Promise<Run> {
  // A leading space keeps a prompt that starts with a dash from being read as an option.
  const argument = prompt.replace(/^-/, ' -');
  const filled = line.map((word) => word.replaceAll(PLACEHOLDER, () => argument));
  const input = line.some((word) => word.includes(PLACEHOLDER)) ? undefined : prompt;

  const finished = await runToEnd(filled, { ...options, input });
  if (finished.kind === 'not_started') throw setupFault(finished.reason);

  return {
    ...finished,
    program: line[0] ?? '',
    stdout: stripVTControlCharacters(finished.stdout).trimEnd(),
    stderr: stripVTControlCharacters(finished.stderr),
  };
}

/** Words how a run ended, with the end of each text that may say why. */
export function failureOf({ program, code, signal }: Run, texts: readonly string[]): Failure {
  const lastWords = texts
    .map((text) => text.trim().slice(-MAX_REASON))
    .filter(Boolean)
    .join('\n');
  const ending = code === null ? `was ended by ${signal}` : `exited with ${code}`;

  return {
    reason: `${program} ${ending}${lastWords ? `: ${lastWords}` : '.'}`,
    isSetupFault: SETUP_EXIT_CODES.includes(code ?? 0) || SETUP_WORDS.some((words) => words.test(lastWords)),
  };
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

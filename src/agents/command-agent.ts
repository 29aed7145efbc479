import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { AgentFailure, type Review, type ReviewRequest } from '../council/agent.js';
import { replySchemas } from '../council/replies.js';
import { runToEnd, type StartOptions } from '../project/process-group.js';
import { setupFault } from './faults.js';
import { type ClosableAgent, Lifetime } from './lifetime.js';
import { executePrompt, reviewPrompt } from './prompts.js';
import { readReply } from './read-reply.js';
import type { CommandAgentSettings } from './settings.js';

const PLACEHOLDER = '{prompt}';
const TIMEOUTS_MS = { execute: 30 * 60_000, review: 10 * 60_000 };
const MAX_REASON = 500;

/** The shell's codes for a program that cannot be run or found, and sysexits' EX_TEMPFAIL to EX_CONFIG. */
const SETUP_EXIT_CODES = [126, 127, 75, 77, 78];
const SETUP_WORDS = [
  /\b(not (logged|signed) in|logged out|unauthori[sz]ed|authentication (failed|required|error))\b/i,
  /\b(please|must|need to) (run \S*\s?)?(log ?in|sign in|authenticate)\b/i,
  /\b(invalid|missing|no|expired) (\w+ )?(api[ _-]?key|credentials)\b|api[ _-]?key.{0,30}\b(not set|missing)/i,
  /\bpermission denied\b/i,
  /\b(rate[ _-]?limit|usage limit|too many requests|quota exceeded|credit balance)/i,
];

const verdictSchema = replySchemas.review.omit({ spent: true });

/** An agent that runs a program for each attempt. What the program prints is the result. */
export function commandAgent(
  { command, ...member }: CommandAgentSettings,
  { root }: { root: string },
): ClosableAgent {
  const { run, review, cwd: folder } = Array.isArray(command) ? { run: command } : command;
  const cwd = resolve(root, folder ?? '.');
  const [program = ''] = run;
  const reviewLine = review === true ? run : review;
  const lifetime = new Lifetime();

  const forfeit = () => {
    throw setupFault(`${program} was not found. Install it, or give its path.`);
  };

  return {
    ...member,
    skills: member.skills ?? [],
    timeoutsMs: { ...TIMEOUTS_MS, ...member.timeoutsMs },

    /** A program does not bid. A missing one forfeits here, where that does not cost the task a round. */
    get bid() {
      return isInstalled(program, cwd) ? undefined : forfeit;
    },

    async execute(request) {
      const env = { ...process.env, FORMICARY_IDEMPOTENCY_KEY: request.idempotencyKey };
      const output = await lifetime.run(request.signal, (signal) =>
        ask(run, executePrompt(request), { cwd, env, signal }),
      );
      return { output, costUsd: member.costUsd };
    },

    review: reviewLine
      ? (request) =>
          lifetime.run(request.signal, (signal) => askForReview(reviewLine, { ...request, signal }, cwd))
      : undefined,

    close: () => lifetime.end(),
  };
}

async function askForReview(line: string[], request: ReviewRequest, cwd: string): Promise<Review> {
  const printed = await ask(line, reviewPrompt(request), { cwd, signal: request.signal });
  const verdict = readReply(printed, verdictSchema);
  if (verdict) return verdict;

  throw new AgentFailure(`${line[0]} printed no verdict: ${printed.slice(-MAX_REASON)}`);
}

async function ask(line: string[], prompt: string, options: StartOptions): Promise<string> {
  // A leading space keeps a prompt that starts with a dash from being read as an option.
  const argument = prompt.replace(/^-/, ' -');
  const filled = line.map((word) => word.replaceAll(PLACEHOLDER, () => argument));
  const input = line.some((word) => word.includes(PLACEHOLDER)) ? undefined : prompt;

  const finished = await runToEnd(filled, { ...options, input });
  if (finished.kind === 'not_started') throw setupFault(finished.reason);

  const { code, signal, stdoutWasCut } = finished;
  const stdout = stripVTControlCharacters(finished.stdout).trimEnd();
  if (code === 0 && stdoutWasCut) throw new AgentFailure(`${line[0]} printed more than 1 MB.`);
  if (code === 0) return stdout;

  // Some programs echo their prompt, whose words say nothing of the set-up.
  const lastWords = [stripVTControlCharacters(finished.stderr), stdout]
    .map((text) => text.replaceAll(prompt, '').trim().slice(-MAX_REASON))
    .filter(Boolean)
    .join('\n');
  const ending = code === null ? `was ended by ${signal}` : `exited with ${code}`;
  const isSetup = SETUP_EXIT_CODES.includes(code ?? 0) || SETUP_WORDS.some((words) => words.test(lastWords));

  throw new AgentFailure(`${line[0]} ${ending}${lastWords ? `: ${lastWords}` : '.'}`, {
    setupFault: isSetup,
  });
}

function isInstalled(program: string, cwd: string): boolean {
  const folders = /[/\\]/.test(program) ? [''] : (process.env.PATH ?? '').split(delimiter);
  return folders.some((folder) =>
    [program, `${program}.exe`].some((name) => existsSync(resolve(cwd, folder, name))),
  );
}

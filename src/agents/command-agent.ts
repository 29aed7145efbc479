import { resolve } from 'node:path';
import { AgentFailure, type BidRequest } from '../council/agent.js';
import { replySchemas } from '../council/replies.js';
import type { StartOptions } from '../system/process-group.js';
import { setupFault } from './faults.js';
import { type ConnectOptions, launchOptions } from './launch.js';
import { type ClosableAgent, Lifetime } from './lifetime.js';
import { askHost } from './presets/ask-host.js';
import { type Answer, failureOf, isInstalled, MAX_REASON, notInstalled, runWithPrompt } from './program.js';
import { executePrompt, reviewPrompt } from './prompts.js';
import { readReply } from './read-reply.js';
import { type CommandAgentSettings, commandSettingsOf } from './settings.js';

const TIMEOUTS_MS = { execute: 30 * 60_000, review: 10 * 60_000 };

const verdictSchema = replySchemas.review.omit({ spent: true });

/** An agent that runs a program for each attempt. What the program prints is the result. */
export function commandAgent(
  { command, ...member }: CommandAgentSettings,
  options: ConnectOptions,
): ClosableAgent {
  const { run, review, cwd: folder, preset, usdPerMillionTokens: prices } = commandSettingsOf(command);
  const cwd = resolve(options.root, folder ?? '.');
  const [program = ''] = run;
  const reviewLine = review === true ? run : review;
  const lifetime = new Lifetime();

  const forfeit = () => {
    throw setupFault(notInstalled(program));
  };

  async function ask(line: string[], prompt: string, request: BidRequest & { idempotencyKey?: string }) {
    const { task, idempotencyKey } = request;
    const start = launchOptions({ ...member, command }, options, { cwd, idempotencyKey });
    const terms = { prices, budgetUsd: task.budget?.usd, mayEdit: idempotencyKey !== undefined };

    const { text, calls, tokens, costUsd, failure } = await lifetime.run(request.signal, (signal) =>
      preset
        ? askHost(line, prompt, { ...start, signal, preset, ...terms })
        : askProgram(line, prompt, { ...start, signal }),
    );

    const cost = costUsd ?? member.costUsd;
    const spent = cost === undefined && tokens === undefined ? undefined : { tokens, costUsd: cost };
    if (failure)
      throw new AgentFailure(failure.reason, { ...spent, calls, setupFault: failure.isSetupFault });
    return { text, calls, spent };
  }

  return {
    ...member,
    skills: member.skills ?? [],
    timeoutsMs: { ...TIMEOUTS_MS, ...member.timeoutsMs },

    /** A program does not bid. A missing one forfeits here, where that does not cost the task a round. */
    get bid() {
      return isInstalled(program, cwd) ? undefined : forfeit;
    },

    async execute(request) {
      const { text, calls, spent } = await ask(run, executePrompt(request), request);
      return { output: text, calls, ...spent };
    },

    review: reviewLine
      ? async (request) => {
          const { text, spent } = await ask(reviewLine, reviewPrompt(request), request);
          const verdict = readReply(text, verdictSchema);
          if (verdict) return { ...verdict, spent };

          throw new AgentFailure(`${reviewLine[0]} printed no verdict: ${text.slice(-MAX_REASON)}`, spent);
        }
      : undefined,

    close: () => lifetime.end(),
  };
}

async function askProgram(line: string[], prompt: string, options: StartOptions): Promise<Answer> {
  const run = await runWithPrompt(line, prompt, options);
  if (run.code === 0 && run.stdoutWasCut) {
    return { text: '', failure: { reason: `${run.program} printed more than 1 MB.`, isSetupFault: false } };
  }
  if (run.code === 0) return { text: run.stdout };

  // Some programs echo their prompt, whose words say nothing of the set-up.
  const ownWords = [run.stderr, run.stdout].map((text) => text.replaceAll(prompt, ''));
  return { text: '', failure: failureOf(run, ownWords) };
}

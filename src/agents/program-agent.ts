import { resolve } from 'node:path';
import { AgentFailure, type BidRequest, type ExecuteRequest } from '../council/agent.js';
import { replySchemas } from '../council/replies.js';
import { callsOf } from '../hosts/capabilities.js';
import { askProgram } from './ask-program.js';
import { failed, requireRoom, setupFault } from './faults.js';
import { type ConnectOptions, launchOptions } from './launch.js';
import { type ClosableAgent, Lifetime } from './lifetime.js';
import { type Answer, isInstalled, MAX_REASON, notInstalled, type Turn } from './program.js';
import { executePrompt, reviewPrompt } from './prompts.js';
import { readReply } from './read-reply.js';
import { type AgentSettings, programOf } from './settings.js';

const TIMEOUTS_MS = { execute: 30 * 60_000, review: 10 * 60_000 };

const verdictSchema = replySchemas.review.omit({ spent: true });

/** The cheapest first response seen of each agent, however often it is connected. No meter can stop that one in time. */
const leastUsd = new WeakMap<AgentSettings, number>();

/** An agent that starts a program for each attempt and each review: a plain one, a preset, or one that speaks ACP. */
export function programAgent(settings: AgentSettings, options: ConnectOptions): ClosableAgent {
  const { id, skills = [], costUsd: fixedUsd, timeoutsMs, acp } = settings;
  const {
    run,
    review,
    cwd: folder,
    preset,
    usdPerMillionTokens,
    silenceMs,
  } = programOf(settings) ?? { run: [] };
  const cwd = resolve(options.root, folder ?? '.');
  const reviewLine = review === true ? run : review;
  const lifetime = new Lifetime();

  const forfeit = () => {
    throw setupFault(notInstalled(run[0] ?? ''));
  };

  /** The table of prices and the protocol's SDK are loaded only for an agent that needs them. */
  async function put(turn: Turn): Promise<Answer> {
    if (acp) return (await import('./acp/ask-acp.js')).askAcp(turn);
    if (preset) return (await import('./presets/ask-host.js')).askHost(preset, turn);
    return askProgram(turn);
  }

  /** `costUsd` is that of an attempt. A review that is metered may cost far less, but not less than one response. */
  function requireMoney(program: string, role: Turn['role'], request: BidRequest): void {
    const isMetered = Boolean(acp || preset);

    if (fixedUsd !== undefined && (role === 'leader' || !isMetered)) requireRoom(program, fixedUsd, request);
    if (isMetered) requireRoom(program, leastUsd.get(settings), request);
  }

  async function ask(
    { role, line, prompt }: Pick<Turn, 'role' | 'line' | 'prompt'>,
    request: BidRequest & Partial<ExecuteRequest>,
  ) {
    const { limitUsd, onEvent, idempotencyKey } = request;
    const [program = ''] = line;
    requireMoney(program, role, request);

    const answer = await lifetime.run(request.signal, (signal) =>
      put({
        ...{ role, program, line, prompt, cwd, signal, limitUsd, onEvent, fixedUsd, silenceMs },
        start: launchOptions(settings, options, { cwd, idempotencyKey }),
        conversation: request.conversation,
        stated: usdPerMillionTokens,
      }),
    );
    const { text, uses, conversation, tokens, costUsd = fixedUsd, firstUsd, failure } = answer;
    if (firstUsd) leastUsd.set(settings, Math.min(firstUsd, leastUsd.get(settings) ?? firstUsd));

    if (uses && idempotencyKey) await options.onAttempt?.({ idempotencyKey, root: options.root, cwd, uses });

    // A call gets the id that the host's hooks would give it.
    const calls = uses?.flatMap(callsOf).map(({ capability, ok }) => ({ capability, ok }));
    const spent = costUsd === undefined && tokens === undefined ? undefined : { tokens, costUsd };
    if (failure) throw failed(failure, request, { ...spent, calls });
    return { text, calls, conversation, spent };
  }

  return {
    id,
    skills,
    costUsd: fixedUsd,
    timeoutsMs: { ...TIMEOUTS_MS, ...timeoutsMs },

    /** A program does not bid. A missing one forfeits here, where that does not cost the task a round. */
    get bid() {
      return isInstalled(run[0] ?? '', cwd) ? undefined : forfeit;
    },

    async execute(request) {
      const { text, spent, ...rest } = await ask(
        { role: 'leader', line: run, prompt: executePrompt(request) },
        request,
      );
      return { output: text, ...rest, ...spent };
    },

    review: reviewLine
      ? async (request) => {
          const { text, spent } = await ask(
            { role: 'reviewer', line: reviewLine, prompt: reviewPrompt(request) },
            request,
          );
          const verdict = readReply(text, verdictSchema);
          if (verdict) return { ...verdict, spent };

          throw new AgentFailure(`${reviewLine[0]} printed no verdict: ${text.slice(-MAX_REASON)}`, spent);
        }
      : undefined,

    close: () => lifetime.end(),
  };
}

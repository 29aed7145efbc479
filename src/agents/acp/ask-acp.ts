import { hash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import {
  type ClientContext,
  client,
  type InitializeResponse,
  type NewSessionResponse,
  RequestError,
  type StopReason,
} from '@agentclientprotocol/sdk';
import type { StartOptions } from '../../system/process-group.js';
import type { Failure } from '../faults.js';
import type { UsageLog } from '../meter/session-files.js';
import { Monitor } from '../monitor.js';
import { DROPPED_IN_A_LOOP, geminiUsageLog } from '../presets/gemini.js';
import { type Answer, type Turn, wasAborted } from '../program.js';
import { withProgram } from './connection.js';
import { answerWith, mayUse } from './permissions.js';
import { acpProgramIn } from './programs.js';
import { Spending } from './spending.js';
import { Updates } from './updates.js';

const GEMINI = 'gemini-cli';

const UNFINISHED: Record<Exclude<StopReason, 'end_turn'>, string> = {
  max_tokens: 'ran out of tokens',
  max_turn_requests: 'reached its own limit of steps',
  refusal: 'refused to go on',
  cancelled: 'cancelled its turn',
};

interface OpenSession extends NewSessionResponse {
  /** What it had cost before this turn. */
  usd: number;
}

/** Starts a program that speaks the Agent Client Protocol, and puts one prompt to it. */
export async function askAcp(given: Turn): Promise<Answer> {
  // Programs name files by their real paths.
  const turn = { ...given, cwd: realpathSync(given.cwd) };
  const { line, program, role, prompt, start, cwd } = turn;
  const monitor = new Monitor(turn);
  // There is none until the prompt is sent, so that the history of a loaded session is passed over.
  let current: { sessionId: string; updates: Updates; spending: Spending } | undefined;

  const app = client({ name: 'formicary' })
    .onNotification('session/update', ({ params }) => {
      if (params.sessionId === current?.sessionId) current.updates.read(params.update);
    })
    .onRequest('session/request_permission', ({ params }) => {
      const call = current?.updates.merged(params.toolCall) ?? params.toolCall;
      const isAllowed = mayUse(call, turn);
      if (!monitor.mayGoOn()) return { outcome: { outcome: 'cancelled' } };

      current?.updates[isAllowed ? 'allows' : 'refuses'](call);
      return answerWith(params.options, isAllowed);
    });

  const env = { ...start.env, ...(role === 'reviewer' && acpProgramIn(line)?.reviewEnv) };
  let isFinished = false;

  const cause = await withProgram(
    line,
    { ...start, env, app, signal: monitor.signal },
    async (agent, greeting) => {
      const { sessionId, usd, ...session } = await openSession(agent, greeting, turn);
      const log = await usageLogOf(greeting, sessionId, cwd);
      const spending = new Spending(monitor, { model: modelOf(session), usd, log });

      current = { sessionId, spending, updates: new Updates(monitor, spending) };
      spending.reads(prompt);
      const response = await agent.request('session/prompt', {
        sessionId,
        prompt: [{ type: 'text', text: prompt }],
      });
      // The SDK may still be handing on the updates that came just before the response.
      await new Promise(setImmediate);
      spending.ends(response);
      if (response.stopReason === 'max_turn_requests' && greeting.agentInfo?.name === GEMINI)
        monitor.meter.recordUncounted(DROPPED_IN_A_LOOP);

      isFinished = response.stopReason === 'end_turn';
      if (response.stopReason === 'end_turn') return undefined;
      return {
        reason: `${program} ${UNFINISHED[response.stopReason] ?? `stopped with "${response.stopReason}"`}.`,
      };
    },
  ).finally(() => {
    current?.spending.estimate();
    monitor.close();
  });

  const stopped = monitor.failure ?? (turn.signal.aborted ? wasAborted(turn) : undefined);
  const failure = isFinished ? unaskedEdit(turn, current?.updates) : (stopped ?? cause);
  if (failure?.fault && !current?.updates.answer && !current?.updates.uses.length)
    current?.spending.dropEstimate();

  const { costUsd = 0, tokens } = monitor.meter.spent;

  return {
    text: current?.updates.answer.trim() ?? '',
    uses: current?.updates.uses,
    conversation: current && [current.sessionId, markOf(cwd), current.spending.conversationUsd].join(' '),
    costUsd,
    tokens,
    firstUsd: monitor.meter.firstUsd,
    failure,
  };
}

/** Why the program could not take a prompt, as far as opening a session shows. */
export async function whyAcpIsNotReady(
  line: readonly string[],
  start: StartOptions & { cwd: string; signal: AbortSignal },
): Promise<string | undefined> {
  const failure = await withProgram(line, { ...start, app: client({ name: 'formicary' }) }, async (agent) => {
    await agent.request('session/new', { cwd: start.cwd, mcpServers: [] });
    return undefined;
  });

  start.signal.throwIfAborted();
  return failure?.reason;
}

/** A session is resumed only in the folder where it began: elsewhere, OpenCode goes on editing the old one. */
async function openSession(
  agent: ClientContext,
  { agentCapabilities: can }: InitializeResponse,
  { conversation = '', cwd, onEvent }: Turn,
): Promise<OpenSession> {
  const [, sessionId, mark, usd] = /^(.+) (\w+) (\S+)$/.exec(conversation) ?? [];
  const method = can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession && 'session/load';

  if (sessionId && method && mark === markOf(cwd)) {
    try {
      const session = await agent.request<object>(method, { sessionId, cwd, mcpServers: [] });
      await new Promise(setImmediate);
      return { ...session, sessionId, usd: Number(usd) || 0 };
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      onEvent?.({ kind: 'text', text: 'The earlier conversation could not be resumed. Starting a new one.' });
    }
  }
  return { ...(await agent.request('session/new', { cwd, mcpServers: [] })), usd: 0 };
}

function markOf(folder: string): string {
  return hash('sha256', folder).slice(0, 12);
}

function modelOf(session: Pick<NewSessionResponse, 'configOptions'>): string | undefined {
  const chosen = session.configOptions?.find(({ category }) => category === 'model')?.currentValue;
  // The second is where programs put it before the protocol had options.
  const model: unknown = chosen ?? Object(session).models?.currentModelId;
  return typeof model === 'string' ? model : undefined;
}

async function usageLogOf(
  { agentInfo }: InitializeResponse,
  session: string,
  cwd: string,
): Promise<UsageLog | undefined> {
  if (agentInfo?.name === GEMINI) return geminiUsageLog(session, cwd, Date.now());
  if (agentInfo?.name === 'OpenCode')
    return (await import('./opencode-log.js')).openCodeUsageLog(session, Date.now());
  return undefined;
}

/** The protocol lets a program decide for itself when to ask. */
function unaskedEdit({ role, program }: Turn, updates: Updates | undefined): Failure | undefined {
  if (role === 'leader' || !updates?.hasWritten) return undefined;

  const reason = `${program} changed a file during a review without asking, so its verdict does not count. Set it to ask first.`;
  return { reason, setupFault: true };
}

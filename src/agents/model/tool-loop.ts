import { messageOf } from '../../base/errors.js';
import { because } from '../../base/phrases.js';
import type { BidRequest, Call, Spent } from '../../council/agent.js';
import { toolEvent } from '../events.js';
import { type Failure, failed, limitReached, providerFailure, secretIn } from '../faults.js';
import { Lines } from '../lines.js';
import { Meter } from '../meter/meter.js';
import { keyEnvOf } from '../settings.js';
import { Allowance } from './allowance.js';
import type { Conversation, ModelReply, ToolCall, ToolResult } from './conversation.js';
import { converse } from './converse.js';
import { type Endpoint, EndpointError } from './endpoint.js';
import type { UsableTool } from './mcp-server.js';

const DEFAULT_MAX_STEPS = 20;
const MAX_QUOTED = 200;
const TOO_SMALL = 'has too small a context for this prompt';

export interface Job extends Pick<BidRequest, 'signal' | 'limitUsd' | 'onEvent'> {
  system: string;
  prompt: string;
  tools: UsableTool[];
  fixedUsd?: number | undefined;
}

export interface Done {
  text: string;
  spent: Spent;
  calls: Call[];
}

/** Lets the model call tools until it answers. A failure carries what was spent and called before it. */
export async function runToolLoop(endpoint: Endpoint, job: Job): Promise<Done> {
  const { model } = endpoint;
  const { maxSteps = DEFAULT_MAX_STEPS, usdPerMillionTokens: stated, url } = model;
  const keyEnv = keyEnvOf(model);
  const key = keyEnv && secretIn(keyEnv);
  endpoint.key = key;

  const next = converse({ ...job, endpoint });
  const meter = new Meter({ ...job, stated, url });
  const allowance = new Allowance(endpoint, meter, { hasTools: job.tools.length > 0 });
  const calls: Call[] = [];
  const fail = ({ reason, ...cause }: Failure) => {
    const safe = key ? reason.replaceAll(key, `$${keyEnv}`) : reason;
    return failed({ setupFault: false, ...cause, reason: safe }, job, { costUsd: 0, ...meter.spent, calls });
  };

  allowance.add(job.system);
  allowance.add(job.prompt);
  allowance.add(JSON.stringify(job.tools), { isVerbatim: false });

  for (let steps = 1, results: ToolResult[] = []; ; steps++) {
    const reply = await callModel(next, results, { endpoint, allowance, job });
    if ('reason' in reply) throw fail(reply);
    if (reply.calls.length === 0) return { text: reply.text, spent: meter.spent, calls };
    if (steps === maxSteps)
      throw fail({ reason: `${model.name} had not finished after ${maxSteps} steps. Raise maxSteps.` });

    results = [];
    for (const call of reply.calls) {
      const tool = job.tools.find(({ id }) => id === call.name);
      job.onEvent?.(toolEvent(call.name, call.args));
      const result = await use(tool, call, job.signal);

      results.push({ id: call.id, ...result });
      allowance.add(result.text);
      if (tool) calls.push({ capability: tool.id, ok: result.ok, args: call.args });
    }
  }
}

/** One call, within what the money left allows. Only a whole reply is returned as one. */
async function callModel(
  next: Conversation,
  results: ToolResult[],
  { endpoint, allowance, job }: { endpoint: Endpoint; allowance: Allowance; job: Job },
): Promise<ModelReply | Failure> {
  const { name, maxTokens: wanted } = endpoint.model;
  const allowed = allowance.outputTokens;
  const atLimit = limitReached(name, job.limitUsd ?? 0);
  if (allowed === 0) return atLimit;

  const lines = new Lines((text) => job.onEvent?.({ kind: 'text', text }));
  const written = { said: 0, other: 0 };
  const bytesWritten = () => written.said + written.other;

  try {
    const reply = await next({
      results,
      maxTokens: Number.isFinite(allowed) ? allowed : wanted,
      onWritten(piece, kind) {
        written[kind] += Buffer.byteLength(piece);
        if (kind === 'said') lines.add(piece);
      },
    });
    if (written.said === 0) lines.add(reply.text);
    lines.flush();
    allowance.charge(reply.usage, bytesWritten() || Buffer.byteLength(reply.text));

    if (reply.stop === 'output_limit' && allowed < (wanted ?? endpoint.outputCeiling)) return atLimit;
    if (reply.usage && allowance.wasCut(reply.usage)) {
      return {
        reason: `${name} ${TOO_SMALL}: its server read only a part. Raise its context length.`,
        setupFault: true,
      };
    }
    return whyUnfinished(name, reply) ?? reply;
  } catch (error) {
    // A call that breaks off is billed as far as it got.
    if (bytesWritten() > 0 || (job.signal.aborted && !Object(error).status))
      allowance.charge(undefined, bytesWritten());
    return job.signal.aborted ? { reason: `${name} was stopped.` } : failureOfEndpoint(name, error);
  } finally {
    lines.flush();
  }
}

function whyUnfinished(name: string, { stop, text }: ModelReply): Failure | undefined {
  switch (stop) {
    case 'finished':
      return undefined;
    case 'output_limit':
      return { reason: `${name} ran out of output tokens. Raise maxTokens.` };
    case 'context_limit':
      return { reason: `${name} ${TOO_SMALL} and its answer.`, setupFault: true };
    case 'refusal':
      return { reason: because(`${name} refused, or its provider stopped it`, text.slice(-MAX_QUOTED)) };
    default:
      return {
        reason: `${name} stopped with "${stop.other}", so its answer may not be whole.`,
        setupFault: true,
      };
  }
}

/** The model did no work that could be judged, so none of these is held against it. */
function failureOfEndpoint(name: string, error: unknown): Failure {
  if (!(error instanceof EndpointError)) throw error;

  const { message, fault, status } = error;
  if (fault) return providerFailure(`${name} failed: ${message}`, fault);

  const isTooLong = status === 413 || /context[ _](length|window|size)|prompt is too long/i.test(message);
  return { reason: `${name} ${isTooLong ? TOO_SMALL : 'failed'}: ${message}`, setupFault: true };
}

/** A call that fails is told to the model, which may then try another way. */
async function use(tool: UsableTool | undefined, { name, args }: ToolCall, signal: AbortSignal) {
  if (!tool) return { ok: false, text: `There is no tool named ${name}.` };
  if (!args) return { ok: false, text: 'The arguments are not a JSON object.' };

  return tool.call(args, signal).catch((error: unknown) => ({ ok: false, text: messageOf(error) }));
}

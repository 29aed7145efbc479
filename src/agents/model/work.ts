import { messageOf } from '../../base/errors.js';
import { AgentFailure, type Call, type Spent } from '../../council/agent.js';
import { rootCauseOf, secretIn } from '../faults.js';
import type { ModelSettings } from '../settings.js';
import type { ModelReply, Opening, ToolCall, ToolResult } from './conversation.js';
import type { UsableTool } from './mcp-server.js';

const DEFAULT_MAX_STEPS = 20;
/** The endpoint took the request itself amiss, such as one that outgrew the context window. */
const ITS_OWN_FAULT = [400, 413, 422];

const APIS = {
  openai: { keyEnv: 'OPENAI_API_KEY', load: () => import('./openai.js') },
  anthropic: { keyEnv: 'ANTHROPIC_API_KEY', load: () => import('./anthropic.js') },
};

export interface Job {
  system: string;
  prompt: string;
  tools: UsableTool[];
  signal: AbortSignal;
}

export interface Done {
  text: string;
  spent: Spent;
  calls: Call[];
}

/** The provider's key goes to another address only where the settings say so. */
export function keyEnvOf({ api, url, keyEnv }: ModelSettings): string | undefined {
  return keyEnv ?? (url ? undefined : APIS[api].keyEnv);
}

/** Opens a conversation in the endpoint's own protocol. */
export async function converseWith(
  model: ModelSettings,
  key: string | undefined,
  job: Omit<Opening, 'model' | 'key'>,
) {
  return (await APIS[model.api].load()).converse({ ...job, model, key });
}

/** Lets the model call tools until it answers. A failure carries what was spent and called before it. */
export async function work(model: ModelSettings, job: Job): Promise<Done> {
  const keyEnv = keyEnvOf(model);
  const key = keyEnv && secretIn(keyEnv);
  const next = await converseWith(model, key, job);

  const { maxSteps = DEFAULT_MAX_STEPS } = model;
  const steps: ModelReply[] = [];
  const calls: Call[] = [];
  const fail = (cause: string, setupFault = false) => {
    const message = `${model.name} ${key ? cause.replaceAll(key, `$${keyEnv}`) : cause}`;
    return new AgentFailure(message, { ...spentOn(steps, model), calls, setupFault });
  };

  for (let results: ToolResult[] = []; ; ) {
    const step = await next(results).catch((error: { status?: number }) => {
      if (job.signal.aborted) throw fail('was stopped.');
      throw fail(`failed: ${rootCauseOf(error)}`, !ITS_OWN_FAULT.includes(error.status ?? 0));
    });
    steps.push(step);

    if (step.wasCut) throw fail('ran out of output tokens. Raise maxTokens.');
    if (step.calls.length === 0) return { text: step.text, spent: spentOn(steps, model), calls };
    if (steps.length === maxSteps) throw fail(`had not finished after ${maxSteps} steps. Raise maxSteps.`);

    results = [];
    for (const call of step.calls) {
      const tool = job.tools.find(({ id }) => id === call.name);
      const result = await use(tool, call, job.signal);

      results.push({ id: call.id, ...result });
      if (tool) calls.push({ capability: tool.id, ok: result.ok, args: call.args });
    }
  }
}

/** A call that fails is told to the model, which may then try another way. */
async function use(tool: UsableTool | undefined, { name, args }: ToolCall, signal: AbortSignal) {
  if (!tool) return { ok: false, text: `There is no tool named ${name}.` };
  if (!args) return { ok: false, text: 'The arguments are not a JSON object.' };

  return tool.call(args, signal).catch((error: unknown) => ({ ok: false, text: messageOf(error) }));
}

function spentOn(steps: readonly ModelReply[], { usdPerMillionTokens: price }: ModelSettings): Spent {
  let input = 0;
  let output = 0;

  for (const { usage } of steps) {
    if (!usage) return {};
    input += usage.input;
    output += usage.output;
  }
  return { tokens: input + output, costUsd: price && (input * price.input + output * price.output) / 1e6 };
}

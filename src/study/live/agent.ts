import { appendFileSync, existsSync } from 'node:fs';
import { z } from 'zod';
import { rootCauseOf, secretIn } from '../../agents/faults.js';
import { promptTokensOf } from '../../agents/meter/usage.js';
import type { Conversation, Opening, ToolResult } from '../../agents/model/conversation.js';
import { converse } from '../../agents/model/converse.js';
import { Endpoint as ModelEndpoint } from '../../agents/model/endpoint.js';
import { keyEnvOf, type ModelSettings } from '../../agents/settings.js';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { readJsonLines } from '../json-lines.js';
import type { Attempt } from '../workloads/schedule.js';
import { hashOf } from '../workloads/workload.js';
import { worldOf } from './world.js';

/** What a careful user would write, so that a hint is not credited with what any system prompt can do. */
const SYSTEM =
  'Do the task by calling tools, one at a time. Look up ids and addresses; never guess them. ' +
  'If a call fails, try another way.';
const MAX_OUTPUT_TOKENS = 1024;
/** Requests that a task may take beyond those of its reference run. */
const SPARE_STEPS = 2;

const usageSchema = z.object({ input: z.number(), cached: z.number(), output: z.number() });
const stepSchema = z.object({
  text: z.string(),
  calls: z.array(z.object({ id: z.string(), name: z.string(), args: z.looseObject({}).optional() })),
  usage: usageSchema,
});
const recordedSchema = z.object({ key: z.string(), steps: z.array(stepSchema) });

export type Usage = z.output<typeof usageSchema>;
type RecordedReply = z.output<typeof stepSchema>;
type Next = (results: ToolResult[]) => Promise<RecordedReply>;
type Job = Pick<Opening, 'system' | 'prompt' | 'tools'>;

export interface Endpoint {
  model: Pick<ModelSettings, 'api' | 'name' | 'url' | 'keyEnv'>;
  usdPerMillionTokens: Usage;
  /** The most that this run may spend. What is recorded costs nothing. */
  maxUsd: number;
  /** The file that keeps the model's responses. */
  recording: string;
}

export interface Episode {
  calls: { capability: string; ok: boolean; args: unknown; result: string }[];
  usage: Usage;
  isSuccess: boolean;
}

export function usdOf({ input, cached, output }: Usage, prices: Usage): number {
  return ((input - cached) * prices.input + cached * prices.cached + output * prices.output) / 1e6;
}

/** A model at work on one task at a time. A task that was put to it in the same way before is played back. */
export class Agent {
  readonly #endpoint: Endpoint;
  readonly #recorded: Map<string, RecordedReply[]>;
  #spentUsd = 0;

  constructor(endpoint: Endpoint) {
    const lines = existsSync(endpoint.recording) ? readJsonLines(endpoint.recording, recordedSchema) : [];
    this.#endpoint = endpoint;
    this.#recorded = new Map(lines.map(({ key, steps }) => [key, steps]));
  }

  async attempt(reference: Attempt, { prompt, tools }: Omit<Job, 'system'>): Promise<Episode> {
    const { model, recording } = this.#endpoint;
    const job = { system: SYSTEM, prompt, tools };
    const key = hashOf([model.api, model.name, job, reference.calls]);

    const recorded = this.#recorded.get(key);
    if (recorded) return (await work(reference, playBack(recorded, recording))).episode;

    // A file that cannot be written should fail before any money is spent.
    appendFileSync(recording, '');
    const { episode, steps } = await work(reference, this.#converse(job));

    appendFileSync(recording, `${JSON.stringify({ key, steps })}\n`);
    this.#recorded.set(key, steps);
    return episode;
  }

  #converse(job: Job): Next {
    const model = { ...this.#endpoint.model, maxTokens: MAX_OUTPUT_TOKENS };
    const key = keyOf(model);
    const next = converse({
      ...job,
      endpoint: new ModelEndpoint(model, key),
      signal: new AbortController().signal,
    });
    const sent: unknown[] = [job];

    return async (results) => {
      sent.push(results);
      this.#requireFunds(sent);

      const step = await ask(next, results, { name: model.name, key });
      sent.push(step);
      this.#spentUsd += usdOf(step.usage, this.#endpoint.usdPerMillionTokens);
      return step;
    };
  }

  /** Assumes the worst of the next request: a token for each byte, nothing cached, and the longest answer. */
  #requireFunds(sent: unknown): void {
    const { usdPerMillionTokens, maxUsd, recording } = this.#endpoint;
    const worst = { input: Buffer.byteLength(JSON.stringify(sent)), cached: 0, output: MAX_OUTPUT_TOKENS };
    if (this.#spentUsd + usdOf(worst, usdPerMillionTokens) <= maxUsd) return;

    throw new FormicaryError(
      'spending_cap',
      `$${this.#spentUsd.toFixed(4)} is spent, and the next request could pass the cap of $${maxUsd}.`,
      `Finished tasks are in ${recording}: run again to go on from there, or lower --tasks.`,
    );
  }
}

function keyOf(model: ModelSettings): string | undefined {
  const variable = keyEnvOf(model);
  try {
    return variable && secretIn(variable);
  } catch (error) {
    throw new FormicaryError('key_missing', messageOf(error), "Set it to the endpoint's key.");
  }
}

async function ask(
  next: Conversation,
  results: ToolResult[],
  model: { name: string; key?: string },
): Promise<RecordedReply> {
  const { text, calls, usage } = await next({ results, maxTokens: MAX_OUTPUT_TOKENS }).catch(
    (error: unknown) => {
      const cause = model.key ? rootCauseOf(error).replaceAll(model.key, '…') : rootCauseOf(error);
      throw new FormicaryError(
        'model_failed',
        `${model.name} failed: ${cause}.`,
        'Run again to go on from here.',
      );
    },
  );
  if (usage)
    return {
      text,
      calls,
      usage: { input: promptTokensOf(usage), cached: usage.cacheRead, output: usage.output },
    };

  throw new FormicaryError(
    'model_failed',
    `${model.name} reports no token counts.`,
    'Use an endpoint that does.',
  );
}

function playBack(steps: readonly RecordedReply[], file: string): Next {
  const left = [...steps];

  return async () => {
    const step = left.shift();
    if (step) return step;
    throw new FormicaryError(
      'invalid_input',
      `A conversation in ${file} is cut short.`,
      'Record to a new file.',
    );
  };
}

/** Ends when the goal is met, when the model calls nothing, or when its steps run out. */
async function work(reference: Attempt, next: Next): Promise<{ episode: Episode; steps: RecordedReply[] }> {
  const world = worldOf(reference);
  const maxSteps = reference.calls.filter(({ optional }) => !optional).length + SPARE_STEPS;
  const steps: RecordedReply[] = [];
  const calls: Episode['calls'] = [];
  const usage = { input: 0, cached: 0, output: 0 };
  let results: ToolResult[] = [];

  do {
    const step = await next(results);
    steps.push(step);
    for (const kind of ['input', 'cached', 'output'] as const) usage[kind] += step.usage[kind];

    results = step.calls.map((call) => {
      const { ok, text } = world.call(call);
      calls.push({ capability: call.name, ok, args: call.args, result: text });
      return { id: call.id, ok, text };
    });
  } while (results.length > 0 && !world.isDone() && steps.length < maxSteps);

  return { steps, episode: { calls, usage, isSuccess: world.isDone() } };
}

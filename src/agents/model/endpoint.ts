import { setTimeout as sleep } from 'node:timers/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { z } from 'zod';
import { jsonIn } from '../../base/json.js';
import type { ProviderFault } from '../../council/agent.js';
import { rootCauseOf } from '../faults.js';
import { faultIn } from '../provider-faults.js';
import type { ModelSettings } from '../settings.js';

const OPENAI = { url: 'https://api.openai.com/v1', urlEnv: 'OPENAI_BASE_URL' };
const PROVIDERS = {
  openai: OPENAI,
  'openai-responses': OPENAI,
  anthropic: { url: 'https://api.anthropic.com', urlEnv: 'ANTHROPIC_BASE_URL' },
};

const RETRY_AFTER_MS = [500, 1000];
/** A longer wait is the council's, which can give the task to another agent. */
const MAX_WAIT_MS = 20_000;
const MAX_MESSAGE = 500;

const errorSchema = z.union([
  z.string().transform((message) => ({ message, type: undefined, code: undefined })),
  z.object({
    message: z.string(),
    type: z.string().nullish(),
    code: z.union([z.string(), z.number()]).nullish(),
  }),
]);

/** The endpoint gave no reply, or only part of one. */
export class EndpointError extends Error {
  readonly status: number | undefined;
  /** Left out where it took the request itself amiss. */
  readonly fault: ProviderFault | undefined;

  constructor(
    message: string,
    { status, fault }: { status?: number; fault?: ProviderFault | undefined } = {},
  ) {
    super(message);
    this.status = status;
    this.fault = fault;
  }
}

/** A model's address, and what has been learned of the requests that it takes. */
export class Endpoint {
  readonly model: ModelSettings;
  readonly url: string;
  /** Set before each conversation. Left out for an endpoint that needs none. */
  key: string | undefined;
  /** Servers that follow OpenAI's API differ in details, and tell which only by refusing a request. */
  readonly needs = new Set<
    'max_completion_tokens' | 'no_stream_options' | 'responses' | 'no_reasoning' | 'no_encrypted_reasoning'
  >();
  /** The most output tokens to ask for, lowered where it refuses as many. */
  outputCeiling = 32_000;
  /** Tokens that it has been seen to add to a prompt. */
  addedTokens = 0;

  constructor(model: ModelSettings, key?: string) {
    const provider = PROVIDERS[model.api];
    this.model = model;
    this.key = key;
    this.url = (model.url ?? (process.env[provider.urlEnv] || provider.url)).replace(/\/+$/, '');
  }

  /** The JSON of each event of its reply. A server that does not stream gives one. */
  async *post(
    path: string,
    body: object,
    headers: Record<string, string>,
    signal: AbortSignal,
  ): AsyncGenerator<unknown> {
    const response = await this.#send(`${this.url}${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ model: this.model.name, stream: true, ...body }),
      // A redirect would take some keys along to another address.
      redirect: 'manual',
      signal,
    });

    try {
      for await (const data of eventsIn(response)) {
        const event = jsonIn(data);
        const { error } = Object(event);
        if (error) throw brokenOff(error);
        if (event !== undefined) yield event;
      }
    } catch (error) {
      throw error instanceof EndpointError ? error : brokenOff(rootCauseOf(error));
    }
  }

  async #send(url: string, request: RequestInit & { signal: AbortSignal }): Promise<Response> {
    for (let tries = 0; ; tries++) {
      const sentAt = performance.now();
      const response = await fetch(url, request).catch((error: unknown) => brokenOff(rootCauseOf(error)));
      if (response instanceof Response && response.ok) return response;

      const error = response instanceof Response ? await refusalIn(response) : response;
      const { kind, resetsAt } = error.fault ?? {};
      // A request that failed after so long may have been worked on, and billed.
      const usualMs = performance.now() - sentAt < MAX_WAIT_MS ? RETRY_AFTER_MS[tries] : undefined;
      const waitMs = resetsAt ? resetsAt - Date.now() : (usualMs ?? 0);
      if (!usualMs || waitMs > MAX_WAIT_MS || (kind !== 'rate_limit' && kind !== 'unavailable')) throw error;

      await sleep(Math.max(0, waitMs), undefined, { signal: request.signal });
    }
  }
}

/** For an error that comes without a status of its own: from the network, or in the middle of a reply. */
export function brokenOff(error: unknown): EndpointError {
  const { message, kinds, code } = partsOf(error, JSON.stringify(error));
  const isOurRequest = /invalid_(request|prompt)|context_length/.test(kinds);
  const fault = faultIn(`${kinds} ${message}`, Number(code));

  return new EndpointError(message, { fault: fault ?? (isOurRequest ? undefined : { kind: 'unavailable' }) });
}

async function* eventsIn(response: Response): AsyncGenerator<string> {
  if (!response.body || response.headers.get('content-type')?.includes('application/json')) {
    yield await response.text();
    return;
  }

  const events = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) yield data;
}

async function refusalIn(response: Response): Promise<EndpointError> {
  const { status, statusText, headers } = response;
  const text = await response.text().catch(() => '');
  const body = jsonIn(text);
  const { message, kinds } = partsOf(Object(body).error ?? body, text || statusText);

  const fault = faultIn(`${kinds} ${message}`, status);
  const resetsAt = resetIn(headers);
  return new EndpointError(`${status} ${message}`, {
    status,
    fault: fault && resetsAt ? { ...fault, resetsAt } : fault,
  });
}

function partsOf(error: unknown, fallback: string) {
  const { message = fallback, type, code } = errorSchema.safeParse(error).data ?? {};
  return {
    message: message.length > MAX_MESSAGE ? `${message.slice(0, MAX_MESSAGE).replace(/\S*$/, '')}…` : message,
    kinds: `${type} ${code}`,
    code,
  };
}

function resetIn(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? '';
  const ms = Number(headers.get('retry-after-ms')) || Number(after) * 1000;
  return (ms ? Date.now() + Math.ceil(ms) : after !== '0' && Date.parse(after)) || undefined;
}

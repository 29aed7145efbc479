import type { Meter } from '../meter/meter.js';
import { BYTES_PER_TOKEN, NO_USAGE, promptTokensOf, type Usage } from '../meter/usage.js';
import type { Endpoint } from './endpoint.js';

/** What a provider puts around a message, and before a list of tools. */
const FRAME_TOKENS = { message: 20, tools: 600 };
/** With less, a model could not finish even a short answer. */
const MIN_OUTPUT_TOKENS = 64;
/** No server's context is smaller. A lower count says that it counts in another way. */
const SMALLEST_CONTEXT = 1000;

/** Keeps the size of one conversation, to bound what its next call can cost and to charge the call afterwards. */
export class Allowance {
  readonly #endpoint: Endpoint;
  readonly #meter: Meter;
  /** What the endpoint counted at the last call, its reply included. */
  #counted: number | undefined;
  /** What has been added since: at most one token for each byte. */
  #bytes = 0;
  #frames: number;
  /** Every run of letters that it was given, each of which is at least one token. */
  #words = 0;

  constructor(endpoint: Endpoint, meter: Meter, { hasTools }: { hasTools: boolean }) {
    this.#endpoint = endpoint;
    this.#meter = meter;
    this.#frames = hasTools ? FRAME_TOKENS.tools : 0;
  }

  /** The model will be given `text`. A server may reword a schema, so its words are not counted on. */
  add(text: string, { isVerbatim = true } = {}): void {
    this.#bytes += Buffer.byteLength(text);
    this.#frames += FRAME_TOKENS.message;
    if (isVerbatim) this.#words += text.match(/[a-z]+/gi)?.length ?? 0;
  }

  /** The most output tokens that the money left pays for, however the prompt is counted and cached. 0 if too few. */
  get outputTokens(): number {
    const prompt = (this.#counted ?? this.#endpoint.addedTokens) + this.#bytes + this.#frames;
    const prices = this.#meter.pricesOf(this.#endpoint.model.name);
    if (this.#meter.isFixedAt(prices)) return Number.POSITIVE_INFINITY;

    const rates = prices.at(prompt);
    const left = this.#meter.leftUsd * 1e6 - prompt * Math.max(rates.input, rates.cacheWrite);
    if (left < 0) return 0;

    const tokens = rates.output > 0 ? Math.floor(left / rates.output) : Number.POSITIVE_INFINITY;
    return tokens < Math.min(MIN_OUTPUT_TOKENS, this.#endpoint.model.maxTokens ?? MIN_OUTPUT_TOKENS)
      ? 0
      : tokens;
  }

  /** Whether the server dropped part of the prompt to fit its context, as Ollama does without a word. */
  wasCut(usage: Usage): boolean {
    const counted = promptTokensOf(usage);
    return counted >= SMALLEST_CONTEXT && counted < 0.9 * this.#words;
  }

  /** Without `usage`, the call is estimated from its size. */
  charge(usage: Usage | undefined, writtenBytes: number): void {
    const meter = this.#meter;
    const endpoint = this.#endpoint;
    const charge = { id: String(meter.responses), model: endpoint.model.name };

    if (!usage) {
      const input = (this.#counted ?? 0) + this.#bytes / BYTES_PER_TOKEN;
      meter.record({
        ...charge,
        usage: { ...NO_USAGE, input, output: writtenBytes / BYTES_PER_TOKEN },
        isEstimate: true,
      });
      this.#bytes += writtenBytes;
      return;
    }

    meter.record({ ...charge, usage });
    if (this.#counted === undefined) {
      endpoint.addedTokens = Math.max(
        endpoint.addedTokens,
        promptTokensOf(usage) - this.#bytes - this.#frames,
      );
    }
    this.#counted = promptTokensOf(usage) + usage.output;
    this.#bytes = 0;
    this.#frames = 0;
  }
}

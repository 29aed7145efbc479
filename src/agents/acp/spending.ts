import type { UsageUpdate } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { count } from '../../hosts/log-schemas.js';
import type { UsageLog } from '../meter/session-files.js';
import { BYTES_PER_TOKEN, NO_USAGE, usageFrom } from '../meter/usage.js';
import type { Monitor } from '../monitor.js';

/** A coding agent's own instructions and tools, which the protocol does not show. */
const UNSEEN_TOKENS = 5000;

/** Not yet a stable part of the protocol, though most programs send it. */
const endSchema = z.object({
  usage: z.object({ totalTokens: count, outputTokens: count, thoughtTokens: count, cachedReadTokens: count }),
});

/**
 * The protocol leaves cost optional. This feeds the meter from the best that a program offers: its own log, the
 * cost that it reports, its tokens at the end, or else an estimate from the text that passes.
 */
export class Spending {
  /** What the program last said that its whole conversation has cost. */
  conversationUsd: number;

  readonly #monitor: Monitor;
  readonly #model: string | undefined;
  #source: 'estimate' | 'cost' | 'log' = 'estimate';
  #responses = 0;
  #isResponding = false;
  #hasNews = false;
  /** Those of the last response, and those that wait for the next. */
  #tokens = { cacheRead: 0, input: 0, output: 0, waiting: UNSEEN_TOKENS };

  constructor(
    monitor: Monitor,
    start: { model?: string | undefined; usd: number; log?: UsageLog | undefined },
  ) {
    const { model, usd, log } = start;
    this.#monitor = monitor;
    this.#model = model;
    this.conversationUsd = usd;
    if (log) monitor.follow({ read: () => this.#readLog(log), close: () => log.close?.() ?? [] });
  }

  /** The model is given `text`, such as a tool's result. What it writes next is a new response. */
  reads(text: string): void {
    this.#tokens.waiting += tokensIn(text);
    this.#isResponding = false;
  }

  writes(text: string): void {
    if (!this.#isResponding) {
      const { cacheRead, input, output, waiting } = this.#tokens;
      this.#tokens = { cacheRead: cacheRead + input, input: output + waiting, output: 0, waiting: 0 };
      this.#responses++;
      this.#isResponding = true;
    }
    this.#tokens.output += tokensIn(text);
    this.#hasNews = true;
  }

  /** Gives the meter the estimate so far. Once a response is enough: once a word would flood the events. */
  estimate(): void {
    this.#monitor.readLog();
    if (this.#source !== 'estimate' || !this.#hasNews) return;

    const { cacheRead, input, output } = this.#tokens;
    const usage = { ...NO_USAGE, cacheRead, input, output };
    this.#hasNews = false;
    this.#monitor.meter.record({ id: String(this.#responses), model: this.#model, usage, isEstimate: true });
  }

  reports({ used, cost }: UsageUpdate): void {
    const tokens = this.#tokens;
    // `used` is the size of its context, which is better than our count of it.
    tokens.waiting = Math.max(tokens.waiting, used - tokens.cacheRead - tokens.input - tokens.output);
    if (cost?.currency !== 'USD' || !(cost.amount >= 0)) return;

    // A program that counts anew on resuming reports less than before.
    const added = cost.amount - (cost.amount < this.conversationUsd ? 0 : this.conversationUsd);
    this.conversationUsd = cost.amount;
    if (this.#source === 'log' || (this.#source === 'cost' && added === 0)) return;

    this.#use('cost');
    this.#monitor.meter.record({ id: `cost ${this.#responses++}`, costUsd: added });
  }

  ends(response: unknown): void {
    this.estimate();

    const { usage: counted } = endSchema.safeParse(response).data ?? {};
    if (!counted?.totalTokens || this.#source === 'log') return;

    const output = counted.outputTokens + counted.thoughtTokens;
    const usage = usageFrom({
      prompt: counted.totalTokens - output,
      cacheRead: counted.cachedReadTokens,
      output,
    });
    const costUsd = this.#source === 'cost' ? this.#monitor.meter.spent.costUsd : undefined;
    this.#monitor.meter.settle({ charges: [{ id: '', model: this.#model, usage, costUsd }], isWhole: true });
  }

  /** Its provider served nothing. What passed was the program's own talk of trying again. */
  dropEstimate(): void {
    if (this.#source === 'estimate') this.#monitor.meter.settle({ charges: [], isWhole: true });
  }

  #readLog(log: UsageLog) {
    const charges = log.read();
    if (charges.length > 0) this.#use('log');
    return charges;
  }

  /** What came from a worse source is dropped. */
  #use(source: 'cost' | 'log'): void {
    if (this.#source !== source) this.#monitor.meter.clear();
    this.#source = source;
  }
}

function tokensIn(text: string): number {
  return Buffer.byteLength(text) / BYTES_PER_TOKEN;
}

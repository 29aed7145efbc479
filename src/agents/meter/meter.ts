import { entryIn, sumOf } from '../../base/collections.js';
import { MINUTE_MS } from '../../base/time.js';
import type { BidRequest, Spent } from '../../council/agent.js';
import { type PriceSource, type Prices, pricesOf, usdOf } from './prices.js';
import { type Charge, promptTokensOf } from './usage.js';

export interface MeterOptions extends PriceSource, Pick<BidRequest, 'limitUsd' | 'onEvent'> {
  /** The settings' `costUsd`. It takes the place of a price that could only be guessed. */
  fixedUsd?: number | undefined;
}

/** What a host says at the end that its run used. */
export interface Total {
  charges: Charge[];
  /** Otherwise it may leave something out, such as sub-agents, and only ever raises the count. */
  isWhole: boolean;
}

interface Entry extends Spent {
  costUsd: number;
  thread: string | undefined;
  at: number;
  isEstimate: boolean;
  isGuess: boolean;
}

/** Counts what one request to an agent spends, and reports each change as a usage event. */
export class Meter {
  readonly #options: MeterOptions;
  readonly #prices = new Map<string | undefined, Prices>();
  #entries = new Map<string, Entry>();
  #reported = '';
  /** What the first response cost, which is about the least that a run can. */
  firstUsd: number | undefined;

  constructor(options: MeterOptions) {
    this.#options = options;
    // Without a reading, a run that is lost to a crash counts as its whole limit.
    if (options.limitUsd !== undefined) options.onEvent?.({ kind: 'usage', costUsd: 0 });
  }

  pricesOf(model: string | undefined): Prices {
    return entryIn(this.#prices, model, () => pricesOf(model, this.#options));
  }

  /** Whether the run costs the same however many tokens it uses. */
  isFixedAt({ basis }: Prices): boolean {
    return basis === 'guessed' && this.#options.fixedUsd !== undefined;
  }

  record(charge: Charge): void {
    this.#entries.set(charge.id, this.#entryFor(charge, charge.usage ? promptTokensOf(charge.usage) : 0));
    if (this.#entries.size === 1 && !charge.isEstimate) this.firstUsd = this.spent.costUsd;
    this.#report();
  }

  /** Charges responses that were served and never counted, each like the last one that was. */
  recordUncounted(count: number): void {
    const last = [...this.#entries.values()].at(-1);
    if (!last) return;

    for (let each = 0; each < count; each++)
      this.#entries.set(`uncounted ${each}`, { ...last, isEstimate: true });
    this.#report();
  }

  settle({ charges, isWhole }: Total): void {
    // A total does not say which of its prompts were long, so it is priced as if none was.
    const entries = new Map(charges.map((charge) => [charge.id, this.#entryFor(charge, 0)]));

    if (isWhole || this.#entries.size === 0 || costOf(entries) > costOf(this.#entries))
      this.#entries = entries;
    this.#report();
  }

  /** Drops all that is recorded, for a better count that follows. */
  clear(): void {
    this.#entries.clear();
  }

  get responses(): number {
    return this.#entries.size;
  }

  /** Empty until something is recorded. */
  get spent(): Spent {
    if (this.#entries.size === 0) return {};

    const counted = [...this.#entries.values()].flatMap(({ tokens }) => tokens ?? []);
    return {
      costUsd: this.#fixedUsd ?? costOf(this.#entries),
      tokens: counted.length > 0 ? sumOf(counted, Math.round) : undefined,
    };
  }

  get leftUsd(): number {
    return (this.#options.limitUsd ?? Number.POSITIVE_INFINITY) - (this.spent.costUsd ?? 0);
  }

  /** Whether one more response fits: the dearest so far, or one from each thread that is at work. */
  get hasRoom(): boolean {
    if (this.#fixedUsd !== undefined) return true;

    const entries = [...this.#entries.values()];
    const recent = entries.filter(({ at }) => performance.now() - at < MINUTE_MS);
    const lastByThread = new Map(recent.map((entry) => [entry.thread, entry]));

    return Math.max(costOf(lastByThread), ...entries.map(({ costUsd }) => costUsd)) <= this.leftUsd;
  }

  get #fixedUsd(): number | undefined {
    return [...this.#entries.values()].every(({ isGuess }) => isGuess) ? this.#options.fixedUsd : undefined;
  }

  #entryFor({ thread, model, usage, costUsd, isEstimate = false }: Charge, promptTokens: number): Entry {
    const entry = { thread, at: performance.now(), tokens: usage && promptTokensOf(usage) + usage.output };
    if (costUsd !== undefined || !usage)
      return { ...entry, costUsd: costUsd ?? 0, isEstimate, isGuess: false };

    const { basis, at } = this.pricesOf(model);
    return {
      ...entry,
      costUsd: usdOf(usage, at(promptTokens)),
      isEstimate: isEstimate || basis === 'related' || basis === 'guessed',
      isGuess: basis === 'guessed',
    };
  }

  #report(): void {
    if (this.#entries.size === 0 && !this.#reported) return;

    const isEstimate = [...this.#entries.values()].some((entry) => entry.isEstimate);
    const event = { kind: 'usage' as const, costUsd: 0, ...this.spent, isEstimate };
    if (JSON.stringify(event) === this.#reported) return;

    this.#reported = JSON.stringify(event);
    this.#options.onEvent?.(event);
  }
}

/** Rounded far below a cent, so that ten charges of 0.1 fit a limit of 1. */
function costOf(entries: Map<unknown, Entry>): number {
  return Math.round(1e10 * sumOf(entries.values(), ({ costUsd }) => costUsd)) / 1e10;
}

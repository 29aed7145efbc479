import { MINUTE_MS } from '../base/time.js';

const FIRST_REST_MS = 30_000;
const LONGEST_PROVIDER_REST_MS = 15 * MINUTE_MS;

/** Agents and items that are left alone for a while after a fault that is nobody's failure. */
export class Rests {
  readonly #now: () => number;
  readonly #rests = new Map<string, { until: number; faults: number }>();

  constructor(now: () => number) {
    this.#now = now;
  }

  isResting(name: string): boolean {
    return (this.#rests.get(name)?.until ?? 0) > this.#now();
  }

  /**
   * Until the provider's reset, or else twice as long each time. A provider is asked again every quarter of an hour
   * at least. Any other fault may cost money each time, so its rests grow without end.
   */
  rest(name: string, provider?: { resetsAt?: number }): number {
    const now = this.#now();
    const before = this.#rests.get(name) ?? { until: 0, faults: 0 };
    const faults = before.until > now ? before.faults : before.faults + 1;

    const backOffMs = Math.min(
      FIRST_REST_MS * 2 ** (faults - 1),
      provider ? LONGEST_PROVIDER_REST_MS : Infinity,
    );
    const until = provider?.resetsAt && provider.resetsAt > now ? provider.resetsAt : now + backOffMs;

    this.#rests.set(name, { until, faults });
    return until;
  }

  recover(name: string): void {
    this.#rests.delete(name);
  }

  /** When the next rest ends. */
  get nextEnd(): number {
    const now = this.#now();
    return Math.min(...[...this.#rests.values()].map(({ until }) => until).filter((until) => until > now));
  }
}

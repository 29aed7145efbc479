import { sumOf } from '../base/collections.js';

const ROUNDING = 1e-9;

/** The money of one command. Each running item has a share set aside, so no two can spend the same dollar. */
export class Budget {
  /** It may be raised while the command runs. Infinity is no cap. */
  capUsd: number;
  spentUsd = 0;
  isCostKnown = true;
  /** Stores those two. It may throw, and is then called again. */
  onSpent?: () => void;
  /** The largest share that an agent has used up without finishing. One no larger would be spent in vain. */
  #tooLittleUsd = 0;
  readonly #shares = new Set<Share>();

  constructor(capUsd = Number.POSITIVE_INFINITY) {
    this.capUsd = capUsd;
  }

  get isCapped(): boolean {
    return Number.isFinite(this.capUsd);
  }

  /** What is neither spent nor set aside. */
  get freeUsd(): number {
    return this.capUsd - this.spentUsd - sumOf(this.#shares, ({ leftUsd }) => Math.max(0, leftUsd));
  }

  /** `usd` is what is known of the price. An agent with a meter may have none, and still needs money. */
  affords(usd: number): boolean {
    if (!this.isCapped) return true;
    return this.isCostKnown && this.freeUsd + ROUNDING >= usd && this.freeUsd > this.#tooLittleUsd + ROUNDING;
  }

  /** Sets at least `usd` aside, for the first of `together` items that are about to start. */
  share(usd: number, together: number): Share {
    const wanted = Math.max(usd, this.freeUsd / together, 2 * this.#tooLittleUsd);
    const share = new Share(this, this.isCapped ? Math.max(0, Math.min(wanted, this.freeUsd)) : 0);

    this.#shares.add(share);
    return share;
  }

  /** What the share has not spent comes free. */
  close(share: Share): void {
    this.#shares.delete(share);
    if (share.ranOut) this.#tooLittleUsd = Math.max(this.#tooLittleUsd, share.sizeUsd);
  }
}

export class Share {
  readonly #budget: Budget;
  readonly sizeUsd: number;
  leftUsd: number;
  /** Whether an agent was stopped at its limit. */
  ranOut = false;
  /** What the requests under way may still spend. */
  #promisedUsd = 0;

  constructor(budget: Budget, usd: number) {
    this.#budget = budget;
    this.sizeUsd = usd;
    this.leftUsd = usd;
  }

  /** What a further request may spend. Infinity without a cap. */
  get availableUsd(): number {
    return this.#budget.isCapped ? Math.max(0, this.leftUsd - this.#promisedUsd) : Number.POSITIVE_INFINITY;
  }

  /** Whether `usd` is available, after taking what is missing from the free money. */
  covers(usd: number): boolean {
    const missing = Math.max(0, usd - this.availableUsd);
    if (this.#budget.isCapped && !this.#budget.isCostKnown && usd > 0) return false;
    if (missing > Math.max(0, this.#budget.freeUsd) + ROUNDING) return false;

    this.leftUsd += missing;
    return true;
  }

  /** Tells whoever stores the budget what has been spent. */
  report(): void {
    this.#budget.onSpent?.();
  }

  /** Holds `limitUsd` for one request. `spend` takes its total so far, and `end` frees the rest. */
  promise(limitUsd: number): { spend(totalUsd: number): void; end(isCostKnown: boolean): void } {
    let spent = 0;
    let promised = 0;
    const hold = (usd: number) => {
      const held = Number.isFinite(usd) ? Math.max(0, usd) : 0;
      this.#promisedUsd += held - promised;
      promised = held;
    };
    hold(limitUsd);

    return {
      spend: (totalUsd) => {
        this.#budget.spentUsd += totalUsd - spent;
        this.leftUsd -= totalUsd - spent;
        spent = totalUsd;
        hold(limitUsd - spent);
      },
      end: (isCostKnown) => {
        this.#budget.isCostKnown &&= isCostKnown;
        hold(0);
      },
    };
  }
}

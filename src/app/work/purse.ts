import type { Decision } from '../../council/deliberation/decision.js';

const MAX_ESCALATIONS_IN_A_ROW = 3;
const ROUNDING = 1e-9;

export interface Limits {
  maxUsd?: number;
  maxItems?: number;
}

export type Limit = 'max_items' | 'max_usd' | 'cost_unknown' | 'escalations';

/** What one run may still start. An item's budget is set aside while it runs, so parallel items cannot share a dollar. */
export class Purse {
  readonly #limits: Limits;
  readonly #leastUsd: number;
  readonly #setAside = new Map<string, number>();
  #items = 0;
  #spentUsd = 0;
  #isCostKnown = true;
  #inARow = 0;
  #final: Limit | undefined;

  /** `leastUsd` is what the cheapest attempt is expected to cost. */
  constructor(limits: Limits, leastUsd: number) {
    this.#limits = limits;
    this.#leastUsd = leastUsd;
  }

  get spentUsd(): number | undefined {
    return this.#isCostKnown ? this.#spentUsd : undefined;
  }

  /** Why nothing may start now. Money that a running item does not use comes free when it ends. */
  get limit(): Limit | undefined {
    if (this.#final) return this.#final;
    if (this.#itemsLeft <= 0) return 'max_items';

    const isShort = this.#freeUsd < ROUNDING || this.#freeUsd + ROUNDING < this.#leastUsd;
    return isShort ? 'max_usd' : undefined;
  }

  /** The budget of the first of `together` items that are about to start. */
  share(together: number): number | undefined {
    if (this.#limits.maxUsd === undefined) return undefined;
    return Math.max(this.#leastUsd, this.#freeUsd / Math.min(together, this.#itemsLeft));
  }

  /** A task with no budget may use all that is free. */
  start(taskId: string, budgetUsd: number | undefined): void {
    this.#items += 1;
    if (this.#limits.maxUsd !== undefined) this.#setAside.set(taskId, budgetUsd ?? this.#freeUsd);
  }

  end(decision: Decision): void {
    const { id, status, costUsd } = decision;

    this.#setAside.delete(id);
    this.#spentUsd += costUsd ?? 0;
    this.#isCostKnown &&= costUsd !== undefined;
    this.#inARow = status === 'escalated' ? this.#inARow + 1 : 0;

    if (wasUnaffordable(decision)) this.#final ??= 'max_usd';
    if (!this.#isCostKnown && this.#limits.maxUsd !== undefined) this.#final ??= 'cost_unknown';
    if (this.#inARow >= MAX_ESCALATIONS_IN_A_ROW) this.#final ??= 'escalations';
  }

  get #itemsLeft(): number {
    return (this.#limits.maxItems ?? Number.POSITIVE_INFINITY) - this.#items;
  }

  get #freeUsd(): number {
    const setAside = [...this.#setAside.values()].reduce((sum, each) => sum + each, 0);
    return (this.#limits.maxUsd ?? Number.POSITIVE_INFINITY) - this.#spentUsd - setAside;
  }
}

/** Its budget did not cover even a first attempt. */
export function wasUnaffordable({ reason, subtasks }: Decision): boolean {
  return reason === 'over_budget' && subtasks.every(({ attempts }) => attempts.length === 0);
}

import { compareText, entryIn, sumOf } from '../base/collections.js';
import { type Item, isOver, totalUsd } from './item.js';

/** `undelivered` is an item that the agent attempted, and that it made no accepted change for. */
export const FATES = [
  'mergedAsDelivered',
  'changed',
  'mergedByRule',
  'dropped',
  'undelivered',
  'open',
] as const;
type Fate = (typeof FATES)[number];

/** For a confidence of 95%. */
const Z = 1.96;

/** One agent's part in one item. It holds nothing of the work itself, so that a team can share it. */
export interface Contribution {
  /** The same in every clone that has it. */
  key: string;
  agent: string;
  /** One for each time that the item was begun afresh. */
  fates: Fate[];
  /** Its attempts, once the item is over. */
  settledUsd?: number;
  /** With its reviews of others' changes. Each sum is missing where a cost is unknown. */
  spentUsd?: number;
  isEstimate: boolean;
}

export interface Interval {
  low: number;
  high: number;
}

export interface AgentReport extends Record<Fate, number> {
  agent: string;
  /** The share of its changes that people merged as delivered, of those that they ruled on. */
  asDeliveredShare?: number;
  asDeliveredInterval?: Interval;
  spentUsd?: number;
  costPerMergedUsd?: number;
  /** From the interval of the share of its items that were merged. */
  costPerMergedInterval?: Interval;
  isEstimate: boolean;
}

export function contributionsIn(items: readonly Item[]): Contribution[] {
  return items.flatMap((item) => {
    const costs = Object.values(item.costs);
    const firstTask = item.attempts[0]?.taskId ?? costs[0]?.run;

    return [...new Set([...costs, ...item.attempts].map(({ agent }) => agent))].map((agent) => {
      const own = costs.filter((cost) => cost.agent === agent);
      return {
        key: `${firstTask} ${agent}`,
        agent,
        fates: fatesIn(item, agent),
        settledUsd: isOver(item) ? totalUsd(own.filter(({ purpose }) => purpose === 'attempt')) : 0,
        spentUsd: totalUsd(own),
        isEstimate: own.some(({ isEstimate }) => isEstimate),
      };
    });
  });
}

/**
 * What became of each agent's changes. The cost per merged change counts all its attempts at items that are over, the
 * failed ones too. Its reviews of others' changes, and items that are still open, count only as spent.
 */
export function reportOf(contributions: readonly Contribution[]): AgentReport[] {
  const byAgent = new Map<string, Contribution[]>();
  for (const each of contributions) entryIn(byAgent, each.agent, () => []).push(each);

  return [...byAgent]
    .map(([agent, own]) => agentReport(agent, own))
    .sort((a, b) => compareText(a.agent, b.agent));
}

function agentReport(agent: string, own: readonly Contribution[]): AgentReport {
  const fates = own.flatMap((each) => each.fates);
  const counts = Object.fromEntries(
    FATES.map((fate) => [fate, fates.filter((each) => each === fate).length]),
  );
  const count = counts as Record<Fate, number>;

  const ruledOn = count.mergedAsDelivered + count.changed + count.dropped;
  const merged = count.mergedAsDelivered + count.changed + count.mergedByRule;
  const tried = fates.length - count.open;
  const settledUsd = total(own.map((each) => each.settledUsd));

  const report: AgentReport = {
    agent,
    ...count,
    spentUsd: total(own.map((each) => each.spentUsd)),
    isEstimate: own.some(({ isEstimate }) => isEstimate),
  };
  if (ruledOn > 0) {
    report.asDeliveredShare = count.mergedAsDelivered / ruledOn;
    report.asDeliveredInterval = wilsonInterval(count.mergedAsDelivered, ruledOn);
  }
  if (merged > 0 && settledUsd !== undefined) {
    const { low, high } = wilsonInterval(merged, tried);
    report.costPerMergedUsd = settledUsd / merged;
    report.costPerMergedInterval = { low: settledUsd / tried / high, high: settledUsd / tried / low };
  }
  return report;
}

/** An agent's deliveries of one item are one change, until that is reverted or rejected and the item starts anew. */
function fatesIn(item: Item, agent: string): Fate[] {
  const { state, cause, deliveries, superseded, attempts, merging } = item;
  const isOwn = (each: { agent: string }) => each.agent === agent;
  const earlier = deliveries.slice(0, superseded).filter(isOwn);
  const current = deliveries.slice(superseded).filter(isOwn);
  const past: Fate[] = earlier.some((each) => each.wasReverted || each.wasRejected) ? ['dropped'] : [];

  const isRejected = cause?.type === 'dropped' && cause.cause === 'rejected';
  if (current.length === 0) {
    const hasFailed = earlier.length === 0 && attempts.some(isOwn) && (state === 'merged' || isRejected);
    return hasFailed ? ['undelivered'] : past;
  }

  // An item that was cancelled has had no verdict.
  if (state === 'dropped') return isRejected ? [...past, 'dropped'] : past;
  if (state !== 'merged') return [...past, 'open'];
  if (current.some(({ wasChanged }) => wasChanged)) return [...past, 'changed'];
  return [...past, merging?.byRule ? 'mergedByRule' : 'mergedAsDelivered'];
}

/** Wilson's interval, which stays wide and within [0, 1] where counts are small. */
function wilsonInterval(successes: number, trials: number): Interval {
  const centre = (successes + Z ** 2 / 2) / (trials + Z ** 2);
  const reach = (Z * Math.sqrt((successes * (trials - successes)) / trials + Z ** 2 / 4)) / (trials + Z ** 2);
  return { low: Math.max(0, centre - reach), high: Math.min(1, centre + reach) };
}

function total(amounts: readonly (number | undefined)[]): number | undefined {
  return amounts.includes(undefined) ? undefined : Math.round(sumOf(amounts, (usd = 0) => usd) * 1e9) / 1e9;
}

import { compareText, entryIn } from '../base/collections.js';
import { type Cost, type Item, isOver, totalUsd } from './item.js';

type Fate = 'mergedAsDelivered' | 'changed' | 'dropped' | 'open';

export interface AgentReport extends Record<Fate, number> {
  agent: string;
  spentUsd?: number;
  costPerMergedUsd?: number;
  isEstimate: boolean;
}

/**
 * What became of each agent's changes. The cost per merged change counts all its attempts at items that are over, the
 * failed ones too. Its reviews of others' changes, and items that are still open, count only as spent.
 */
export function reportOf(items: readonly Item[]): AgentReport[] {
  const tallies = new Map<string, { fates: Fate[]; costs: Cost[]; settled: Cost[] }>();
  const tallyOf = (agent: string) => entryIn(tallies, agent, () => ({ fates: [], costs: [], settled: [] }));

  for (const item of items) {
    for (const [agent, fate] of fatesIn(item)) tallyOf(agent).fates.push(fate);

    for (const cost of Object.values(item.costs)) {
      tallyOf(cost.agent).costs.push(cost);
      if (cost.purpose === 'attempt' && isOver(item)) tallyOf(cost.agent).settled.push(cost);
    }
  }

  const reports = [...tallies].map(([agent, { fates, costs, settled }]) => {
    const count = (fate: Fate) => fates.filter((each) => each === fate).length;
    const merged = count('mergedAsDelivered') + count('changed');
    const settledUsd = totalUsd(settled);

    return {
      agent,
      mergedAsDelivered: count('mergedAsDelivered'),
      changed: count('changed'),
      dropped: count('dropped'),
      open: count('open'),
      spentUsd: totalUsd(costs),
      costPerMergedUsd: merged > 0 && settledUsd !== undefined ? settledUsd / merged : undefined,
      isEstimate: costs.some(({ isEstimate }) => isEstimate),
    };
  });
  return reports.sort((a, b) => compareText(a.agent, b.agent));
}

/** An agent's deliveries of one item are one change, until that is reverted or dropped and the item starts anew. */
function fatesIn({ state, cause, deliveries, superseded, attempts }: Item): [agent: string, fate: Fate][] {
  const agentsOf = (some: readonly { agent: string }[]) => [...new Set(some.map(({ agent }) => agent))];
  const current = deliveries.slice(superseded);
  const isRejected = cause?.type === 'dropped' && cause.cause === 'rejected';

  const fateOf = (agent: string): Fate | undefined => {
    if (state === 'dropped') return isRejected ? 'dropped' : undefined;
    if (state !== 'merged') return 'open';
    return current.some((each) => each.agent === agent && each.wasChanged) ? 'changed' : 'mergedAsDelivered';
  };

  const makers = agentsOf(current.length === 0 && isRejected ? attempts.slice(-1) : current);
  return [
    ...agentsOf(deliveries.slice(0, superseded)).map((agent): [string, Fate] => [agent, 'dropped']),
    ...makers.flatMap((agent): [string, Fate][] => {
      const fate = fateOf(agent);
      return fate ? [[agent, fate]] : [];
    }),
  ];
}

import type { Pulse } from '../pulse/pulse.js';
import type { Digest } from '../pulse/rhythm/digest.js';
import { locateProject } from '../system/locate.js';
import { totalUsd } from '../work/item.js';
import { hasWork, withWork } from './work/open-work.js';

export interface TeamDigest extends Digest {
  /** The items that `work` moved in this clone during the period, each with all that it has cost so far. */
  work: { id: string; title: string; state: string; agents: string[]; spentUsd?: number }[];
}

/** What the team did, and what its agents did. */
export async function teamDigest(pulse: Pulse, period: { days?: number }): Promise<TeamDigest> {
  const digest = await pulse.digest(period);
  const project = locateProject(pulse.root);
  const items = hasWork(project)
    ? await withWork(project, { create: false }, ({ items }) => items.all())
    : [];

  const work = items
    .filter(({ since }) => since >= Date.parse(digest.since))
    .map(({ id, title, state, costs }) => {
      const leaders = Object.values(costs).filter(({ purpose }) => purpose === 'attempt');
      const agents = [...new Set(leaders.map(({ agent }) => agent))];
      return { id, title, state, agents, spentUsd: totalUsd(Object.values(costs)) };
    });
  return { ...digest, work };
}

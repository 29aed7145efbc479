import { basename } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { memberCard } from '../a2a/cards.js';
import type { fleetRoutes } from '../api/fleet-routes.js';
import type { Handlers } from '../context.js';

export const fleetHandlers: Handlers<typeof fleetRoutes> = {
  async me(_, { caller: { name, role }, project }) {
    return { name, role, project: basename(project.root), version: manifest.version };
  },

  async agents(_, { roster, council }) {
    return { agents: await roster.members(), rulesToReview: await council.rulesToReview() };
  },

  async reputation({ agent, capability }, { roster, council }) {
    return council.reputation(await roster.resolve(agent), capability);
  },

  async trend({ agent, capability, points }, { roster, council }) {
    return { trend: thinned(await council.scoreTrend(await roster.resolve(agent), capability), points) };
  },

  card: async ({ agent }, { roster }) => memberCard(await roster.member(agent), roster),

  nodes: async (_, { backend }) => ({ nodes: await backend.nodes() }),
};

/** Keeps the first and the last. */
function thinned<Point>(all: Point[], most: number): Point[] {
  if (all.length <= most) return all;

  const stride = (all.length - 1) / (most - 1);
  return Array.from({ length: most }, (_, index) => all[Math.round(index * stride)] as Point);
}

import type { Forgetting } from '../../trails/inputs.js';
import type { trailsRoutes } from '../api/trails-routes.js';
import type { Caller, Handlers } from '../context.js';

export const trailsHandlers: Handlers<typeof trailsRoutes> = {
  graph: (where, { trails }) => trails.graph(where),
  explain: (question, { trails }) => trails.explain(question),
  trailsReport: (where, { trails }) => trails.report(where),
  runs: async (query, { trails }) => ({ runs: await trails.log(query) }),

  hint: (request, { trails, caller }) => trails.hint(ownedBy(caller, request)),

  async record(run, { trails, caller }) {
    const { added } = await trails.recordMany([ownedBy(caller, run)]);
    return { added: added > 0 };
  },

  async pin(pin, { trails }) {
    await trails.pin(pin);
    return { name: pin.name };
  },

  unpin: async (pin, { trails }) => ({ removed: await trails.unpin(pin) }),
  forget: (what, { trails }) => trails.forget(what as Forgetting),
};

/** Ids are the caller's own, so that nobody can read another's hint or record a run in their place. */
function ownedBy<Run extends { id: string }>({ name }: Caller, run: Run): Run {
  return { ...run, id: `${name}/${run.id}`, user: name };
}

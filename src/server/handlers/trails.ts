import { FormicaryError } from '../../base/errors.js';
import { matcherOf } from '../../base/search.js';
import { type Forgetting, isId, type Run } from '../../trails/inputs.js';
import type { Trails } from '../../trails/trails.js';
import type { trailsRoutes } from '../api/trails-routes.js';
import type { Caller, Handlers } from '../context.js';

export const trailsHandlers: Handlers<typeof trailsRoutes> = {
  graph: (where, { trails }) => trails.graph(where),
  explain: (question, { trails }) => trails.explain(question),
  trailsReport: (where, { trails }) => trails.report(where),

  async runs({ scope, search, skip, limit }, { trails }) {
    const matches = matcherOf(search);
    const all = await trails.log({ scope, limit: Number.MAX_SAFE_INTEGER });
    const found = all.filter(({ id, task, user, calls }) =>
      matches(id, task, user, ...calls.map((call) => call.capability)),
    );

    return { runs: found.slice(skip, skip + limit), total: found.length };
  },

  hint: (request, { trails, caller }) => trails.hint(ownedBy(caller, request)),

  async record(run, { trails, caller }) {
    const { added } = await trails.recordMany([ownedBy(caller, run)]);
    if (added > 0) await registerToolsOf(run, trails);
    return { added: added > 0 };
  },

  async pin({ replace, ...pin }, { trails }) {
    if (!replace && (await trails.graph({ scope: pin.scope })).pins.some(({ name }) => name === pin.name)) {
      throw new FormicaryError(
        'pin_exists',
        `There is a pin named "${pin.name}" already.`,
        'Choose another name, or replace it.',
      );
    }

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

/** Only what is registered is hinted, and a caller of the API has no other way to register a tool. */
async function registerToolsOf({ calls, scope }: Run, trails: Trails): Promise<void> {
  const ids = new Set(calls.flatMap(({ capability, ok }) => (ok && isId(capability) ? [capability] : [])));
  for (const { id } of await trails.catalogue({ scope })) ids.delete(id);

  const tools = [...ids].map((id) => ({ id }));
  await trails.register(tools, { scope });
}

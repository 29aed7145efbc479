import { hash } from 'node:crypto';
import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { eitherOf, FormicaryError, messageOf } from '../base/errors.js';
import { validate } from '../base/validate.js';
import { PATH_FIELD } from './api/path.js';
import type { Route } from './api/route.js';
import { type RouteName, type Routes, routes } from './api/routes.js';
import type { Call, Env, Handlers, Services } from './context.js';
import { requireRole } from './guards.js';
import { councilHandlers } from './handlers/council.js';
import { fleetHandlers } from './handlers/fleet.js';
import { pulseHandlers } from './handlers/pulse.js';
import { trailsHandlers } from './handlers/trails.js';
import { operationHandlers, watcherHandlers } from './handlers/work.js';
import { Retries } from './retries.js';

const handlers: Handlers<Routes> = {
  ...operationHandlers,
  ...watcherHandlers,
  ...councilHandlers,
  ...fleetHandlers,
  ...trailsHandlers,
  ...pulseHandlers,
};

export function callOf(c: Context<Env>, services: Services): Call {
  return { ...services, caller: c.get('caller'), headers: c.req.raw.headers, ended: c.env.ended };
}

/** Does what a route does, for any protocol: checks the role, then the input, and only then acts. */
export async function perform<Name extends RouteName>(name: Name, input: unknown, call: Call) {
  const route: Route = routes[name];

  requireRole(call.caller, route.role);
  return handlers[name](validate(route.input, input, 'the request') as never, call);
}

export function apiRouter(services: Services): Hono<Env> {
  const app = new Hono<Env>();
  const table = Object.entries(routes) as [RouteName, Route][];
  const retries = new Retries(services.store);
  const honoPath = (path: string) => path.replace(PATH_FIELD, ':$1');

  function performOnce(name: RouteName, input: object, call: Call, key: string) {
    const request = hash('sha256', JSON.stringify([call.caller.name, name, key, input]));

    // The council joins a task by its id, which holds on every server and after any crash.
    if (name === 'submit' || name === 'ask')
      return perform(name, { id: `t-${request.slice(0, 12)}`, ...input }, call);
    return retries.once(request, () => perform(name, input, call));
  }

  for (const [name, route] of table) {
    app.on(route.method, honoPath(route.path), async (c) => {
      // Before the body is read, so that a caller without the role hears that first.
      requireRole(c.get('caller'), route.role);

      const fields = route.method === 'POST' ? await bodyOf(c) : queryOf(c, route);
      const input = { ...fields, ...c.req.param() };
      const call = callOf(c, services);

      const key = route.method === 'POST' && route.role !== 'viewer' && c.req.header('idempotency-key');
      const answer = await (key ? performOnce(name, input, call, key) : perform(name, input, call));
      return answer instanceof Response ? answer : c.json(answer as object);
    });
  }

  for (const path of new Set(table.map(([, route]) => route.path))) {
    const methods = table.flatMap(([, route]) => (route.path === path ? route.method : []));

    app.all(honoPath(path), (c) => {
      const cause = `${path} does not take ${c.req.method}.`;
      throw new FormicaryError('wrong_method', cause, `Use ${eitherOf(methods)}.`, { allow: methods });
    });
  }
  return app;
}

async function bodyOf(c: Context): Promise<object> {
  const text = await c.req.text();
  if (!text) return {};

  if (!/^application\/json\b/i.test(c.req.header('content-type') ?? '')) {
    throw new FormicaryError('not_json', 'The body must be JSON.', 'Send Content-Type: application/json.');
  }

  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch (error) {
    throw new FormicaryError('invalid_input', `The body is not JSON: ${messageOf(error)}.`, 'Mend it.');
  }
  return validate(z.looseObject({}), body, 'the body');
}

/** A query holds only text, so a number, `true` or `false` is read as one where the field does not take it as text. */
function queryOf(c: Context, { input }: Route): object {
  const fields = Object.entries(c.req.query()).map(([name, text]) => {
    const field = Object.hasOwn(input.shape, name) ? input.shape[name] : undefined;
    if (!field || field.safeParse(text).success) return [name, text];

    if (text === 'true' || text === 'false') return [name, text === 'true'];
    return [name, /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text];
  });
  return Object.fromEntries(fields);
}

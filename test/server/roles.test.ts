import { describe, expect, it } from 'vitest';
import { API_PATH, PATH_FIELD } from '../../src/server/api/path.js';
import { routes } from '../../src/server/api/routes.js';
import { ROLES } from '../../src/stores/tokens/store.js';
import { BACKLOG, risky, served } from './served.js';

const rpc = (method, params) => ({ jsonrpc: '2.0', id: 1, method, params });
const message = { messageId: 'm1', role: 'ROLE_USER', parts: [{ text: 'Do it' }] };

const everyRoute = [
  ...Object.values(routes).map(({ method, path, role }) => {
    return { method, path: API_PATH + path.replace(PATH_FIELD, 'x'), role };
  }),
  { method: 'GET', path: `${API_PATH}/openapi.json`, role: 'viewer' },
  { method: 'GET', path: '/metrics', role: 'viewer' },
  { method: 'POST', path: '/mcp', role: 'viewer', json: rpc('tools/list') },
  { method: 'POST', path: '/a2a', role: 'viewer', json: rpc('GetTask', { id: 'x' }) },
  { method: 'POST', path: '/a2a', role: 'agent', json: rpc('SendMessage', { message }) },
  { method: 'POST', path: '/a2a', role: 'agent', json: rpc('SendStreamingMessage', { message }) },
];

async function gateAt(server, { method, path, json }, options) {
  const response = await server.send(path, {
    method,
    json,
    ...options,
    headers: { 'a2a-version': '1.0', ...options.headers },
  });
  await response.body?.cancel();

  const gate = [401, 403].includes(response.status) || response.status >= 500 ? response.status : 'let in';
  return `${method} ${path}: ${gate}`;
}

async function expectGates(server, options, gateFor) {
  const seen = [];
  for (const route of everyRoute) seen.push(await gateAt(server, route, options));

  expect(seen).toEqual(everyRoute.map((route) => `${route.method} ${route.path}: ${gateFor(route)}`));
}

describe('every route', () => {
  it('refuses a call with no token, an unknown one or a revoked one', async () => {
    const server = await served();
    await server.services.backend.tokens.revoke('the-operator');

    await expectGates(server, { as: 'nobody' }, () => 401);
    await expectGates(server, { headers: { authorization: 'Bearer fmc_0' } }, () => 401);
    await expectGates(server, { as: 'operator' }, () => 401);
  });

  it.each(ROLES)('lets the %s role in where the table says so, and nowhere else', async (as) => {
    await expectGates(await served(), { as }, ({ role }) =>
      ROLES.indexOf(as) >= ROLES.indexOf(role) ? 'let in' : 403,
    );
  });
});

describe('the table', () => {
  const namesFor = (role) => Object.keys(routes).filter((name) => routes[name].role === role);

  it('lets a viewer change nothing', () => {
    expect(namesFor('viewer').filter((name) => routes[name].method !== 'GET')).toEqual(['replay', 'explain']);
  });

  it('gives an agent no ruling', () => {
    expect(namesFor('agent').join(' ')).toBe('submit ask hint record claim renew release done postIdea');
  });
});

describe('a caller', () => {
  it('is named in the record by their token, and cannot name anyone else', async () => {
    const { operator } = await served();
    await operator.submit({ ...risky('t1'), wait: true });

    await expect(operator.approve({ taskId: 't1', by: 'the-boss' })).rejects.toMatchObject({ status: 400 });
    await operator.approve({ taskId: 't1', note: 'Looks right', wait: true });

    const { events } = await operator.trace({ taskId: 't1' });
    expect(events).toContainEqual(expect.objectContaining({ type: 'approved', by: 'the-operator' }));
  });

  it("cannot, as an agent, give up another's claim", async () => {
    const { agent, operator } = await served({ files: BACKLOG });
    const id = 'FEAT-01-01';
    await operator.claim({ id });

    expect(await agent.release({ id })).toMatchObject({ kind: 'held', by: 'the-operator' });
    await expect(agent.release({ id, force: true })).rejects.toMatchObject({ status: 403 });
  });

  it("cannot record a run in another's name, or take its id", async () => {
    const { agent, operator, viewer } = await served();
    const run = { id: 'r1', task: 'Find it', calls: [], outcome: 'accepted' };

    await expect(agent.record({ ...run, user: 'the-operator' })).rejects.toMatchObject({ status: 400 });
    expect([await agent.record(run), await operator.record(run), await agent.record(run)]).toEqual(
      [true, true, false].map((added) => ({ added })),
    );
    expect((await viewer.runs()).runs.map(({ user }) => user).sort()).toEqual(['the-agent', 'the-operator']);
  });
});

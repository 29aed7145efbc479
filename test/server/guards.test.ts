import { once } from 'node:events';
import { get } from 'node:http';
import { describe, expect, it, vi } from 'vitest';
import { FormicaryError } from '../../src/base/errors.js';
import { task } from '../support/council.js';
import { heldWorker, patiently, served } from './served.js';

const refusal = async (answer) => {
  const response = await answer;
  return { status: response.status, ...(await response.json()).error };
};

/** `fetch` lets no caller set Host. The connection itself goes to the test's own server. */
async function statusWithHost({ url }, host) {
  const [response] = await once(get(`${url}/healthz`, { headers: { host } }), 'response');
  response.destroy();
  return response.statusCode;
}

describe('Host and Origin', () => {
  it('answers to addresses, localhost and the names in the settings', async () => {
    const server = await served({ server: { allowedHosts: ['Ants.test'], publicUrl: 'https://hill.test' } });
    const hosts = ['localhost:1', '[::1]:1', 'ants.test', 'hill.test', 'other.test', 'localhost.other.test'];

    const statuses = await Promise.all(hosts.map((host) => statusWithHost(server, host)));
    expect(statuses).toEqual([200, 200, 200, 200, 403, 403]);
  });

  it('refuses a page from elsewhere even with a token, unless the settings name it', async () => {
    const { send, url } = await served({ server: { allowedOrigins: ['https://board.test'] } });
    const from = (origin, init) => send('/api/v1/me', { ...init, headers: { origin } });

    for (const origin of ['https://other.test', 'null', 'http://127.0.0.1:1']) {
      expect(await refusal(from(origin))).toMatchObject({ status: 403, code: 'unknown_origin' });
    }
    expect((await from(url)).status).toBe(200);

    const preflight = await from('https://board.test', { method: 'OPTIONS', as: 'nobody' });
    expect(preflight.headers.get('access-control-allow-origin')).toBe('https://board.test');
  });
});

describe('limits', () => {
  it('answers 413 to a large body, whether or not it states its length', async () => {
    const { send } = await served({ server: { limits: { requestBytes: 500 } } });
    const body = JSON.stringify({ description: 'x'.repeat(500) });

    for (const path of ['/api/v1/tasks', '/a2a', '/mcp']) {
      for (const init of [{ body }, { body: new Blob([body]).stream(), duplex: 'half' }]) {
        expect(await refusal(send(path, { method: 'POST', ...init }))).toMatchObject({ status: 413 });
      }
    }
  });

  it('takes a small body that does not state its length', async () => {
    const { send } = await served();
    const body = new Blob(['{"task":"x"}']).stream();

    expect((await send('/api/v1/trails/explain', { method: 'POST', body, duplex: 'half' })).status).toBe(200);
  });

  it('answers 429 to a token past its rate, and not to the others', async () => {
    const { viewer, agent } = await served({ server: { limits: { requestsPerMinute: 1 } } });
    await viewer.me();

    const error = await viewer.me().catch((thrown) => thrown);
    expect(error).toMatchObject({ status: 429, code: 'rate_limited' });
    expect(error.retryAfterSeconds).toBeGreaterThan(0);
    expect(await agent.me()).toMatchObject({ role: 'agent' });
  });

  it('runs no more tasks than its limit, even when they come at once', async () => {
    const { agent: slow, finish } = heldWorker();
    const { agent, services } = await served({ agents: [slow], server: { limits: { runningTasks: 2 } } });

    const answers = await Promise.allSettled([1, 2, 3, 4, 5].map((n) => agent.submit(task(`t${n}`))));
    expect(answers.flatMap(({ reason }) => reason?.status ?? [])).toEqual([429, 429, 429]);
    expect((await agent.tasks()).tasks).toHaveLength(2);

    finish();
    await vi.waitFor(() => expect(services.intake.load).toBe(0), patiently);
    expect(await agent.submit({ ...task('t6'), wait: true })).toMatchObject({ status: 'committed' });
  });
});

describe('a bad request', () => {
  it('is told what is wrong', async () => {
    const { send } = await served();
    const tasks = (init, query = '') => refusal(send(`/api/v1/tasks${query}`, init));

    expect(await tasks({ json: { descripton: 'x' } })).toMatchObject({
      status: 400,
      message: expect.stringContaining('Did you mean "description"?'),
    });
    expect(await tasks({ json: { description: 'x', command: ['ls'] } })).toMatchObject({ status: 400 });
    expect(await tasks({ json: { description: 'x', id: '..' } })).toMatchObject({ status: 400 });
    expect(await tasks({ json: [] })).toMatchObject({ status: 400 });
    expect(await tasks({ method: 'POST', body: '{' })).toMatchObject({ status: 400 });
    expect(await tasks({ json: {}, headers: { 'content-type': 'text/plain' } })).toMatchObject({
      status: 415,
    });
    expect(await tasks({ method: 'PUT' })).toMatchObject({
      status: 405,
      message: expect.stringContaining('GET or POST'),
    });
    expect(await tasks({}, '?limit=501')).toMatchObject({ message: expect.stringContaining('at most 500') });
    expect(await tasks({}, '/nope')).toMatchObject({ status: 404, code: 'unknown_task' });
    expect(await refusal(send('/api/v2'))).toMatchObject({ status: 404, code: 'unknown_route' });
  });

  it('may start with a byte order mark', async () => {
    const { send } = await served();
    const response = await send('/api/v1/trails/explain', { method: 'POST', body: '\uFEFF{"task":"x"}\r\n' });
    expect(response.status).toBe(200);
  });
});

describe('a failure of our own', () => {
  it('is 503 with Retry-After where a store is away, and makes the server unready but not unhealthy', async () => {
    const { viewer, services, send } = await served();
    const away = new FormicaryError('store_unavailable', 'The store is away.', 'Try again.');
    vi.spyOn(services.council, 'list').mockRejectedValue(away);
    vi.spyOn(services.backend, 'checkReady').mockRejectedValue(away);

    await expect(viewer.tasks()).rejects.toMatchObject({ status: 503, retryAfterSeconds: 1 });
    expect((await send('/readyz', { as: 'nobody' })).status).toBe(503);
    expect((await send('/healthz', { as: 'nobody' })).status).toBe(200);
  });

  it('keeps its details for the log', async () => {
    const { viewer, services, logs } = await served();
    vi.spyOn(services.council, 'feedEnd').mockRejectedValue(new Error('a private path'));

    const error = await viewer.tasks().catch((thrown) => thrown);
    expect(error.status).toBe(500);
    expect(error.message).not.toContain('private');
    expect(logs.find(({ err }) => err).err.message).toBe('a private path');
  });
});

describe('the page', () => {
  it('is served without a token, under a policy that allows only its own files', async () => {
    const { send } = await served({ files: { 'web/index.html': '<p>hi', 'web/assets/a-1.js': '1' } });
    const open = (path) => send(path, { as: 'nobody' });

    const page = await open('/');
    expect(await page.text()).toBe('<p>hi');
    expect(page.headers.get('content-security-policy')).toMatch(/default-src 'none'; script-src 'self';/);
    expect((await open('/assets/a-1.js')).headers.get('content-type')).toMatch(/^text\/javascript/);
    expect((await open('/..%2Fformicary.yaml')).status).toBe(401);
  });

  it('gets markup in a task as JSON that no browser renders', async () => {
    const { agent, send } = await served();
    const description = '<script>alert(1)</script>';
    await agent.submit({ ...task(), description, wait: true });

    const response = await send('/api/v1/tasks/t1');
    expect((await response.json()).task.description).toBe(description);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': 'application/json',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
  });
});

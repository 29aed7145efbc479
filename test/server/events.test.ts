import { describe, expect, it, vi } from 'vitest';
import { createClient } from '../../src/entries/client.js';
import { task } from '../support/council.js';
import { collect, patiently, served, serveFolder } from './served.js';

const endOf = (id) => (item) => item.taskId === id && item.event.type === 'learned';

/** Starts to follow, and resolves once the stream is open. */
async function following(client, isLast, options = {}) {
  const statuses = [];
  const items = collect(client.events({ ...options, onStatus: (status) => statuses.push(status) }), isLast);

  await vi.waitFor(() => expect(statuses).toContain('live'), patiently);
  return { items, statuses };
}

describe('the event stream', () => {
  it('starts now, and can keep to one task', async () => {
    const { agent, viewer } = await served();
    await agent.submit({ ...task('before'), wait: true });

    const all = await following(viewer, endOf('t2'));
    const one = await following(viewer, endOf('t2'), { taskId: 't2' });
    for (const id of ['t1', 't2']) await agent.submit({ ...task(id), wait: true });

    expect(new Set((await all.items).map(({ taskId }) => taskId))).toEqual(new Set(['t1', 't2']));
    expect((await one.items).map(({ event }) => event)).toEqual(
      (await viewer.trace({ taskId: 't2' })).events,
    );
  });

  it('goes on after Last-Event-ID, which outranks the query', async () => {
    const { agent, send } = await served();
    await agent.submit({ ...task(), wait: true });

    const { body } = await send('/api/v1/events?after=0', { headers: { 'last-event-id': '4' } });
    const chunks = await collect(body.pipeThrough(new TextDecoderStream()), (text) => text.includes('data:'));
    expect(chunks.join('')).toMatch(/^id: 4\n\nid: 5\ndata: \{"position":5,/);
  });

  it('leaves no gap over a restart, with work done by another server meanwhile', async () => {
    const first = await served();
    const other = await serveFolder(first.folder);
    const { items, statuses } = await following(first.viewer, endOf('t2'));

    await first.close();
    await other.services.council.submit(task('t1'));
    await serveFolder(first.folder, { port: Number(new URL(first.url).port) });
    await other.services.council.submit(task('t2'));

    expect(await items).toEqual(JSON.parse(JSON.stringify(await other.services.council.feedSince(0))));
    expect([statuses[0], statuses[1], statuses.at(-1)]).toEqual(['live', 'reconnecting', 'live']);
  });

  it('gives each event once where connections break in the middle of one', async () => {
    const { agent, url, tokens, services } = await served();
    await agent.submit({ ...task(), wait: true });

    const breaking = async (...request) => {
      const { body } = await fetch(...request);
      const chunks = await collect(body.pipeThrough(new TextDecoderStream()), (text) =>
        text.includes('learned'),
      );
      return new Response(chunks.join('').slice(0, 1500));
    };
    const client = createClient({ url, token: tokens.viewer, fetch: breaking });

    const items = await collect(client.events({ after: 0 }), endOf('t1'));
    const stored = await services.council.feedSince(0);
    expect(items.map(({ position }) => position)).toEqual(stored.map(({ position }) => position));
  });

  it('tells nothing more to a token that is revoked', async () => {
    const { agent, viewer, services } = await served();
    const seen = [];
    const { items } = await following(viewer, (item) => void seen.push(item));
    const refused = expect(items).rejects.toMatchObject({ status: 401 });

    await services.backend.tokens.revoke('the-viewer');
    await agent.submit({ ...task(), wait: true });

    await refused;
    expect(seen).toEqual([]);
  });

  it('has a limit, and frees a place when a reader leaves', async () => {
    const { viewer, send, services } = await served({ server: { limits: { streams: 1 } } });
    const leave = new AbortController();
    const { items } = await following(viewer, undefined, { signal: leave.signal });

    expect((await send('/api/v1/events')).status).toBe(429);
    leave.abort();
    expect(await items).toEqual([]);
    await vi.waitFor(() => expect(services.feed.streams).toBe(0), patiently);

    expect((await send('/api/v1/events', { method: 'HEAD' })).status).toBe(200);
    await vi.waitFor(() => expect(services.feed.streams).toBe(0), patiently);
  });
});

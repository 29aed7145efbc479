import { Client } from '@modelcontextprotocol/client';
import { InMemoryTransport, Server } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tiedTo } from './forwarding.js';

const DAY_MS = 86_400_000;

async function clientOf(onCall) {
  const server = new Server({ name: 'server', version: '1' }, { capabilities: { tools: {} } });
  const client = new Client({ name: 'client', version: '1' });
  const [near, far] = InMemoryTransport.createLinkedPair();

  server.setRequestHandler('tools/call', onCall);
  await Promise.all([server.connect(far), client.connect(near)]);
  return client;
}

test('a forwarded call that is silent for a day does not time out', async () => {
  const content = [{ type: 'text', text: 'done' }];
  const slow = await clientOf(() => new Promise((resolve) => setTimeout(resolve, DAY_MS, { content })));
  const host = await clientOf((request, context) => slow.request(request, tiedTo(context)));

  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const result = host.callTool({ name: 'slow' }, { timeout: 2 * DAY_MS });
  await vi.advanceTimersByTimeAsync(DAY_MS + 1);

  expect(await result).toEqual({ content });
});

import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { whyNotReady } from '../../src/agents/readiness.js';
import { acpAgent } from '../../src/entries/agents.js';
import { temporaryFolder } from '../support/folders.js';
import { outcomeOf } from './requests.js';

const fixture = fileURLToPath(new URL('fixtures/acp-agent.js', import.meta.url));
const lineOf = (script) => [process.execPath, fixture, JSON.stringify(script)];

function ask(script, { root = temporaryFolder(), acp, ...changes } = {}) {
  return outcomeOf(acpAgent({ id: 'acp', acp: { run: lineOf(script), ...acp } }, { root }), changes);
}

const call = (kind, title, path) => ({ toolCallId: title, kind, title, locations: path ? [{ path }] : [] });
const ran = (...words) => ({ sessionUpdate: 'tool_call', status: 'completed', ...call(...words) });
const cost = (amount) => ({
  sessionUpdate: 'usage_update',
  used: 1,
  size: 9,
  cost: { amount, currency: 'USD' },
});
const reasonIn = ({ output }) => JSON.parse(output).reason;

const asks = [
  call('read', 'Read', 'a.js'),
  call('edit', 'Edit', 'a.js'),
  call('execute', 'npm test'),
  call('edit', 'Edit elsewhere', '../a.js'),
  call('switch_mode', 'Stop asking'),
].map((each) => ({ ask: each }));

test('a leader may edit its folder and run commands, one call at a time', async () => {
  const outcome = await ask({ steps: [...asks, cost(0.25)] });

  expect(reasonIn(outcome)).toBe('new allow_once allow_once allow_once reject_once reject_once');
  expect(outcome).toMatchObject({ calls: [{ capability: 'npm test', ok: true }], costUsd: 0.25 });
  expect(outcome.events).toContainEqual({ kind: 'tool', name: 'edit', detail: 'a.js' });
  expect(outcome.events).toContainEqual({ kind: 'text', text: outcome.output });
});

test('a reviewer may only read', async () => {
  expect(await ask({ steps: asks }, { method: 'review' })).toMatchObject({
    approved: true,
    reason: 'new allow_once reject_once reject_once reject_once reject_once',
  });
});

test('a reviewer that edits without asking gives no verdict', async () => {
  expect(await ask({ steps: [ran('edit', 'Edit', 'a.js')] }, { method: 'review' })).toMatchObject({
    message: expect.stringContaining('changed a file during a review'),
    setupFault: true,
  });
});

test('a conversation is resumed in its own folder, at the cost of the new turn alone', async () => {
  const root = temporaryFolder();
  const first = await ask({ steps: [cost(1)] }, { root });
  const conversation = first.conversation.replace('new', 'old');

  const resumed = await ask({ steps: [cost(1.5)] }, { root, conversation });
  expect(resumed).toMatchObject({ output: '{"approved": true, "reason": "old"}', costUsd: 0.5 });

  expect(reasonIn(await ask({}, { conversation }))).toBe('new');
  expect(reasonIn(await ask({ refuses: 'session/load' }, { root, conversation }))).toBe('new');
});

test('a program that loses a race for its database as it starts is started again', async () => {
  const once = 'mkdir once 2>&- && echo database is locked >&2 && exit 1; exec "$@"';

  expect(reasonIn(await ask({}, { acp: { run: ['sh', '-c', once, 'sh', ...lineOf({})] } }))).toBe('new');
});

test('it is stopped where another response would pass the limit', async () => {
  const steps = [cost(0.4), ran('read', 'One'), cost(0.8), ran('read', 'Two'), { waits: true }];

  expect(await ask({ steps }, { limitUsd: 1 })).toMatchObject({ reachedLimit: true, costUsd: 0.8 });
});

test('one that reports nothing is estimated, and stopped by that estimate', async () => {
  const steps = [...Array.from({ length: 40 }, (_, index) => ran('read', `File ${index}`)), { waits: true }];
  const { reachedLimit, costUsd, events } = await ask({ steps }, { limitUsd: 0.1 });

  expect(reachedLimit).toBe(true);
  expect(events.findLast(({ kind }) => kind === 'usage')).toMatchObject({ costUsd, isEstimate: true });
});

test('tokens that it reports at the end are priced', async () => {
  const usage = { totalTokens: 1100, inputTokens: 1000, outputTokens: 100 };
  const acp = { usdPerMillionTokens: { input: 100, output: 1000 } };

  expect(await ask({ usage }, { acp })).toMatchObject({ tokens: 1100, costUsd: 0.2 });
});

test.each([
  [{ stopReason: 'max_tokens' }, 'ran out of tokens', {}],
  [{ stopReason: 'refusal' }, 'refused', {}],
  [{ steps: [cost(0.3), { exit: 3 }] }, 'exited with 3', { setupFault: false, costUsd: 0.3 }],
  [
    { error: { code: 429, message: 'Slow down' } },
    'Slow down',
    { fault: { kind: 'rate_limit' }, costUsd: 0 },
  ],
])('a turn that does not end well is no result (%#)', async (script, words, details) => {
  expect(await ask(script)).toMatchObject({ message: expect.stringContaining(words), ...details });
});

test.each([
  [lineOf({}), undefined],
  [lineOf({ refuses: 'session/new' }), expect.stringContaining('is not logged in')],
  [['true'], expect.stringContaining('Does this command line speak the Agent Client Protocol?')],
])('whether it is ready shows without a prompt (%#)', async (acp, reason) => {
  const options = { root: temporaryFolder(), signal: new AbortController().signal };

  expect(await whyNotReady({ id: 'acp', acp }, options)).toEqual(reason);
});

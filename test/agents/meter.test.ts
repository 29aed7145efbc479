import { realpathSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { pricesOf } from '../../src/agents/meter/prices.js';
import { NO_USAGE } from '../../src/agents/meter/usage.js';
import { Monitor } from '../../src/agents/monitor.js';
import { commandAgent } from '../../src/entries/agents.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { outcomeOf } from './requests.js';
import {
  ask,
  claudeCall,
  claudeResult,
  codexItem,
  geminiCall,
  jsonLines,
  scriptedHost,
} from './scripted-host.js';

afterEach(() => vi.unstubAllEnvs());

describe('prices', () => {
  test.each([
    ['claude-sonnet-5', 'listed'],
    ['Anthropic/Claude-Sonnet-5', 'listed'],
    ['claude-opus-99-1', 'related'],
    ['gpt-99.1-astra', 'related'],
    ['a-model-of-our-own', 'guessed'],
    [undefined, 'guessed'],
  ])('of %s are %s, and never zero', (model, basis) => {
    expect(pricesOf(model).basis).toBe(basis);
    expect(Math.min(...Object.values(pricesOf(model).at(0)))).toBeGreaterThan(0);
  });

  test('rise for a long prompt where the provider says so', () => {
    const { at } = pricesOf('gemini-2.5-pro');

    expect(at(300_000).input).toBeGreaterThan(at(1000).input);
  });
});

test('a host is stopped within one response of any limit, and never passes it while responses do not grow', async () => {
  const cents = fc.integer({ min: 1, max: 100 });

  await fc.assert(
    fc.asyncProperty(
      fc.array(cents, { minLength: 1, maxLength: 12 }),
      fc.integer({ min: 1, max: 400 }),
      async (costs, limit) => {
        const monitor = new Monitor({
          program: 'host',
          limitUsd: limit / 100,
          signal: new AbortController().signal,
        });
        const billed = [];

        for (const [id, cost] of costs.entries()) {
          if (monitor.signal.aborted) break;
          billed.push(cost);
          monitor.meter.record({ id: String(id), costUsd: cost / 100 });
          monitor.calls(String(id), 'shell', 'ls');
          await new Promise(setImmediate);
        }
        monitor.close();

        const total = billed.reduce((sum, cost) => sum + cost);
        const last = billed.pop();
        expect(monitor.meter.spent.costUsd).toBeCloseTo(total / 100);
        expect(total).toBeLessThanOrEqual(limit + Math.max(0, last - Math.max(0, ...billed)));
      },
    ),
  );
});

test('a response that turns out to be the answer may finish, though no other would fit', async () => {
  const monitor = new Monitor({ program: 'host', limitUsd: 1, signal: new AbortController().signal });

  monitor.returns('call');
  monitor.responds('Done');
  monitor.meter.record({ id: 'last', usage: NO_USAGE, costUsd: 0.9 });
  await new Promise(setImmediate);
  monitor.close();

  expect(monitor.failure).toBeUndefined();
});

const usdPerMillionTokens = { input: 1, output: 10 };
const WAITS = { after: 'sleep 100' };
const timestamp = (ms) => new Date(Date.now() + ms).toISOString();
const [EARLIER, NOW] = [timestamp(-3_600_000), timestamp(3_600_000)];

describe('Claude Code', () => {
  const used = (inputTokens, costUSD) => ({ opus: { inputTokens, outputTokens: 40, costUSD } });
  const streamed = (event) => ({ type: 'stream_event', event });
  const message = { id: 'm', content: [], usage: { input_tokens: 50_000, output_tokens: 1 } };
  const response = [
    streamed({ type: 'message_start', message }),
    claudeCall('t', 'Bash', { command: 'ls' }, '')[0],
    streamed({ type: 'message_delta', usage: { output_tokens: 2000 } }),
  ];

  test('counts its sub-agents, and two results once', async () => {
    const result = claudeResult({ total_cost_usd: 0.4, modelUsage: used(100_300, 0.4) });

    expect(await ask('claude-code', scriptedHost([result, result]))).toMatchObject({
      tokens: 100_340,
      costUsd: 0.4,
    });
  });

  test('is not charged again for the conversation that it resumes', async () => {
    const result = claudeResult({
      total_cost_usd: 5,
      modelUsage: used(9000, 5),
      model_usage_since_last_result: used(60, 0.5),
    });

    expect(await ask('claude-code', scriptedHost([result]), { conversation: 'c' })).toMatchObject({
      tokens: 100,
      costUsd: 0.5,
    });
  });

  test('reports what it spent when it is killed, and prints no result', async () => {
    const host = scriptedHost(response, { exit: 143 });

    expect(await ask('claude-code', host, { command: { usdPerMillionTokens } })).toMatchObject({
      tokens: 52_000,
      costUsd: 0.07,
    });
  });

  test('is stopped where another response would pass the limit', async () => {
    const host = scriptedHost(response, WAITS);

    expect(
      await ask('claude-code', host, { command: { usdPerMillionTokens }, limitUsd: 0.12 }),
    ).toMatchObject({
      reachedLimit: true,
      costUsd: 0.07,
    });
  });

  test('is not started again with less than its first response was seen to cost', async () => {
    const { run } = scriptedHost([...response, claudeResult()]);
    const agent = commandAgent({ id: 'host', command: { preset: 'claude-code', run, usdPerMillionTokens } });
    await outcomeOf(agent);

    expect(await outcomeOf(agent, { limitUsd: 0.05 })).toMatchObject({
      message: 'sh was not started: it needs $0.07, and its limit is $0.05.',
      reachedLimit: true,
      costUsd: 0,
    });
  });

  test.each([
    ['tool_use', { reachedLimit: true }],
    ['end_turn', { output: 'All done.' }],
  ])('that reaches its own budget at %s keeps an answer, and only that', async (stop_reason, outcome) => {
    const said = { type: 'assistant', message: { content: [{ type: 'text', text: 'All done.' }] } };
    const result = claudeResult({
      is_error: true,
      subtype: 'error_max_budget_usd',
      result: undefined,
      stop_reason,
    });
    const host = scriptedHost([said, result], {
      exit: 1,
      before: 'case "$*" in *"--max-budget-usd 0.2"*) ;; *) exit 9;; esac',
    });

    expect(await ask('claude-code', host, { limitUsd: 0.2 })).toMatchObject({ ...outcome, costUsd: 0.25 });
  });
});

describe("a host's session files", () => {
  function codexAt(lines, options) {
    const record = (thread_id, timestamp) => ({
      type: 'token_usage_record',
      timestamp,
      payload: { thread_id, usage: { input_tokens: 100_000 } },
    });
    const day = `sessions/${new Date().toLocaleDateString('sv').replaceAll('-', '/')}`;
    const host = scriptedHost([{ type: 'thread.started', thread_id: 'this-one' }, ...lines], {
      ...options,
      before: `touch ${day}/*`,
    });

    writeFiles(host.folder, {
      [`${day}/main.jsonl`]: jsonLines([{ session_id: 'this-one' }, record('a', EARLIER), record('a', NOW)]),
      [`${day}/sub.jsonl`]: jsonLines([{ session_id: 'this-one' }, record('b', NOW)]),
      [`${day}/other.jsonl`]: jsonLines([{ session_id: 'another' }, record('c', NOW)]),
    });
    vi.stubEnv('CODEX_HOME', host.folder);
    return host;
  }

  function geminiAt(lines, options) {
    const record = (id, timestamp) => ({ id, timestamp, tokens: { input: 100_000, total: 100_000 } });
    const chats = '.gemini/tmp/project/chats';
    const host = scriptedHost([{ type: 'init', session_id: 'this-one' }, ...lines], {
      ...options,
      before: `find ${chats} -exec touch {} +`,
    });

    writeFiles(host.folder, {
      '.gemini/tmp/project/.project_root': realpathSync(host.folder),
      [`${chats}/main.jsonl`]: jsonLines([
        { sessionId: 'this-one' },
        record('a', EARLIER),
        record('b', NOW),
        record('b', NOW),
      ]),
      [`${chats}/this-one/sub.jsonl`]: jsonLines([{ sessionId: 'sub' }, record('c', NOW)]),
      [`${chats}/other.jsonl`]: jsonLines([{ sessionId: 'another' }, record('d', NOW)]),
    });
    vi.stubEnv('GEMINI_CLI_HOME', host.folder);
    return host;
  }

  const command = { usdPerMillionTokens };

  test.each([
    ['codex', codexAt, [{ ...codexItem({ type: 'collab_tool_call', tool: 'wait' }), type: 'item.started' }]],
    ['gemini', geminiAt, geminiCall('t', 'invoke_agent', {}, {}).slice(0, 1)],
  ])('stop %s at its limit, with its sub-agents and without other runs', async (preset, hostAt, lines) => {
    expect(await ask(preset, hostAt(lines, WAITS), { command, limitUsd: 0.35 })).toMatchObject({
      reachedLimit: true,
      costUsd: 0.2,
    });
  });

  test.each([
    { type: 'turn.completed', usage: { input_tokens: 100_000 } },
    { type: 'turn.failed', error: { message: 'Quota exceeded.' } },
  ])('give the cost that the $type of Codex leaves out', async (line) => {
    expect(await ask('codex', codexAt([line]), { command })).toMatchObject({ costUsd: 0.2, tokens: 200_000 });
  });

  test('leave out the two responses that Gemini CLI drops in a loop, which are estimated', async () => {
    const lines = [
      { type: 'error', message: 'Loop detected, stopping execution' },
      { type: 'result', status: 'success', stats: { total_tokens: 200_000, input_tokens: 200_000 } },
    ];

    expect(await ask('gemini', geminiAt(lines), { command })).toMatchObject({
      message: expect.stringContaining('Loop detected'),
      costUsd: 0.4,
    });
  });

  test('are done without, at an estimated price, where there are none', async () => {
    vi.stubEnv('CODEX_HOME', temporaryFolder());
    const { events } = await ask(
      'codex',
      scriptedHost([{ type: 'turn.completed', usage: { input_tokens: 1e6 } }]),
    );

    expect(events).toEqual([{ kind: 'usage', costUsd: 5, tokens: 1e6, isEstimate: true }]);
  });
});

import { expect, onTestFinished, test, vi } from 'vitest';
import { Monitor } from '../../src/agents/monitor.js';
import { faultIn } from '../../src/agents/provider-faults.js';
import { ask, claudeResult, scriptedHost } from './scripted-host.js';

// The fields and exit codes are those of Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72.0 under each fault.
const claude = (api_error_status, error, more = {}) => [
  'claude-code',
  [
    { type: 'assistant', error, message: { content: [{ type: 'text', text: 'Some words' }] } },
    claudeResult({
      is_error: true,
      terminal_reason: 'api_error',
      api_error_status,
      total_cost_usd: 0,
      ...more,
    }),
  ],
  1,
];
const codex = (message) => ['codex', [{ type: 'turn.failed', error: { message } }], 1];
const gemini = (exit, words) => [
  'gemini',
  [{ type: 'result', status: 'error', error: { message: `[API Error: ${words}]` } }],
  exit,
];

test.each([
  ['unauthorized', ...claude(401, 'authentication_failed')],
  ['unauthorized', ...claude(404, 'model_not_found')],
  ['usage_limit', ...claude(400, 'billing_error')],
  ['usage_limit', ...claude(429, 'rate_limit', { api_error: 'usage_limit_reached' })],
  [
    'usage_limit',
    ...claude(undefined, undefined, { terminal_reason: undefined, result: "You've hit your limit" }),
  ],
  ['rate_limit', ...claude(429, 'rate_limit')],
  ['unavailable', ...claude(500, 'server_error')],
  ['unavailable', ...claude(529, 'server_error')],
  ['unavailable', ...claude(null, 'server_error', { api_error: 'connection_failed' })],
  ['unauthorized', ...codex('unexpected status 401 Unauthorized: Incorrect API key provided')],
  ['usage_limit', ...codex('Quota exceeded. Check your plan and billing details.')],
  ['usage_limit', ...codex('You’ve hit your usage limit.')],
  ['rate_limit', ...codex('exceeded retry limit, last status: 429 Too Many Requests')],
  ['unavailable', ...codex('We’re currently experiencing high demand')],
  ['unavailable', ...codex('Selected model is at capacity.')],
  ['unavailable', ...codex('stream disconnected before completion: error sending request')],
  ['unauthorized', ...gemini(144, 'API key not valid.')],
  ['usage_limit', ...gemini(173, 'You have exhausted your daily quota on this model.')],
  ['rate_limit', ...gemini(173, 'Slow down')],
  ['unavailable', ...gemini(247, 'Try later')],
  ['unavailable', ...gemini(1, 'exception TypeError: fetch failed sending request')],
])('%s is read from %s, and costs nothing (%#)', async (kind, preset, lines, exit) => {
  const outcome = await ask(preset, scriptedHost(lines, { exit }));

  expect(outcome).toMatchObject({ setupFault: true, fault: { kind }, costUsd: 0 });
  expect(outcome.events.at(-1)).toEqual({ kind: 'fault', fault: { kind } });
});

test.each([
  claude(400, 'invalid_request'),
  codex('Your input exceeds the context window'),
  gemini(144, 'Bad schema'),
])(
  'a request that is refused to %s is held against nobody, and is not waited out',
  async (preset, lines, exit) => {
    const { setupFault, fault } = await ask(preset, scriptedHost(lines, { exit }));

    expect({ setupFault, fault }).toEqual({ setupFault: true });
  },
);

test('Claude Code at its limit says when it resets, and what it had spent', async () => {
  const [preset, lines] = claude(429, 'rate_limit', { total_cost_usd: 0.12 });
  const rejected = {
    type: 'rate_limit_event',
    rate_limit_info: { status: 'rejected', resetsAt: 4_000_000_000 },
  };

  expect(await ask(preset, scriptedHost([rejected, ...lines], { exit: 1 }))).toMatchObject({
    fault: { kind: 'usage_limit', resetsAt: 4e12 },
    costUsd: 0.12,
  });
});

test('an answer about rate limits is no fault', async () => {
  const host = scriptedHost([claudeResult({ result: 'The usage limit now gives 429.' })]);

  expect(await ask('claude-code', host)).toMatchObject({ output: 'The usage limit now gives 429.' });
});

const local = (text) => new Date(text).getTime();

test.each([
  ['or try again at 11:33 PM.', local('2030-01-05T20:00'), local('2030-01-05T23:34')],
  ['or try again at Jan 7th, 2030 9:05 AM.', local('2030-01-05T20:00'), local('2030-01-07T09:06')],
  ['or try again at 11:33 AM.', local('2030-01-05T20:00'), undefined],
  ['resets 4am (UTC)', Date.parse('2030-01-05T20:00:30Z'), Date.parse('2030-01-06T04:01Z')],
  ['resets 12:30pm (Asia/Tokyo)', Date.parse('2030-01-05T01:00Z'), Date.parse('2030-01-05T03:31Z')],
  ['resets 4am (Nowhere)', 0, undefined],
  ['Your quota will reset after 1h2m3s.', 0, 3_723_000],
  ['try again in 2 days 3 hours.', 0, 51 * 3_600_000],
])('the reset is read from "%s" where no field has it', (words, now, resetsAt) => {
  expect(faultIn(`Usage limit. ${words}`, undefined, now)).toEqual({ kind: 'usage_limit', resetsAt });
});

test('a host that only tries to reconnect is stopped long before its deadline', async () => {
  const after = `while :; do echo '{"type":"error","message":"Reconnecting..."}'; sleep 0.02; done`;

  expect(await ask('codex', scriptedHost([], { after }), { command: { silenceMs: 200 } })).toMatchObject({
    message: expect.stringContaining('did nothing for 0.2 s'),
    fault: { kind: 'unavailable' },
  });
});

test.each([
  ['has not been answered yet', () => {}, 5],
  ['is retrying', (monitor) => [monitor.returns('call'), monitor.retries('Again')], 5],
  ['may be writing a long response', (monitor) => monitor.returns('call'), 15],
  ['runs a long test', (monitor) => monitor.calls('call', 'Bash', 'npm test'), undefined],
])('by default, a silent host that %s is noticed in five minutes (%#)', (_title, act, stoppedAfter) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const onEvent = vi.fn();
  const monitor = new Monitor({ program: 'host', signal: new AbortController().signal, onEvent });

  act(monitor);
  vi.advanceTimersByTime(30 * 60_000);
  monitor.close();

  expect(monitor.failure?.reason.match(/for (\d+) minutes/)[1]).toBe(stoppedAfter?.toString());
  expect(JSON.stringify([monitor.failure, onEvent.mock.calls])).toContain('for 5 minutes');
});

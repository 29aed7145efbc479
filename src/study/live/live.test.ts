import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test/support/folders.js';
import { startModelServer } from '../../../test/support/model-server.js';
import { settingsSchema } from '../../trails/settings.js';
import { pageOf } from '../page.js';
import { runStudy } from '../study.js';

const workload = {
  catalogue: ['old_mail', 'new_mail'].map((id) => ({ id, kind: 'tool', description: 'Sends mail' })),
  runs: Array.from({ length: 12 }, (_, index) => ({
    task: `mail letter ${index}`,
    calls: [{ capability: 'new_mail', ok: true, args: { to: '7' }, result: 'sent' }],
  })),
};

/** Scripted to obey hints, which tests the instrument and is no evidence that hints pay. */
function obedient({ body }) {
  const name = /Trails:|not available/.test(JSON.stringify(body.messages)) ? 'new_mail' : 'old_mail';
  return { calls: [{ name, args: { to: 7 } }], usage: { input: 1000, cached: 600, output: 100 } };
}

async function setUp(api = 'openai', script = obedient) {
  const { url, requests } = await startModelServer(script);
  const endpoint = {
    model: { api, name: '<b>scripted', url: api === 'openai' ? `${url}/v1` : url },
    usdPerMillionTokens: { input: 10, cached: 1, output: 20 },
    recording: join(temporaryFolder(), 'responses.jsonl'),
  };
  const plan = { settings: settingsSchema.parse({}), onProgress() {} };

  const study = (maxUsd, { runs = workload.runs, axes = [] } = {}) =>
    runStudy({ ...workload, runs }, { ...plan, axes, endpoint: { ...endpoint, maxUsd } });

  return { requests, study };
}

test.each(['openai', 'anthropic'])('counts and prices the tokens of both arms over %s', async (api) => {
  const report = await (await setUp(api)).study(10);
  const [control, hinted] = report.arms;

  expect(control.figures).toMatchObject({
    success: { value: 100 },
    firstTry: { value: 0 },
    attempts: { value: 2 },
    tokensPerSuccess: { value: 2200 },
    cachedPerSuccess: { value: 1200 },
    usdPerSuccess: { value: 0.0132 },
  });
  expect(hinted.change.figures.tokensPerSuccess.value).toBeCloseTo(-hinted.figures.hinted.value / 2, 2);
  expect(hinted.figures.hinted.value).toBeGreaterThan(0);
  expect(pageOf(report)).toContain('&lt;b&gt;scripted');
});

test('stops short of the cap, goes on from there, and is then exact and free', async () => {
  const { study, requests } = await setUp();

  await expect(study(0.06)).rejects.toMatchObject({ code: 'spending_cap' });
  expect(requests.length).toBeGreaterThan(0);
  expect(requests.length * 0.0066).toBeLessThan(0.06);

  const report = await study(10);
  const count = requests.length;
  expect(await study(0)).toEqual(report);
  expect(requests).toHaveLength(count);
});

test('a model that says it is done, without meeting the goal, has failed', async () => {
  const { arms } = await (await setUp('openai', () => ({ text: 'Sent!' }))).study(10);

  expect(arms[0].figures).toMatchObject({ success: { value: 0 }, tokensPerSuccess: { value: null } });
});

test('history gives the first task its hint, and tool search names its matches in the same place', async () => {
  const { study, requests } = await setUp();
  const history = workload.runs.map((run) => ({ ...run, history: true }));
  const runs = [...history, { ...workload.runs[0], task: 'mail letter 99', group: 'mail' }];

  const { arms } = await study(10, { runs, axes: ['search'] });

  expect(arms.map(({ name, tasks }) => [name, tasks.map(({ calls }) => calls.length)])).toEqual([
    ['no hints', [2]],
    ['trails', [1]],
    ['tool search', [2]],
  ]);
  expect(requests.at(-1).body.messages[1].content).toMatch(/^mail letter 99\n\nTool search: .*old_mail/);
  expect(JSON.stringify(arms)).not.toContain('letter');
});

test('a task is offered only what is available to it, and no hint names anything else', async () => {
  const { study, requests } = await setUp();
  const history = workload.runs.map((run) => ({ ...run, history: true }));

  await study(10, { runs: [...history, { ...workload.runs[0], available: ['old_mail'] }], axes: ['search'] });

  expect(requests[0].body.tools).toHaveLength(1);
  expect(JSON.stringify(requests.map(({ body }) => [body.tools, body.messages[1]]))).not.toContain(
    'new_mail',
  );
});

test('an optional call works, and is neither needed nor enough', async () => {
  const calls = [
    { capability: 'old_mail', ok: true, result: 'kept as a draft', optional: true },
    { capability: 'new_mail', ok: true, args: { to: 'ada' }, result: 'sent' },
  ];
  const resultOfCalling = async (name) => {
    const usage = { input: 10, output: 1 };
    const { study } = await setUp('openai', () => ({ calls: [{ name, args: { to: 'Ada' } }], usage }));
    return (await study(10, { runs: [{ task: 'mail ada', calls }] })).arms[0].tasks[0];
  };

  expect(await resultOfCalling('new_mail')).toMatchObject({ isSuccess: true });
  expect(await resultOfCalling('old_mail')).toMatchObject({
    isSuccess: false,
    calls: Array(3).fill({ capability: 'old_mail', ok: true }),
  });
});

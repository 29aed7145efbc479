// The cap on the command line, with scripted programs that keep their own bill.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startModelServer } from '../support/model-server.js';
import { projectWith, script } from './project.js';

const CRASH = 'if (fs.existsSync("crash")) { fs.rmSync("crash"); process.kill(process.ppid, 9) }';

/** It adds its price to the file `bill`. While the file `crash` is there, it kills the command that started it. */
function paid(id, price, { review, ...settings } = {}) {
  const pay = `fs.appendFileSync("bill", "${price}\\n"); ${CRASH};`;
  const approve = script(`${pay} console.log('{"approved": true}')`);
  const command = { run: script(`${pay} console.log("done")`), review: review ? approve : undefined };
  return { id, costUsd: price, command, ...settings };
}

async function projectOf(agents, settings, files) {
  const project = await projectWith([], { agents, ...settings }, files);
  const file = join(project.folder, 'bill');
  const bill = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(Number) : []);
  return { ...project, bill };
}

const reviewed = { policy: { quorum: { default: 'majority' } } };

test('reviews of a known price are within the cap', async () => {
  const { run, bill } = await projectOf(
    [...'abcd'].map((id) => paid(id, 0.9, { review: true })),
    reviewed,
  );

  const { exitCode, stderr } = await run(['run', 'Do it', '--max-usd', '1']);

  expect([exitCode, bill()]).toEqual([1, []]);
  expect(stderr).toContain('for up to $3.60 more');
});

test('a reviewer of unknown cost is not reported as free', async () => {
  const agents = [
    paid('coder', 0.4, { skills: ['coding'] }),
    paid('rev', 0.1, { review: true, costUsd: undefined }),
  ];
  const { run } = await projectOf(agents, reviewed);

  const { stderr } = await run(['run', 'Do it', '--capability', 'coding', '--max-usd', '0.5']);

  expect(stderr).toContain('It cost at least $0.40 of $0.50: the cost of 1 request to rev is unknown.');
});

test('a run that a crash took counts against the cap, and in the cost', async () => {
  const { run, bill } = await projectOf([paid('coder', 0.9)], {}, { crash: '' });
  const command = ['run', 'Do it', '--id', 't1', '--max-usd', '1'];

  expect((await run(command)).signal).toBe('SIGKILL');

  expect((await run(command)).stderr).toContain('It cost about $0.90 of $1.00.');
  expect(bill()).toEqual([0.9]);
});

test('a small cap spends nothing on a large task that was interrupted', async () => {
  const agents = [paid('coder', 20, { skills: ['coding'] }), paid('cheap', 0.01, { skills: ['small'] })];
  const { run, bill } = await projectOf(agents, {}, { crash: '' });

  await run(['run', 'Big job', '--capability', 'coding', '--max-usd', '50']);
  await run(['run', 'Small job', '--capability', 'small', '--max-usd', '0.05']);
  const { stdout } = await run(['resume', '--max-usd', '1']);

  expect(bill()).toEqual([20, 0.01]);
  expect(stdout).toContain('over_budget');
});

test('a command that died before it printed its result prints it when run again, and the next time is a new task', async () => {
  const { run, bill } = await projectOf(
    [paid('coder', 0.4)],
    {},
    {
      'die.cjs':
        'if (process.argv.includes("run")) process.stdout.write = () => process.kill(process.pid, 9);',
    },
  );

  expect((await run(['run', 'Do it'], { env: { NODE_OPTIONS: '--require ./die.cjs' } })).signal).toBe(
    'SIGKILL',
  );
  expect((await run(['run', 'Do it'])).stdout).toBe('done');
  expect(bill()).toEqual([0.4]);

  await run(['run', 'Do it']);
  expect(bill()).toEqual([0.4, 0.4]);
});

test('a host is told its share of the cap, and not all of it', async () => {
  // A stand-in for Claude Code that spends nine tenths of what it is allowed.
  const host = `
    const cost = 0.9 * process.argv[process.argv.indexOf('--max-budget-usd') + 1];
    const result = require('fs').readFileSync(0, 'utf8').includes('approved') ? '{"approved": true}' : 'done';
    require('fs').appendFileSync('bill', cost + '\\n');
    console.log(JSON.stringify({ type: 'result', subtype: 'success', is_error: false, total_cost_usd: cost, result }));`;
  const command = { preset: 'claude-code', run: [process.execPath, 'host.cjs'], review: true };
  const { json, bill } = await projectOf(
    [...'abc'].map((id) => ({ id, command })),
    reviewed,
    { 'host.cjs': host },
  );

  const { status, costUsd } = await json('run', 'Do it', '--max-usd', '4');

  expect([status, bill().length]).toEqual(['committed', 3]);
  expect(costUsd).toBeCloseTo(bill().reduce((sum, usd) => sum + usd));
  expect(costUsd).toBeLessThanOrEqual(4);
});

test.each([
  [1, 3],
  [0, 0],
])('under a cap of $%d, a model that never stops calling tools is asked %d times', async (cap, calls) => {
  const usage = { input: 100_000, output: 0 };
  const { url, requests } = await startModelServer(({ body }) =>
    JSON.stringify(body).includes('confidence')
      ? { text: '{"confidence": 0.9, "subtasks": ["work"]}', usage }
      : { calls: [{ name: 'look' }], usage },
  );
  const model = {
    api: 'openai',
    name: 'scripted',
    url: `${url}/v1`,
    usdPerMillionTokens: { input: 3, output: 15 },
  };
  const { json } = await projectOf([{ id: 'm', model }]);

  expect(await json('run', 'Do it', '--max-usd', String(cap))).toMatchObject({
    reason: 'over_budget',
    costUsd: expect.closeTo(0.3 * calls),
  });
  expect(requests).toHaveLength(calls);
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { postgresStore } from '../../src/entries/stores/postgres.js';
import { openTrails } from '../../src/entries/trails.js';
import { checkout, formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';
import { newNetwork } from './network.js';
import { startStores } from './stores.js';

const { postgres } = await startStores({ etcd: false });

const TASK = 'Fix the failing login test';
const ROUTE = ['grep', 'edit'];
const tools = ROUTE.map((id) => ({ id }));
const calls = ROUTE.map((capability) => ({ capability, ok: true }));
const runOf = (id) => ({ id, task: TASK, calls, outcome: 'accepted' });

async function trailsOn(url, options = {}) {
  const trails = await openTrails({ store: postgresStore({ url }), ...options });
  onTestFinished(() => trails.close());
  return trails;
}

async function learnedDatabase() {
  const url = await postgres.createDatabase();
  const trails = await trailsOn(url);

  await trails.register(tools);
  await trails.recordMany(['a', 'b', 'c', 'd', 'e'].map(runOf));
  return { url, trails };
}

/** As a serverless function does: it awaits only `flush`, and is then ended without warning. */
async function inFreshProcess(url, code) {
  const program = `
    import { postgresStore } from 'formicary/stores/postgres';
    import { openTrails } from 'formicary/trails';

    const trails = await openTrails({ store: postgresStore({ url: process.env.URL }), hints: { withhold: 0 } });
    const chat = (id) => trails.conversation({ id });
    ${code};
    await trails.flush();
    process.kill(process.pid, 'SIGKILL');`;

  const options = { cwd: checkout, env: { URL: url }, reject: false };
  const { stdout, stderr } = await execa(process.execPath, ['--input-type=module', '-e', program], options);
  expect(stderr).toBe('');
  return stdout;
}

test('with each turn in a fresh process, a route is learned and hinted', async () => {
  const url = await postgres.createDatabase();
  await inFreshProcess(url, `trails.register(${JSON.stringify(tools)})`);

  await Promise.all(
    ['a', 'b', 'c'].map(async (id) => {
      await inFreshProcess(url, `chat('${id}').prompt({ text: '${TASK}' })`);
      await inFreshProcess(url, `for (const call of ${JSON.stringify(calls)}) chat('${id}').returned(call)`);
      await inFreshProcess(url, `chat('${id}').delivered(); chat('${id}').verdict('accepted')`);
    }),
  );

  const hint = await inFreshProcess(url, `console.log((await chat('d').prompt({ text: '${TASK}' })).hint)`);
  expect(hint).toMatch(/grep.*edit/s);
});

test('instances that write at once lose no run, count none twice, and advise alike', async () => {
  const url = await postgres.createDatabase();
  const all = await Promise.all([1, 2, 3].map(() => trailsOn(url, { now: () => 1_800_000_000_000 })));
  await all[0].register(tools);

  await Promise.all(
    all.map(async (trails, instance) => {
      for (let run = 0; run < 20; run += 1) {
        await Promise.all([
          trails.record(runOf(`${instance}-${run}`)),
          trails.record(runOf(`shared-${run}`)),
        ]);
        await trails.consult({ task: TASK });
      }
    }),
  );
  const advice = await Promise.all(all.map((trails) => trails.consult({ task: TASK })));

  expect(await all[0].log({ limit: 1000 })).toHaveLength(80);
  expect(advice).toEqual([advice[0], advice[0], advice[0]]);
});

test('a consult that is too slow gives no hint, and logs none as shown', async () => {
  const { url, trails: near } = await learnedDatabase();
  const network = newNetwork();
  const far = await trailsOn(await network.reach(url), { hints: { timeoutMs: 100, withhold: 0 } });
  onTestFinished(() => network.close());

  network.cut();
  expect(await far.consult({ task: TASK })).toEqual({ next: [], route: [], avoid: [], hint: undefined });
  expect(await far.hint({ id: 'late', task: TASK })).toMatchObject({ status: 'silent', hint: undefined });
  network.heal();
  await far.flush();

  expect((await near.consult({ task: TASK })).route).toEqual(ROUTE);
  expect(await postgres.query(`SELECT seq FROM formicary.trail_entries WHERE task = 'late'`, url)).toEqual(
    [],
  );
});

test('a run that is recorded while PostgreSQL is down is refused by name, and one after it is stored', async () => {
  const { url, trails } = await learnedDatabase();

  await postgres.stop();
  const refusal = await trails.record(runOf('f')).catch((error) => error);
  await postgres.start();
  await trails.record(runOf('f'));

  expect(refusal.code).toBe('store_unavailable');
  expect(refusal.message).not.toContain(new URL(url).password);
  expect(await trails.log()).toHaveLength(6);
});

test("with cluster.postgres alone, the commands use the team's trails", async () => {
  const { url } = await learnedDatabase();
  const cwd = temporaryFolder({ 'formicary.yaml': 'cluster:\n  postgres: { urlEnv: DATABASE_URL }\n' });
  const run = (...args) => formicary(args, { cwd, env: { DATABASE_URL: url } });

  expect((await run('trails', 'hint', TASK)).stdout).toMatch(/grep.*edit/s);
  expect((await run('doctor')).stdout).toContain('5 tasks in PostgreSQL');
  expect(existsSync(join(cwd, '.formicary/trails.db'))).toBe(false);
});

test('an address of another kind is refused without being repeated', () => {
  expect(() => postgresStore({ url: 'mysql://ada:secret@127.0.0.1/x' })).toThrow(
    /^The url is not a PostgreSQL/,
  );
});

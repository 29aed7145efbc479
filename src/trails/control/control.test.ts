import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoryTrailStore } from '../../stores/memory/trail-store.js';
import { DAY, fixTask, someTrails, worked } from '../trails.fixture.js';

const task = fixTask(3);

test('a repeated run id changes nothing, and scopes share nothing', async () => {
  const { trails, learnFixes } = await someTrails();
  await learnFixes(10, worked('edit'), { scope: 'a' });
  const repeat = { id: 'run-0', task, calls: worked('jest'), outcome: 'accepted', scope: 'a' };

  expect(await trails.recordMany([repeat])).toEqual({ added: 0 });
  expect((await trails.consult({ task, scope: 'a' })).route).toEqual(['edit']);
  expect((await trails.consult({ task, scope: 'b' })).route).toEqual([]);
  expect(await trails.log()).toEqual([]);
});

test('the report compares tasks whose hint was shown with those where it was withheld', async () => {
  const { trails, learn, learnFixes } = await someTrails({ hints: { withhold: 0.5 } });
  await learnFixes(10);
  for (let n = 0; n < 30; n++) {
    const { hint } = await trails.hint({ id: `live-${n}`, task });
    await learn(task, worked('grep', 'edit', 'jest'), { id: `live-${n}`, tokens: hint ? 500 : 900 });
  }

  const { hints, neverUsed } = await trails.report();
  expect(hints.shown).toMatchObject({ right: { value: 1 }, medianTokens: { value: 500 } });
  expect(hints.withheld.medianTokens.value).toBe(900);
  expect(hints.shown.tasks + hints.withheld.tasks).toBe(30);
  expect(neverUsed).toContain('weather');
});

test.each([
  [{}, 'observed'],
  [{ withhold: 0 }, 'shown'],
  [{ withhold: 0, mode: 'observe' }, 'observed'],
])('with the settings %j a hint is %s, and lessons are given', async (hints, status) => {
  const { trails, learnFixes } = await someTrails({ hints });
  await learnFixes(10);

  expect(await trails.hint({ id: 'a', task })).toMatchObject({ status });
  expect(await trails.lessons.list()).toMatchObject({ isSilent: false });
});

test('a pin is shown under the default settings', async () => {
  const { trails } = await someTrails({ hints: {} });
  await trails.pin({ name: 'fixes', mode: 'sequence', capabilities: ['grep', 'edit'], whenToUse: task });

  expect(await trails.hint({ id: 'a', task })).toMatchObject({ status: 'shown', route: ['grep', 'edit'] });
});

test('observe mode shows no hint, and a pause also stops learning', async () => {
  const { trails, learnFixes } = await someTrails({ hints: { mode: 'observe' } });
  await learnFixes(10);
  expect(await trails.hint({ id: 'a', task })).toEqual({ status: 'observed', route: [], hint: undefined });

  await trails.pause();
  await learnFixes(1);
  expect((await trails.hint({ id: 'b', task })).status).toBe('paused');
  expect((await trails.report()).runs).toBe(10);
});

test('a user who is forgotten leaves no trace in the advice of another process', async () => {
  const store = memoryTrailStore();
  const [one, other] = [await someTrails({ store }), await someTrails({ store })];
  const cold = await other.trails.consult({ task });
  await one.learnFixes(10, worked('edit'), { user: 'u1' });
  expect((await other.trails.consult({ task })).route).toEqual(['edit']);

  expect(await one.trails.forget({ user: 'u1' })).toEqual({ tasks: 10 });
  expect(await other.trails.consult({ task })).toEqual(cold);
});

test('text expires before its lesson does', async () => {
  const { trails, clock, learnFixes } = await someTrails({ privacy: { textDays: 1, runDays: 5 } });
  await learnFixes(10);
  clock.now += 2 * DAY;
  expect((await trails.log())[0].task).toBeUndefined();
  expect((await trails.consult({ task })).route).not.toEqual([]);

  clock.now += 5 * DAY;
  expect((await trails.graph()).runs).toBe(0);
  expect(await trails.log()).toEqual([]);
});

test('importing twice or in any order gives one result', async () => {
  const routes = fc.array(fc.subarray(['grep', 'edit', 'jest']), { maxLength: 8 });

  await fc.assert(
    fc.asyncProperty(routes, routes, async (...teams) => {
      const exports = [];
      for (const [team, runs] of teams.entries()) {
        const { trails, learn } = await someTrails();
        for (const [n, route] of runs.entries())
          await learn(fixTask(n), worked(...route), { id: `${team}-${n}` });
        exports.push(await trails.export());
      }

      const after = async (order) => {
        const { trails } = await someTrails();
        for (const team of order) {
          await trails.import(exports[team]);
          await trails.consult({ task });
        }
        return [await trails.consult({ task }), await trails.export()];
      };
      expect(await after([0, 1, 0])).toEqual(await after([1, 0]));
      expect(exports.join()).not.toContain('failing');
    }),
    { numRuns: 10 },
  );
});

test('no secret is in an export, wherever it came in', async () => {
  const { trails, learn } = await someTrails();
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const inputSchema = { properties: { key: { default: token } } };

  await trails.register([{ id: 'query', description: 'Asks postgres://app:hunter2@db/shop', inputSchema }]);
  await trails.pin({ name: 'rotation', capabilities: ['query'], whenToUse: `rotate ${token}` });
  await learn(`rotate ${token} today`, [{ capability: 'query', ok: true, args: { key: token, [token]: 1 } }]);

  const exported = await trails.export({ withText: true });
  expect(exported).toContain('rotate [redacted] today');
  expect(exported).toContain('"args":["key"]');
  expect(exported).not.toMatch(/ghp_|hunter2/);
});

test('an export with a bad line is refused whole, by its line', async () => {
  const source = await someTrails();
  await source.learnFixes(1);
  const { trails } = await someTrails();

  await expect(trails.import(`${await source.trails.export()}<<<<<<< HEAD`)).rejects.toThrow(
    'the export:10: the line is not JSON',
  );
  expect(await trails.log()).toEqual([]);
});

test('enrichment helps ranking, and a failure keeps the raw text', async () => {
  const { trails } = await someTrails();
  const result = await trails.enrich(({ id }) =>
    id === 'forecast' ? 'Says if you need an umbrella' : Promise.reject(new Error('busy')),
  );

  expect(result.enriched).toEqual(['forecast']);
  expect(result.warnings).toContainEqual({ id: 'grep', cause: 'busy' });
  expect((await trails.consult({ task: 'umbrella today?' })).next[0].id).toBe('forecast');
});

test('another embedder embeds the stored texts afresh', async () => {
  const store = memoryTrailStore();
  await (
    await someTrails({ store, embedder: { id: 'a', embed: (texts) => texts.map(() => [1, 0]) } })
  ).learnFixes(5);

  const embed = (texts) => texts.map((text) => (/fix|mend/.test(text) ? [1, 0, 0] : [0, 1, 0]));
  const { trails } = await someTrails({ store, embedder: { id: 'b', embed } });
  expect((await trails.explain({ task: 'mend' })).similar[0].route).toEqual(['grep', 'edit', 'jest']);
});

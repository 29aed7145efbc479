import { expect, test } from 'vitest';
import { seededRandom } from '../../base/random.js';
import { settingsSchema } from '../settings.js';
import { DAY, someTrails, worked } from '../trails.fixture.js';
import { explorationRate, thetaOf } from './published.js';

const under = (published) => settingsSchema.parse({ published });

test.each([
  [{ tokens: 1000 }, 0.35],
  [{}, 0.35],
  [{ tokens: 500 }, 0.65],
  [{ tokens: 1 }, 0.65],
  [{ tokens: 9000 }, 0.2],
  [{ outcome: 'iterated' }, 0.14],
  [{ outcome: 'abandoned' }, 0.05],
])('a run with %o leaves pheromone %f', async (run, pheromone) => {
  const { learn, edge } = await someTrails();
  await learn('task', worked('grep'), run);

  expect((await edge(null, 'grep')).pheromone).toBeCloseTo(pheromone);
});

test('pheromone stops at 1, halves in a half-life and stops at its floor, while counts fade to zero', async () => {
  const { learnFixes, edge, clock } = await someTrails();
  await learnFixes(5);
  clock.now += 7 * DAY;
  expect((await edge('grep', 'edit')).pheromone).toBeCloseTo(0.5);

  clock.now += 700 * DAY;
  expect(await edge('grep', 'edit')).toMatchObject({ pheromone: 0.05, successes: expect.closeTo(0) });
});

test('failed calls and unused definitions count as failures', async () => {
  const { learn, edge } = await someTrails();
  await learn('task', [...worked('grep'), { capability: 'jest', ok: false }], {
    loaded: ['grep', 'weather'],
  });

  expect(await edge('grep', 'jest')).toMatchObject({ successes: 0, failures: 1 });
  expect(await edge(null, 'weather')).toMatchObject({ failures: 1 });
  expect(await edge(null, 'grep')).toMatchObject({ successes: 1, failures: 0 });
});

test('the published score is θ · τ^α · η^β', async () => {
  const embedder = {
    id: 'axes',
    embed: (texts) => texts.map((text) => (/^(grep|task)/.test(text) ? [1, 0] : [0, 1])),
  };
  const { trails, learn } = await someTrails({
    ranking: 'published',
    published: { policy: 'q0', q0: 1 },
    embedder,
  });
  await learn('task', worked('edit'));

  const [first, second] = (await trails.consult({ task: 'task' })).next;
  expect([first.id, second.id]).toEqual(['grep', 'edit']);
  expect(first.probability / second.probability).toBeCloseTo(
    ((1 / 2) * 0.05 * 1) / ((2 / 3) * 0.35 * 0.05 ** 2),
  );
});

test('Thompson draws have the mean and variance of their Beta', () => {
  const random = seededRandom(1);
  const settings = under({});
  const draws = Array.from({ length: 20_000 }, () =>
    thetaOf({ successes: 7, failures: 1 }, 8, settings, random),
  );
  const mean = (values) => values.reduce((a, b) => a + b) / values.length;

  expect(mean(draws)).toBeCloseTo(0.8, 2);
  expect(mean(draws.map((draw) => (draw - 0.8) ** 2))).toBeCloseTo((8 * 2) / (100 * 11), 3);
});

test('UCB adds its bonus to the mean', () => {
  const theta = thetaOf({ successes: 2, failures: 1 }, 9, under({ policy: 'ucb' }), seededRandom(1));
  expect(theta).toBeCloseTo(3 / 5 + 1.4 * Math.sqrt(Math.log(10) / 4));
});

test('epsilon rises with the shortfall, up to its cap and within the budget', () => {
  const rate = (published, outcomes) =>
    explorationRate(under({ policy: 'epsilon', explorationBudget: 1, ...published }), outcomes);

  expect(rate({}, [1, 1])).toBeCloseTo(0.2);
  expect(rate({}, [1, 0])).toBeCloseTo(0.35);
  expect(rate({ epsilon: 0.8 }, [0])).toBeCloseTo(0.9);
  expect(rate({ explorationBudget: 0.25 }, [0])).toBeCloseTo(0.25);
});

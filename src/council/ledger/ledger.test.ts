import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bystander, councilOf, reviewer, task, voter, worker } from '../../../test/support/council.js';
import { Ledger } from './ledger.js';

const DAY = 86_400_000;

const outcome = (taskId, quality, extra) => ({
  ...{ kind: 'outcome', at: 0, agent: 'a', capability: 'coding', subtaskId: 'work', attempt: 1 },
  ...{ taskId, quality, source: 'verdict', endorsed: false, ...extra },
});

function ledgerOf(entries) {
  const ledger = new Ledger();
  for (const entry of entries) {
    ledger.add(entry);
    ledger.reputations(0);
  }
  return ledger;
}

const viewOf = (entries, now = 0) => ledgerOf(entries).reputation('a', 'coding', now);

test('the score is a moving average from 0.5', () => {
  expect(viewOf([]).score).toBe(0.5);
  expect(viewOf([outcome('1', 1), outcome('2', 0)]).score).toBeCloseTo(0.85 * (0.85 * 0.5 + 0.15));
});

test('each capability has its own view, beside the overall one', () => {
  const views = ledgerOf([outcome('1', 1), outcome('2', 0, { capability: 'Writing' })]).reputations(0);

  expect(views.map(({ capability, successes, attempts }) => [capability, successes, attempts])).toEqual([
    [undefined, 1, 2],
    ['coding', 1, 1],
    ['writing', 0, 1],
  ]);
});

test('an endorsement counts only with a success', () => {
  expect(viewOf([outcome('1', 1, { endorsed: true })]).score).toBeCloseTo(0.585);
  expect(viewOf([outcome('1', 0, { endorsed: true })]).score).toBeCloseTo(0.425);
});

test('a score holds for 30 idle days, then drifts back', () => {
  const scoreAfter = (days) => viewOf([outcome('1', 1)], days * DAY).score;

  expect(scoreAfter(30)).toBeCloseTo(0.575);
  expect(scoreAfter(60)).toBeCloseTo(0.5375);
  expect(scoreAfter(1000)).toBeCloseTo(0.5);
});

test('calibration shows the mean gap, and the expected calibration error what cancels out in it', () => {
  const view = viewOf([outcome('1', 0, { confidence: 0.9 }), outcome('2', 1, { confidence: 0.3 })]);

  expect(view.overconfidence).toBeCloseTo(0.1);
  expect(view.calibration).toBeCloseTo(0.9);
  expect(view.expectedCalibrationError).toBeCloseTo(0.8);
  expect(view.brier).toBeCloseTo(0.65, 2);
});

test('a Brier score above 0.3 discounts an agent', () => {
  const trustAfter = (quality) => {
    const entries = [...'12345'].map((id) => outcome(id, quality, { confidence: 0.9 }));
    return ledgerOf(entries).trackRecords(['a'], 'coding', 0)[0].trust;
  };

  expect(trustAfter(1)).toBe(1);
  expect(trustAfter(0)).toBeCloseTo(1 - (0.81 - 0.3));
});

test('a later truth gives the same ledger as knowing it from the start', () => {
  const quality = fc.double({ min: 0, max: 1, noNaN: true });

  fc.assert(
    fc.property(fc.array(fc.tuple(quality, quality, quality)), (tasks) => {
      const verdicts = tasks.map(([confidence, verdict], id) => outcome(`${id}`, verdict, { confidence }));
      const truths = tasks.map(([confidence, , truth], id) => outcome(`${id}`, truth, { confidence }));

      expect(viewOf([...verdicts, ...truths.toReversed()])).toEqual(viewOf(truths));
    }),
  );
});

test('a late truth keeps the time of the work that it is about', () => {
  const ledger = ledgerOf([outcome('1', 1), outcome('2', 1, { at: DAY }), outcome('1', 0, { at: 9 * DAY })]);

  expect(ledger.trend('a').map(({ at }) => at)).toEqual([0, DAY]);
});

test('a reported outcome takes the place of the verdict, however often it is reported', async () => {
  const council = await councilOf([worker('a')]);
  await council.submit(task());

  await council.reportOutcome({ taskId: 't1', subtaskId: 'work', quality: 0 });
  await council.reportOutcome({ taskId: 't1', subtaskId: 'work', quality: 0 });

  expect(await council.reputation('a', 'coding')).toMatchObject({ attempts: 1, successes: 0, score: 0.425 });
  expect(await council.scoreTrend('a')).toMatchObject([{ score: 0.425 }]);
});

test('a review against the majority that proves right counts 1.5 times, and three tell the operator', async () => {
  const agents = [worker('a'), reviewer('x', true), reviewer('y', true), reviewer('sceptic', false)];
  const council = await councilOf(agents, { quorum: 'majority' });
  const proveWrong = async (taskId) => {
    await council.submit(task(taskId));
    await council.reportOutcome({ taskId, quality: 0 });
  };

  await proveWrong('t1');
  expect((await council.reputation('sceptic')).score).toBeCloseTo(0.5 + 1.5 * 0.15 * 0.5);
  expect((await council.reputation('x')).score).toBe(0.5);

  await proveWrong('t2');
  expect(await council.rulesToReview()).toEqual([]);
  await proveWrong('t3');
  expect(await council.rulesToReview()).toEqual(['coding']);

  await council.reportOutcome({ taskId: 't3', quality: 1 });
  expect((await council.reputation('sceptic')).vindicatedDissents).toBe(2);
});

test('a vote against an elected leader who then fails is vindicated', async () => {
  const voters = [voter('x', 'a'), voter('y', 'a'), voter('sceptic', 'b'), bystander('idle')];
  const council = await councilOf([worker('a', 0.9), worker('b', 0.5), ...voters], {
    check: ({ output }) => output === 'b',
  });

  await council.submit(task());

  expect((await council.reputation('sceptic')).vindicatedDissents).toBe(1);
  expect((await council.reputation('x')).vindicatedDissents).toBe(0);
});

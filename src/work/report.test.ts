import { expect, test } from 'vitest';
import { fold } from './apply.js';
import { contributionsIn, reportOf } from './report.js';

let tasks = 0;

function attempt(agent, usd = 1) {
  const taskId = `t${++tasks}`;
  return [
    { type: 'spent', run: taskId, agent, purpose: 'attempt', usd },
    { type: 'attempted', taskId, number: 1, agent, commit: taskId, files: [] },
  ];
}

const delivery = (agent, usd) => [...attempt(agent, usd), { type: 'delivered', agent, branch: {} }];
const queued = { type: 'queued', title: '' };
const merged = { type: 'merged', commit: 'c' };
const reply = (source) => ({ type: 'replied', source, text: '' });
const dropped = (cause) => ({ type: 'dropped', cause });

const itemOf = (events) => fold('BL-1', [queued, ...events.flat()]);
const reportOn = (...logs) => reportOf(contributionsIn(logs.map(itemOf)));

test.each([
  ['merged as it came', [delivery('a'), merged], ['mergedAsDelivered']],
  ['merged after main moved', [delivery('a'), reply('check'), delivery('a'), merged], ['mergedAsDelivered']],
  ['merged after a reply', [delivery('a'), reply('person'), delivery('a'), merged], ['changed']],
  ['merged by rule', [delivery('a'), { type: 'merging', byRule: true }, merged], ['mergedByRule']],
  ['rejected', [delivery('a'), dropped('rejected')], ['dropped']],
  ['cancelled', [delivery('a'), dropped('cancelled')], []],
  ['cancelled and begun again', [delivery('a'), dropped('cancelled'), queued, delivery('a')], ['open']],
  [
    'rejected and begun again',
    [delivery('a'), dropped('rejected'), queued, delivery('a')],
    ['dropped', 'open'],
  ],
  ['reverted', [delivery('a'), merged, reply('revert')], ['dropped']],
  ['finished by another', [attempt('a'), delivery('b'), merged], ['undelivered']],
])('a change that was %s counts so', (_story, events, fates) => {
  expect(contributionsIn([itemOf(events)])[0]).toMatchObject({ agent: 'a', fates });
});

test('the cost per merged change includes failures, and leaves out open items and reviews', () => {
  const review = { type: 'spent', run: 'r', agent: 'a', purpose: 'review', usd: 0.5 };

  const [a] = reportOn(
    [delivery('a', 1), merged],
    [attempt('a', 2), delivery('b'), review, merged],
    [delivery('a', 4)],
  );

  expect(a).toMatchObject({ costPerMergedUsd: 3, spentUsd: 7.5, open: 1 });
});

test('an unknown cost is not taken for zero', () => {
  const [unpriced, ...rest] = delivery('a');

  const [a] = reportOn([delivery('a'), merged], [{ ...unpriced, usd: undefined }, ...rest, merged]);

  expect([a.costPerMergedUsd, a.spentUsd]).toEqual([undefined, undefined]);
});

test('intervals are wide for few items, and narrow for many', () => {
  const logs = (count) =>
    Array.from({ length: count }, (_, index) => [delivery('a'), index % 5 ? merged : dropped('rejected')]);
  const about = (low, high) => ({ low: expect.closeTo(low), high: expect.closeTo(high) });

  expect(reportOn(...logs(5))[0]).toMatchObject({
    asDeliveredShare: 0.8,
    asDeliveredInterval: about(0.376, 0.964),
    costPerMergedInterval: about(1.038, 2.663),
  });
  expect(reportOn(...logs(100))[0].asDeliveredInterval).toEqual(about(0.711, 0.867));
});

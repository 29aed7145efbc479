import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mayOverlap } from '../base/globs.js';
import { forecast, planOf } from './plan.js';

const item = (id, facts = {}) => ({
  id,
  status: 'open',
  isWork: true,
  rank: 9,
  waitingFor: [],
  files: [],
  ...facts,
});
const options = (given = {}) => ({ stack: false, branches: new Set(), known: new Map(), ...given });
const startsIn = ({ starts }) => starts.map(({ item, onto }) => [item.id, ...onto].join(' on '));

test('an item is as urgent as the most urgent one that waits for it', () => {
  const items = [
    item('A', { rank: 1 }),
    item('D', { rank: 0, waitingFor: ['C'] }),
    item('C', { rank: 3, waitingFor: ['B'] }),
    item('B', { rank: 3 }),
  ];

  expect(startsIn(forecast(items, options({ stack: true }), 9))).toEqual(['B', 'C on B', 'D on C', 'A']);
  expect(startsIn(forecast(items, options(), 9))).toEqual(['B', 'A']);
});

test('each item that cannot start says why', () => {
  const items = [
    item('HELD', { status: 'in progress', claim: { by: 'Other', isOurs: false }, files: ['src/api/**'] }),
    item('BY-HAND', { status: 'in review', files: ['docs'] }),
    item('CLASH', { files: ['src/api/user.ts'] }),
    item('ON-TOP', { files: ['docs/a.md'] }),
    item('NEW', { whyNot: 'nobody has accepted it' }),
    item('LATER', { waitingFor: ['NEW'] }),
    item('BRANCHED'),
    item('DROPPED', { wasDropped: true }),
  ];
  const { starts, waits } = planOf(items, options({ stack: true, branches: new Set(['BRANCHED']) }));

  expect(starts).toEqual([]);
  expect(Object.fromEntries(waits.map(({ id, why }) => [id, why]))).toEqual({
    CLASH: 'HELD is changing the same files',
    'ON-TOP': 'it waits for the merge of BY-HAND',
    NEW: 'nobody has accepted it',
    LATER: 'it depends on NEW',
    BRANCHED: 'the branch formicary/BRANCHED exists: delete or rename it',
    DROPPED: 'its change was dropped: name it to start again',
  });
  expect(startsIn(planOf(items, options({ only: 'DROPPED' })))).toEqual(['DROPPED']);
});

test('a forecast starts each item once, after what it depends on, and on top of what it overlaps', () => {
  const facts = fc.record({
    rank: fc.nat(3),
    waitingFor: fc.uniqueArray(fc.nat(7).map(String), { maxLength: 2 }),
    files: fc.subarray(['a', 'a/b', 'a*', 'c', 'cd/**']),
  });

  fc.assert(
    fc.property(fc.array(facts, { maxLength: 8 }), (all) => {
      const items = all.map((each, index) => item(String(index), each));
      const { starts, waits } = forecast(items, options({ stack: true }), Infinity);
      const started = starts.map(({ item }) => item.id);

      expect([...started, ...waits.map(({ id }) => id)].sort()).toEqual(items.map(({ id }) => id).sort());
      for (const { id } of waits)
        expect(items[id].waitingFor.every((each) => started.includes(each))).toBe(false);

      for (const [place, { item, onto }] of starts.entries()) {
        const before = starts.slice(0, place).map((start) => start.item);
        const below = before.filter(
          (other) =>
            item.waitingFor.includes(other.id) ||
            other.files.some((a) => item.files.some((b) => mayOverlap(a, b))),
        );
        expect(onto.toSorted()).toEqual(below.map(({ id }) => id).sort());
      }
    }),
  );
});

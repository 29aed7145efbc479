import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forecast, planOf } from './plan.js';

const item = (id, facts = {}) => ({ id, type: 'item', status: 'ready', waitingFor: [], files: [], ...facts });
const backlog = (items, branches = []) => ({
  items,
  branches: new Set(branches),
  isAccepted: (id) => id !== 'NEW',
});
const startsIn = ({ starts }) => starts.map(({ item, onto }) => [item.id, ...onto].join(' on '));

test('an item is as urgent as the most urgent one that waits for it', () => {
  const items = [
    item('A', { priority: 'P1' }),
    item('B', { priority: 'P3' }),
    item('C', { priority: 'P3', waitingFor: ['B'] }),
    item('D', { priority: 'P0', waitingFor: ['C'] }),
  ];

  expect(startsIn(forecast(backlog(items), { stack: true }, 9))).toEqual(['B', 'C on B', 'D on C', 'A']);
  expect(startsIn(forecast(backlog(items), { stack: false }, 9))).toEqual(['B', 'A']);
});

test('each item that cannot start says why', () => {
  const items = [
    item('HELD', { status: 'in progress', claim: { by: 'Other' }, files: ['src/api/**'] }),
    item('BY-HAND', { status: 'in review', files: ['docs'] }),
    item('CLASH', { files: ['src/api/user.ts'] }),
    item('ON-TOP', { files: ['docs/a.md'] }),
    item('LOOP', { waitingFor: ['LOOP'] }),
    item('AGAIN'),
    item('NEW'),
  ];

  expect(planOf(backlog(items, ['AGAIN']), { stack: true })).toEqual({
    starts: [],
    waits: [
      { id: 'CLASH', why: 'HELD is changing the same files' },
      { id: 'ON-TOP', why: 'it waits for the merge of BY-HAND' },
      { id: 'LOOP', why: 'it depends on LOOP' },
      { id: 'AGAIN', why: 'the branch formicary/AGAIN exists: delete or rename it' },
      { id: 'NEW', why: 'nobody has accepted it' },
    ],
  });
});

test('an item never starts beside one that it needs or shares a file with, only on top of it', () => {
  const ids = ['A', 'B', 'C', 'D', 'E'];
  const facts = fc.record({
    waitingFor: fc.subarray(ids, { maxLength: 2 }),
    files: fc.subarray(['x', 'y', 'z']),
  });

  fc.assert(
    fc.property(fc.array(facts, { minLength: 5, maxLength: 5 }), fc.boolean(), (all, stack) => {
      const { starts, waits } = forecast(backlog(ids.map((id, index) => item(id, all[index]))), { stack }, 9);

      expect(starts.length + waits.length).toBe(5);
      for (const [index, { item, onto }] of starts.entries()) {
        const earlier = starts.slice(0, index).map((start) => start.item);
        const sharing = earlier.filter(({ files }) => files.some((file) => item.files.includes(file)));

        expect(new Set(onto)).toEqual(new Set([...item.waitingFor, ...sharing.map(({ id }) => id)]));
        expect(earlier.map(({ id }) => id)).toEqual(expect.arrayContaining(onto));
        if (!stack) expect(onto).toEqual([]);
      }
    }),
  );
});

import { expect, test } from 'vitest';
import { SqliteWorkStore } from '../stores/sqlite/work-store.js';
import { Items } from './items.js';

const start = { base: 'a', onto: [], commit: 'a', parents: ['a'], conflicts: [] };
const round = { type: 'started', taskId: 't', start, leaders: ['ant'], excused: [], maxAttempts: 1 };

/** Two machines over one log. The first is running an item. */
async function twoMachines() {
  const store = new SqliteWorkStore(':memory:');
  const [one, other] = ['one', 'other'].map(
    (machine) => new Items(store, () => 0, { machine, send: async () => {}, receive: async () => {} }),
  );

  await one.give('A', { type: 'queued', title: 'A' });
  await one.take('A');
  await one.give('A', round);
  return { one, other };
}

test('a machine that has lost an item can store its cost, and no result, draft or pause', async () => {
  const { one, other } = await twoMachines();
  await other.take('A');

  await expect(one.give('A', { type: 'finished', agent: 'ant', summary: '' })).rejects.toThrow(
    'other has taken A over',
  );
  await expect(one.give('A', { type: 'paused', why: '' })).rejects.toThrow('other has taken A over');
  await one.give('A', { type: 'drafted', commit: 'b', ref: 'r', machine: 'one' });
  await one.give('A', { type: 'spent', run: '1', agent: 'ant', purpose: 'attempt', usd: 1 });

  const { state, account, draft, costs } = await other.get('A');
  expect([state, account, draft, costs[1].usd]).toEqual(['running', undefined, undefined, 1]);
});

test("an agent's conversation is resumed only on the machine that has it", async () => {
  const { one, other } = await twoMachines();
  await one.give('A', { type: 'asked', agent: 'ant', question: 'Which?', conversation: 'c' });

  await one.take('A');
  expect((await one.get('A')).next).toEqual({ agent: 'ant', conversation: 'c' });

  await other.take('A');
  expect((await other.get('A')).next).toEqual({ agent: 'ant' });
});

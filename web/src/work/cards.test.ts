import { expect, test } from 'vitest';
import { cardsOf } from './cards.js';

const row = (id, status, priority = 'P2') => ({ id, title: id, type: 'feature', status, priority });
const idsIn = (cards, name) => cards.filter(({ column }) => column === name).map(({ id }) => id);

test('blocked items lead their column by priority, and what was finished last leads Done', () => {
  const items = [
    row('typed', 'ready', 'P0'),
    row('blocked', 'blocked'),
    row('urgent', 'blocked', 'P0'),
    row('merged', 'done'),
    row('oldest', 'done'),
    row('older', 'done'),
  ];
  const cards = cardsOf({ items, ready: [], unaccepted: ['typed'] }, [
    { id: 'merged', state: 'merged', since: 1 },
  ]);

  expect(idsIn(cards, 'Waiting')).toEqual(['urgent', 'blocked', 'typed']);
  expect(idsIn(cards, 'Done')).toEqual(['merged', 'older', 'oldest']);
  expect(cards.find(({ id }) => id === 'typed').state).toBe('not accepted');
});

import { expect, test } from 'vitest';
import { seededRandom, shuffled } from './random.js';

test('a seed and its labels fix the stream', () => {
  const draw = (...args) => shuffled([1, 2, 3, 4, 5, 6, 7, 8], seededRandom(...args));

  expect(draw(1, 'a')).toEqual(draw(1, 'a'));
  expect(draw(1, 'a')).not.toEqual(draw(1, 'b'));
  expect(draw(1, 'a')).not.toEqual(draw(2, 'a'));
});

test('first draws are spread evenly over similar labels', () => {
  const tenths = new Array(10).fill(0);
  for (let task = 0; task < 5000; task++) tenths[Math.floor(seededRandom(1, `task-${task}`)() * 10)] += 1;

  expect(Math.min(...tenths)).toBeGreaterThan(430);
  expect(Math.max(...tenths)).toBeLessThan(570);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { strengthsOf, weightOf } from './strength.js';

const node = (agent, weight, attacks = [], supports = []) => ({ agent, weight, attacks, supports });
const piece = (value, uncertainty) => ({ type: 'historical', value, uncertainty, source: 'test' });

test('a supporter adds 0.4 of its strength, and an attacker takes 0.5', () => {
  const [target] = strengthsOf([node('a', 0.6), node('b', 0.5, [], ['a']), node('c', 0.8, ['a'])]);

  expect(target).toBeCloseTo(0.6 + 0.4 * 0.5 - 0.5 * 0.8, 3);
});

test('three positions that attack each other settle', () => {
  const all = ['a', 'b', 'c'];

  for (const strength of strengthsOf(all.map((agent) => node(agent, 0.9, all))))
    expect(strength).toBeCloseTo(0.6, 3);
});

test('a weak attacker does not help its target, and nobody supports themselves', () => {
  const contest = [node('a', 0.9, [], ['a']), node('b', 0.8, ['a'])];

  expect(strengthsOf([...contest, node('c', 0.01, ['a'])])[0]).toBeCloseTo(0.5, 3);
});

test('on any graph, strengths converge to within 0.001 of the formula', () => {
  const names = [...'abcdefgh'];
  const edges = fc.subarray(names);
  const graphs = fc.array(fc.tuple(fc.double({ min: 0, max: 1, noNaN: true }), edges, edges), {
    maxLength: 8,
  });

  fc.assert(
    fc.property(graphs, (graph) => {
      const nodes = graph.map((each, index) => node(names[index], ...each));
      const strengths = strengthsOf(nodes);

      nodes.forEach((target, index) => {
        const strongest = (edge) =>
          Math.max(
            0,
            ...strengths.filter((_, other) => other !== index && nodes[other][edge].includes(target.agent)),
          );
        const expected = Math.max(
          0,
          target.weight + 0.4 * strongest('supports') - 0.5 * strongest('attacks'),
        );
        expect(Math.abs(strengths[index] - expected)).toBeLessThan(0.001);
      });
    }),
    { numRuns: 1000 },
  );
});

test('evidence counts by its geometric mean, less half its uncertainty', () => {
  expect(weightOf(0.64, [])).toBe(0.64);
  expect(weightOf(0.64, [piece(1)])).toBeCloseTo(0.8);
  expect(weightOf(0.64, [piece(1), piece(0.25)])).toBeCloseTo(0.64);
  expect(weightOf(0.64, [piece(1, 1)])).toBeCloseTo(0.64);
  expect(weightOf(0.64, [piece(1), piece(0)])).toBeCloseTo(0.512);
});

test('any standing becomes a weight in (0, 1], in the same order', () => {
  const standing = fc.double({ min: -1000, max: 1, noNaN: true });

  fc.assert(
    fc.property(standing, standing, (a, b) => {
      const [low, high] = [weightOf(Math.min(a, b), []), weightOf(Math.max(a, b), [])];
      expect(0 < low && low <= high && high <= 1).toBe(true);
    }),
  );
});

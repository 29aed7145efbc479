import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut } from './layers.js';

const between = ['a', 'b', 'c', 'd', 'e', 'f'];
const link = fc
  .record({ from: fc.constantFrom('start', ...between), to: fc.constantFrom(...between, 'end') })
  .filter(({ from, to }) => from !== to);

test('in any graph, cycles included, each link runs through every layer between its ends', () => {
  fc.assert(
    fc.property(fc.array(link, { maxLength: 25 }), (links) => {
      const { layers, paths } = layOut(links, 'start', 'end');

      expect(layers[0].map(({ id }) => id)).toEqual(['start']);
      expect(layers.at(-1).map(({ id }) => id)).toEqual(['end']);

      for (const { link, slots, isBackward } of paths) {
        const ends = [slots[0].id, slots.at(-1).id];
        expect(isBackward ? ends.reverse() : ends).toEqual([link.from, link.to]);
        expect(slots.map(({ layer }) => layer)).toEqual(slots.map((_, step) => slots[0].layer + step));
      }
    }),
  );
});

test('of a cycle, the weakest link is the one that runs backward', () => {
  const strongestFirst = [
    { from: 'start', to: 'edit' },
    { from: 'edit', to: 'test' },
    { from: 'test', to: 'end' },
    { from: 'test', to: 'edit' },
  ];

  const { paths } = layOut(strongestFirst, 'start', 'end');
  expect(paths.map(({ isBackward }) => isBackward)).toEqual([false, false, false, true]);
});

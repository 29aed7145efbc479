import { shortened } from '../../../src/base/phrases.js';
import type { Slot } from './layers.js';

export const NODE_HEIGHT = 30;

const LABEL = { letter: 7.3, letters: 22, padding: 22 };
const MARGIN = 24;
const LAYER_GAP = 44;
const LANE = 26;
const ROW = 70;
/** A backward edge is set off to one side, or it would hide under the edge that it answers. */
const BACKWARD_SHIFT = 11;

export const labelOf = (id: string) => shortened(id.trim(), LABEL.letters);
export const widthOf = (id: string) => labelOf(id).length * LABEL.letter + LABEL.padding;

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

/**
 * Layers as pixels. The flow runs left to right where `available` has room for that, or else downward, so
 * places are worked out `along` the flow and `across` it.
 */
export function drawingOf(layers: readonly Slot[][], available: number) {
  const widths = layers.map((layer) => Math.max(...layer.map(({ id }) => (id ? widthOf(id) : 0))));
  const roomyGap = (available - 2 * MARGIN - sum(widths)) / (layers.length - 1);
  const isSideways = roomyGap >= LAYER_GAP;

  const gap = isSideways ? roomyGap : LAYER_GAP;
  const depths = isSideways ? widths : layers.map(() => NODE_HEIGHT);
  const breadthOf = ({ id }: Slot) => (!id ? LANE : isSideways ? ROW : widthOf(id) + 14);

  const length = 2 * MARGIN + sum(depths) + gap * (layers.length - 1);
  const breadth = Math.max(2 * ROW, ...layers.map((layer) => sum(layer.map(breadthOf)))) + MARGIN;
  const point = (along: number, across: number) => (isSideways ? `${along} ${across}` : `${across} ${along}`);

  function placeOf(slot: Slot) {
    const layer = layers[slot.layer] ?? [];
    const start = MARGIN + sum(depths.slice(0, slot.layer)) + gap * slot.layer;
    const end = start + (depths[slot.layer] ?? 0);
    const before = sum(layer.slice(0, layer.indexOf(slot)).map(breadthOf)) + breadthOf(slot) / 2;

    return {
      start,
      end,
      along: (start + end) / 2,
      across: (before * breadth) / sum(layer.map(breadthOf)),
      reach: !slot.id ? 0 : (isSideways ? widthOf(slot.id) : NODE_HEIGHT) / 2,
    };
  }

  /** It bends only between layers, so it passes behind no node. */
  function curveThrough(slots: readonly Slot[], isBackward: boolean): string {
    const places = slots
      .map(placeOf)
      .map((place) => ({ ...place, across: place.across + (isBackward ? BACKWARD_SHIFT : 0) }));

    const segments = places.map((to, step) => {
      const from = places[step - 1];
      if (!from) return `M${point(to.along + to.reach, to.across)}`;

      const middle = (from.end + to.start) / 2;
      const bend = [point(middle, from.across), point(middle, to.across), point(to.start, to.across)];
      return `L${point(from.end, from.across)}C${bend.join(' ')}L${point(to.along - to.reach, to.across)}`;
    });
    return segments.join('');
  }

  return {
    width: isSideways ? available : breadth,
    height: isSideways ? breadth : length,
    centreOf: (slot: Slot) => point(placeOf(slot).along, placeOf(slot).across),
    curveThrough,
  };
}

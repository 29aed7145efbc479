import { useId, useMemo } from 'preact/hooks';
import type { Graph } from '../../../src/trails/control/graph.js';
import { Scroller, useWidth } from '../parts/layout.js';
import { figure, shortened } from '../parts/words.js';
import { layOut, type Slot } from './layers.js';

/** No capability's id holds a line break. */
const START = '\nstart';
const END = '\nend';

export const DRAWN_EDGES = 40;
const NODE = { height: 30, letter: 7.3, letters: 22, padding: 22 };
const MIN_GAP = 44;
/** A drawing that does not fit shrinks to this share of its size, and then scrolls. */
const SMALLEST = 0.7;

interface Point {
  along: number;
  across: number;
}

/** The strongest edges, each as thick as its pheromone. It runs left to right where there is room, or else down. */
export function FieldGraph({ graph, route }: { graph: Graph; route: readonly string[] }) {
  const [box, available] = useWidth();
  const arrow = useId();
  const { layers, paths } = useMemo(() => layOut(linksOf(graph), START, END), [graph]);

  const widths = layers.map((layer) => Math.max(...layer.map(({ id }) => widthOf(id))));
  const spare = available - 48 - sum(widths);
  const isAcross = spare >= MIN_GAP * (layers.length - 1);

  const lengthOf = (id: string | undefined) => (isAcross ? widthOf(id) : NODE.height);
  const breadthOf = ({ id }: Slot) => (id === undefined ? 26 : isAcross ? 76 : widthOf(id) + 14);
  const breadth = Math.max(isAcross ? 150 : 0, ...layers.map((layer) => sum(layer.map(breadthOf)))) + 16;
  const length = isAcross ? available : 72 * layers.length;

  const [width, height] = isAcross ? [length, breadth] : [breadth, length];

  const pointOf = (slot: Slot): Point => {
    const layer = layers[slot.layer] ?? [];
    const before = sum(layer.slice(0, layer.indexOf(slot)).map(breadthOf)) + breadthOf(slot) / 2;
    const start = 24 + sum(widths.slice(0, slot.layer)) + (slot.layer * spare) / (layers.length - 1);

    return {
      along: isAcross ? start + (widths[slot.layer] ?? 0) / 2 : 72 * (slot.layer + 0.5),
      across: (before * breadth) / sum(layer.map(breadthOf)),
    };
  };
  const xy = ({ along, across }: Point) => (isAcross ? `${along} ${across}` : `${across} ${along}`);

  /** A backward edge is set off to one side, or it would hide under the edge that it answers. */
  const curve = (slots: Slot[], isBackward: boolean) => {
    const segments = slots.slice(1).map((slot, index) => {
      const previous = slots[index] as Slot;
      const [from, to] = [pointOf(previous), pointOf(slot)];
      const shift = isBackward ? 10 : 0;
      const start = {
        along: from.along + (previous.id ? lengthOf(previous.id) / 2 : 0),
        across: from.across + shift,
      };
      const end = { along: to.along - (slot.id ? lengthOf(slot.id) / 2 : 0), across: to.across + shift };
      const along = (start.along + end.along) / 2;

      return `${index === 0 ? 'M' : 'L'}${xy(start)}C${xy({ ...start, along })} ${xy({ ...end, along })} ${xy(end)}`;
    });
    return segments.join('');
  };

  const hinted = [START, ...route];
  const isHinted = (from: string, to: string) =>
    hinted.some((id, step) => id === from && hinted[step + 1] === to);

  return (
    <div ref={box} class="canvas field-graph">
      <Scroller label="Graph of trails">
        <svg
          width={width}
          height={height}
          viewBox={`0 0 ${width} ${height}`}
          style={{ minWidth: `${SMALLEST * width}px` }}
          role="img"
          aria-label="Routes from start to end. The table of edges has the same figures."
        >
          <marker
            id={arrow}
            viewBox="0 0 8 8"
            refX="8"
            refY="4"
            markerUnits="userSpaceOnUse"
            markerWidth="9"
            markerHeight="9"
            orient="auto-start-reverse"
          >
            <path d="M0 0 8 4 0 8z" />
          </marker>

          {paths
            .toReversed()
            .map(({ link: { from, to, pheromone, successes, failures }, slots, isBackward }) => (
              <path
                key={`${from} ${to}`}
                class={isHinted(from, to) ? 'trail hinted' : failures > successes ? 'trail failing' : 'trail'}
                d={curve(slots, isBackward)}
                stroke-width={1 + 13 * pheromone}
                stroke-opacity={0.45 + 0.4 * pheromone}
                marker-start={isBackward ? `url(#${arrow})` : undefined}
              >
                <title>{`${from.trim()} to ${to.trim()}: pheromone ${figure(pheromone)}`}</title>
              </path>
            ))}

          {layers.flat().map((slot) => {
            const { id } = slot;
            if (id === undefined) return null;

            const isTerminus = id === START || id === END;
            return (
              <g
                key={id}
                class={isTerminus ? 'terminus' : route.includes(id) ? 'hinted' : undefined}
                transform={`translate(${xy(pointOf(slot))})`}
              >
                <title>{id.trim()}</title>
                <rect
                  x={-widthOf(id) / 2}
                  y={-NODE.height / 2}
                  width={widthOf(id)}
                  height={NODE.height}
                  rx={isTerminus ? NODE.height / 2 : 7}
                />
                <text>{labelOf(id)}</text>
              </g>
            );
          })}
        </svg>
      </Scroller>
      <ul class="legend" aria-hidden="true">
        <li class="pheromone">pheromone</li>
        <li class="failing">fails more than it works</li>
        {route.length > 0 && <li class="hinted">the hinted route</li>}
      </ul>
    </div>
  );
}

function linksOf({ edges }: Graph) {
  return edges
    .map((edge) => ({ ...edge, from: edge.from ?? START, to: edge.to ?? END }))
    .filter(({ from, to }) => from !== to)
    .slice(0, DRAWN_EDGES);
}

const labelOf = (id: string) => shortened(id.trim(), NODE.letters);
const widthOf = (id: string | undefined) =>
  id === undefined ? 0 : labelOf(id).length * NODE.letter + NODE.padding;
const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

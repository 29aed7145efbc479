import { useId, useMemo } from 'preact/hooks';
import type { Graph } from '../../../src/trails/control/graph.js';
import { Scroller, useWidth } from '../parts/layout.js';
import { figure } from '../parts/words.js';
import { drawingOf, labelOf, NODE_HEIGHT, widthOf } from './drawing.js';

/** No capability's id holds a line break. */
const START = '\nstart';
const END = '\nend';

export const DRAWN_EDGES = 40;
/** A drawing that does not fit shrinks to this share of its size, and then scrolls. */
const SMALLEST = 0.7;

/** The strongest edges, each as thick as its pheromone, with `route` picked out. */
export function FieldGraph({ graph, route }: { graph: Graph; route: readonly string[] }) {
  const [box, available] = useWidth();
  const arrow = useId();

  const { width, height, nodes, paths } = useMemo(
    () => drawingOf(linksOf(graph), available),
    [graph, available],
  );

  const hinted = [START, ...route];
  const kindOf = ({ from, to, successes, failures }: (typeof paths)[number]['link']) => {
    if (hinted.some((id, step) => id === from && hinted[step + 1] === to)) return 'trail hinted';
    return failures > successes ? 'trail failing' : 'trail';
  };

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
            orient="auto"
          >
            <path d="M0 0 8 4 0 8z" />
          </marker>

          {paths.map(({ link, curve, isBackward }) => (
            <path
              key={`${link.from} ${link.to}`}
              class={kindOf(link)}
              d={curve}
              stroke-width={1 + 12 * link.pheromone}
              stroke-opacity={0.45 + 0.4 * link.pheromone}
              marker-end={isBackward ? `url(#${arrow})` : undefined}
            >
              <title>{`${link.from.trim()} to ${link.to.trim()}: pheromone ${figure(link.pheromone)}`}</title>
            </path>
          ))}

          {nodes.map(({ id, x, y }) => (
            <Node key={id} id={id} at={`${x} ${y}`} isHinted={route.includes(id)} />
          ))}
        </svg>
      </Scroller>
      <ul class="legend" aria-hidden="true">
        <li class="pheromone">thicker: worked more, and more lately</li>
        <li class="failing">fails more than it works</li>
        {route.length > 0 && <li class="hinted">the hinted route</li>}
        {paths.some(({ isBackward }) => isBackward) && <li class="backward">a step back</li>}
      </ul>
    </div>
  );
}

function Node({ id, at, isHinted }: { id: string; at: string; isHinted: boolean }) {
  const isTerminus = id === START || id === END;

  return (
    <g class={isTerminus ? 'terminus' : isHinted ? 'hinted' : undefined} transform={`translate(${at})`}>
      <title>{id.trim()}</title>
      <rect
        x={-widthOf(id) / 2}
        y={-NODE_HEIGHT / 2}
        width={widthOf(id)}
        height={NODE_HEIGHT}
        rx={isTerminus ? NODE_HEIGHT / 2 : 7}
      />
      <text>{labelOf(id)}</text>
    </g>
  );
}

function linksOf({ edges }: Graph) {
  return edges
    .map((edge) => ({ ...edge, from: edge.from ?? START, to: edge.to ?? END }))
    .filter(({ from, to }) => from !== to)
    .slice(0, DRAWN_EDGES);
}

import { Graph, layout } from '@dagrejs/dagre';
import { shortened } from '../../../src/base/phrases.js';

export const NODE_HEIGHT = 30;

const LABEL = { letter: 7.3, letters: 22, padding: 22 };
const MARGIN = 24;

export const labelOf = (id: string) => shortened(id.trim(), LABEL.letters);
export const widthOf = (id: string) => labelOf(id).length * LABEL.letter + LABEL.padding;

interface Link {
  from: string;
  to: string;
  pheromone: number;
}

interface Point {
  x: number;
  y: number;
}

/** The flow runs left to right where `available` pixels have room for that, or else downward. */
export function drawingOf<Each extends Link>(links: readonly Each[], available: number) {
  const sideways = laidOut(links, 'LR');
  return sideways.width <= available ? sideways : laidOut(links, 'TB');
}

function laidOut<Each extends Link>(links: readonly Each[], rankdir: 'LR' | 'TB') {
  const ids = [...new Set(links.flatMap(({ from, to }) => [from, to]))];
  const graph = new Graph();

  // The library keeps names as keys of plain objects, where a tool named `constructor` would not be safe.
  const nameOf = (id: string) => String(ids.indexOf(id));

  graph.setGraph({
    rankdir,
    acyclicer: 'greedy',
    nodesep: 32,
    ranksep: 64,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (const id of ids) graph.setNode(nameOf(id), { width: widthOf(id), height: NODE_HEIGHT });
  for (const { from, to, pheromone } of links) {
    graph.setEdge(nameOf(from), nameOf(to), { weight: 1 + Math.round(9 * pheromone) });
  }
  layout(graph);

  const axis = rankdir === 'LR' ? 'x' : 'y';
  const placeOf = (id: string): Point => graph.node(nameOf(id));

  return {
    width: Math.max(0, graph.graph().width ?? 0),
    height: Math.max(0, graph.graph().height ?? 0),
    nodes: ids.map((id) => ({ id, ...placeOf(id) })),
    paths: links.map((link) => ({
      link,
      curve: curveThrough(graph.edge(nameOf(link.from), nameOf(link.to)).points),
      isBackward: placeOf(link.to)[axis] < placeOf(link.from)[axis],
    })),
  };
}

/** From the first point to the last, rounding each corner between them. */
function curveThrough(points: readonly Point[]): string {
  const segments = points.map(({ x, y }, step) => {
    const next = points[step + 1];
    if (step === 0) return `M${x} ${y}`;
    if (!next) return '';

    const isLast = step === points.length - 2;
    return isLast ? `Q${x} ${y} ${next.x} ${next.y}` : `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return segments.join('');
}

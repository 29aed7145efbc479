export interface Link {
  from: string;
  to: string;
}

/** A node, or the lane that a link takes through a layer that it only passes. */
export interface Slot {
  id: string | undefined;
  layer: number;
  /** Its place across the layer, between 0 and 1. */
  place: number;
}

export interface Layout<Each extends Link> {
  layers: Slot[][];
  /** Each link's slots, from the earlier layer to the later. */
  paths: { link: Each; slots: Slot[]; isBackward: boolean }[];
}

const SWEEPS = 4;

/**
 * Sets a graph out in layers between `first` and `last`. Links come strongest first, so that of a cycle it is
 * the weakest that runs backward.
 */
export function layOut<Each extends Link>(links: readonly Each[], first: string, last: string): Layout<Each> {
  const depths = depthsOf(links, first, last);
  const layers: Slot[][] = Array.from({ length: (depths.get(last) ?? 0) + 1 }, () => []);
  const add = (id: string | undefined, layer: number) => {
    const slot = { id, layer, place: 0 };
    layers[layer]?.push(slot);
    return slot;
  };
  const nodes = new Map([...depths].map(([id, layer]) => [id, add(id, layer)]));

  const paths = links.map((link) => {
    const [from, to] = [nodes.get(link.from), nodes.get(link.to)] as [Slot, Slot];
    const isBackward = from.layer > to.layer;
    const [early, late] = isBackward ? [to, from] : [from, to];
    const lanes = Array.from({ length: late.layer - early.layer - 1 }, (_, step) =>
      add(undefined, early.layer + step + 1),
    );

    return { link, slots: [early, ...lanes, late], isBackward };
  });

  untangle(
    layers,
    paths.map(({ slots }) => slots),
  );
  return { layers, paths };
}

/** The longest way to each node, with every link that would close a cycle left out. */
function depthsOf(links: readonly Link[], first: string, last: string): Map<string, number> {
  const parents = new Map(
    [first, ...links.flatMap(({ from, to }) => [from, to]), last].map((id) => [id, new Set<string>()]),
  );

  for (const { from, to } of links) {
    const ancestors = new Set([from]);
    for (const ancestor of ancestors) for (const parent of parents.get(ancestor) ?? []) ancestors.add(parent);
    if (!ancestors.has(to)) parents.get(to)?.add(from);
  }
  parents.set(last, new Set([...parents.keys()].filter((id) => id !== last)));

  const depths = new Map([[first, 0]]);
  const depthOf = (id: string): number => {
    if (!depths.has(id)) depths.set(id, 1 + Math.max(0, ...[...(parents.get(id) ?? [])].map(depthOf)));
    return depths.get(id) ?? 0;
  };

  depthOf(last);
  return depths;
}

/** Sorts each layer by the mean place of its neighbours, which removes most crossings. */
function untangle(layers: Slot[][], paths: readonly Slot[][]): void {
  const space = (layer: Slot[]) => {
    for (const [index, slot] of layer.entries()) slot.place = (index + 0.5) / layer.length;
  };
  layers.forEach(space);

  for (let sweep = 0; sweep <= SWEEPS; sweep += 1) {
    const side = sweep % 2 === 0 ? -1 : 1;
    const pullOn = (slot: Slot) => {
      const places = paths.flatMap((path) =>
        path.includes(slot) ? (path[path.indexOf(slot) + side]?.place ?? []) : [],
      );
      return places.length > 0 ? places.reduce((sum, place) => sum + place) / places.length : slot.place;
    };

    for (const layer of side < 0 ? layers : layers.toReversed()) {
      const pulls = new Map(layer.map((slot) => [slot, pullOn(slot)]));
      space(layer.sort((a, b) => (pulls.get(a) ?? 0) - (pulls.get(b) ?? 0)));
    }
  }
}

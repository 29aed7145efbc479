import type { CapabilityKind, Pin } from '../inputs.js';
import { type Edge, edgeAt } from '../learning/field.js';
import type { Scope } from '../scope.js';

/** The global field as it stands now, after decay. */
export interface Graph {
  /** The registered capabilities, and those that only runs have named, which have no kind. */
  nodes: { id: string; kind: CapabilityKind | undefined }[];
  /** Strongest first. `from` is null at START, and `to` is null at END. */
  edges: ({ from: string | null; to: string | null } & Omit<Edge, 'at'>)[];
  pins: Pin[];
  runs: number;
}

export async function graphOf(scope: Scope): Promise<Graph> {
  const pins = await scope.pins();

  return scope.withKnowledge(({ experience, descriptions, fading }) => {
    const now = scope.around.now();
    const edges = [...experience.field].flatMap(([from, junction]) =>
      [...junction.edges.keys()].map((to) => {
        const { at, ...strength } = edgeAt(experience.field, from, to, now, fading);
        return { from: from || null, to: to || null, ...strength };
      }),
    );
    const ids = new Set([...descriptions.slotOf.keys(), ...edges.flatMap(({ to }) => to ?? [])]);

    return {
      nodes: [...ids].map((id) => ({ id, kind: descriptions.get(id)?.capability.kind })),
      edges: edges.sort((a, b) => b.pheromone - a.pheromone || b.successes - a.successes),
      pins,
      runs: experience.runs,
    };
  });
}

import type { StoredRun } from '../facts.js';
import type { Settings } from '../settings.js';

/** Both ends of every route: START as an edge's source, END as its target. No capability has this id. */
export const TERMINUS = '';

const CEILING = 1;
const LEADERS = 6;

export interface Edge {
  pheromone: number;
  successes: number;
  failures: number;
  at: number;
}

/** The edges that leave one node. Their totals are kept, so that a consult need not visit them all. */
export interface Junction {
  edges: Map<string, Edge>;
  successes: number;
  failures: number;
  at: number;
  /** The targets of the most travelled edges. */
  leaders: string[];
}

/** The global graph, by source. */
export type Field = Map<string, Junction>;

/** What fades, and how fast. */
export interface Fading {
  floor: number;
  halfLifeOf(id: string): number;
}

/** What is left of `value` after `elapsedMs`. A clock that went backwards decays nothing. */
export function decay(value: number, elapsedMs: number, halfLifeMs: number): number {
  return value * 0.5 ** (Math.max(0, elapsedMs) / halfLifeMs);
}

/** The edge as it stands at `now`. It fades as its target does, and an edge to END as its source. */
export function edgeAt(field: Field, from: string, to: string, now: number, fading: Fading): Edge {
  const edge = field.get(from)?.edges.get(to);
  if (!edge) return { pheromone: fading.floor, successes: 0, failures: 0, at: now };

  const left = decay(1, now - edge.at, fading.halfLifeOf(to || from));
  return {
    pheromone: Math.max(fading.floor, edge.pheromone * left),
    successes: edge.successes * left,
    failures: edge.failures * left,
    at: now,
  };
}

export function junctionAt(field: Field, from: string, now: number, fading: Fading): Junction {
  const { edges = new Map(), successes = 0, failures = 0, at = now, leaders = [] } = field.get(from) ?? {};
  const left = decay(1, now - at, fading.halfLifeOf(from));

  return { edges, successes: successes * left, failures: failures * left, at: now, leaders };
}

/** The calls that worked, in order. An immediate repeat counts once. */
export function routeOf(calls: readonly { capability: string; ok: boolean }[]): string[] {
  return withoutRepeats(calls.filter(({ ok }) => ok).map(({ capability }) => capability));
}

export function withoutRepeats(ids: readonly string[]): string[] {
  return ids.filter((id, step) => id !== ids[step - 1]);
}

export function qualityOf({ outcome, basis }: StoredRun, { reward }: Settings): number {
  const quality = { accepted: 1, iterated: reward.iterated, abandoned: 0 }[outcome];
  return basis === 'guess' ? quality * reward.guessed : quality;
}

export function efficiencyOf(tokens: number | undefined, baseline: number): number {
  return tokens ? Math.min(2, Math.max(0.5, baseline / tokens)) : 1;
}

/** Counts each call on its edge, and lays `amount` of pheromone once on each edge of the route. */
export function deposit(field: Field, run: StoredRun, amount: number, fading: Fading): void {
  const count = (from: string, to: string, result: 'successes' | 'failures') => {
    const junction = junctionAt(field, from, run.at, fading);
    const edge = edgeAt(field, from, to, run.at, fading);
    edge[result] += 1;
    junction[result] += 1;
    junction.edges = new Map(junction.edges).set(to, edge);
    field.set(from, junction);

    junction.leaders = [...new Set([to, ...junction.leaders])]
      .map((id) => ({ id, successes: edgeAt(field, from, id, run.at, fading).successes }))
      .sort((a, b) => b.successes - a.successes)
      .slice(0, LEADERS)
      .map(({ id }) => id);
    return edge;
  };
  const laid = new Set<string>();
  const succeed = (from: string, to: string) => {
    const edge = count(from, to, 'successes');
    if (!laid.has(`${from}\n${to}`)) edge.pheromone = Math.min(CEILING, edge.pheromone + amount);
    laid.add(`${from}\n${to}`);
  };

  let from = TERMINUS;
  for (const { capability, ok } of run.calls) {
    if (ok && capability === from) continue;

    if (ok && run.outcome !== 'abandoned') succeed(from, capability);
    else count(from, capability, 'failures');
    if (ok) from = capability;
  }

  if (run.outcome !== 'abandoned') succeed(from, TERMINUS);
  for (const capability of run.unused ?? []) count(TERMINUS, capability, 'failures');
}

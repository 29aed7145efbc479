import { addTo, sumOf } from '../collections.js';
import { type Edge, edgeAt, TERMINUS } from './field.js';
import type { Fit, Recall } from './recall.js';

/** How much a trail says about the next call, by how well its past matches the calls so far. */
const MATCH = { wholePrefix: 1, lastTwo: 0.5, lastCall: 0.25 };
const FOLLOWERS = 6;

/** Shares of a vote, and how much weight voted. */
export class Vote {
  readonly #weights = new Map<string, number>();
  total = 0;

  add(id: string, weight: number): void {
    addTo(this.#weights, id, weight);
    this.total += weight;
  }

  weightOf(id: string): number {
    return this.#weights.get(id) ?? 0;
  }

  shareOf(id: string): number {
    return this.total && this.weightOf(id) / this.total;
  }
}

/** What the recalled trails and the global field say about the call after `soFar`. */
export class Step {
  readonly recall: Recall;
  readonly soFar: readonly string[];
  readonly last: string;
  /** For the very next call, from trails whose past matches. */
  readonly next = new Vote();
  /** For the first call of each trail that has not been made yet. */
  readonly pending = new Vote();
  /** By capability, the share of the trails that have it anywhere. */
  readonly used = new Map<string, number>();
  readonly setbacks = new Map<string, number>();
  /** The edges that leave the last call. */
  readonly edges = new Map<string, Edge>();
  readonly departures: number;
  readonly candidates: string[];

  /** The places of the task's terms that the calls so far account for. */
  readonly #covered = new Set<number>();

  constructor(recall: Recall, soFar: readonly string[]) {
    const { experience, fading, descriptions } = recall.knowledge;
    this.recall = recall;
    this.soFar = soFar;
    this.last = soFar.at(-1) ?? TERMINUS;

    this.#countVotes();
    for (const to of experience.field.get(this.last)?.keys() ?? []) {
      this.edges.set(to, edgeAt(experience.field, this.last, to, recall.now, fading));
    }
    this.departures = sumOf(this.edges.values(), ({ successes }) => successes);

    for (const id of soFar.filter((each) => descriptions.slotOf.has(each))) {
      for (const { place } of recall.fitOf(id).matches) this.#covered.add(place);
    }

    const followers = [...this.edges].sort(([, a], [, b]) => b.successes - a.successes).slice(0, FOLLOWERS);
    const ids = new Set([...recall.shortlist, ...followers.map(([id]) => id)]);
    this.candidates = [...ids].filter((id) => id !== this.last && recall.isPresent(id));
  }

  /** The part of a description's match that no call so far accounts for, as a share of the best match. */
  unmet({ matches, descriptionShare }: Fit): number {
    let all = 0;
    let open = 0;
    for (const { place, weight } of matches) {
      all += weight;
      if (!this.#covered.has(place)) open += weight;
    }
    return all && (descriptionShare * open) / all;
  }

  #countVotes(): void {
    const { trails, neighbours } = this.recall;
    const done = new Set(this.soFar);
    const total = sumOf(trails, ({ weight }) => weight) || 1;

    for (const { steps, weight } of trails) {
      for (let place = 0; place <= steps.length; place++) {
        const id = steps[place] ?? TERMINUS;
        const match = this.#matchBefore(steps, place);

        if (match) this.next.add(id, weight * match);
        if (steps.indexOf(id) === place) addTo(this.used, id, weight / total);
      }
      this.pending.add(steps.find((id) => !done.has(id)) ?? TERMINUS, weight);
    }

    for (const { context, similarity } of neighbours) {
      for (const { id } of context.setbacks) addTo(this.setbacks, id, similarity ** 3 / context.runs);
    }
  }

  #matchBefore(steps: readonly string[], place: number): number {
    const { soFar } = this;
    let length = 0;
    while (length < place && steps[place - 1 - length] === soFar[soFar.length - 1 - length]) length++;

    if (length === place && length === soFar.length) return MATCH.wholePrefix;
    return length >= 2 ? MATCH.lastTwo : length * MATCH.lastCall;
  }
}

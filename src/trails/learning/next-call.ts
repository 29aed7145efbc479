import { addTo, entryIn } from '../../base/collections.js';
import { type Edge, edgeAt, type Junction, junctionAt, TERMINUS } from './field.js';
import type { Fit, Recall } from './recall.js';

/** How much a trail says about the next call, by how well its past matches the calls so far. */
const MATCH = { wholePrefix: 1, lastTwo: 0.5, lastCall: 0.25 };

/** Shares of a vote, and how much weight voted. */
class Vote {
  readonly #weights = new Map<string, number>();
  total = 0;

  add(id: string, weight: number): void {
    addTo(this.#weights, id, weight);
    this.total += weight;
  }

  weightOf(id: string): number {
    return this.#weights.get(id) ?? 0;
  }

  /** `doubt` is weight that voted for nobody, so that a thin vote gives no one a large share. */
  shareOf(id: string, doubt = 0): number {
    return this.total && this.weightOf(id) / (this.total + doubt);
  }
}

/** What the recalled trails and the global field say about the call after `soFar`. */
export class NextCall {
  readonly recall: Recall;
  readonly soFar: readonly string[];
  readonly last: string;
  readonly lastFamily: string | undefined;
  /** For the very next call, from trails whose past matches. */
  readonly next = new Vote();
  /** The same, from only those whose whole past matches. */
  readonly exact = new Vote();
  /** The same, with near and far contexts counting much alike. */
  readonly broad = new Vote();
  /** For the first call of each trail that has not been made yet. */
  readonly pending = new Vote();
  readonly setbacks = new Map<string, number>();
  /** The global field at the last call. */
  readonly junction: Junction;
  readonly candidates: string[];

  /** The places of the task's terms that the calls so far account for. */
  readonly #covered = new Set<number>();
  readonly #edges = new Map<string, Edge>();

  constructor(recall: Recall, soFar: readonly string[]) {
    const { experience, fading, descriptions } = recall.knowledge;
    this.recall = recall;
    this.soFar = soFar;
    this.last = soFar.at(-1) ?? TERMINUS;
    this.lastFamily = descriptions.get(this.last)?.family || undefined;

    this.#countVotes();
    this.junction = junctionAt(experience.field, this.last, recall.now, fading);

    for (const id of soFar.filter((each) => descriptions.slotOf.has(each))) {
      for (const { place } of recall.fitOf(id).matches) this.#covered.add(place);
    }

    const ids = new Set([...recall.shortlist, ...this.junction.leaders]);
    this.candidates = [...ids].filter((id) => id !== this.last && recall.isPresent(id));
  }

  edgeTo(id: string): Edge {
    const { knowledge, now } = this.recall;
    return entryIn(this.#edges, id, () =>
      edgeAt(knowledge.experience.field, this.last, id, now, knowledge.fading),
    );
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

    for (const { steps, weight, similarity } of trails) {
      for (let place = 0; place <= steps.length; place++) {
        const id = steps[place] ?? TERMINUS;
        const match = this.#matchBefore(steps, place);
        if (match === 0) continue;

        this.next.add(id, weight * match);
        this.broad.add(id, weight * (match / similarity) ** 2);
        if (match === MATCH.wholePrefix) this.exact.add(id, weight);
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

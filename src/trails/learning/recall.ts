import { entryIn, highest, sumOf } from '../../base/collections.js';
import { dot, kindOfTerm, TERM_KINDS } from '../../base/similarity.js';
import { rarityOf, type Trail } from './contexts.js';
import type { Described, Topic } from './descriptions.js';
import { type Knowledge, successorOf } from './experience.js';
import { decay } from './field.js';
import { type Neighbour, nearnessOf } from './nearness.js';

/** Of each ranking of the catalogue, this many go on to be scored in full. */
const SHORTLIST = 8;
/** Below this share of the best description's match, it does not matter which words matched. */
const WEAK_MATCH = 0.2;
/** A context's say grows with this power of its nearness. */
const SHARPNESS = 3;

export interface RecalledTrail {
  steps: readonly string[];
  /** The task that it was laid for. */
  topic: Topic;
  /** Its say in a vote: the nearness of its context, times what is left of its strength. */
  weight: number;
  similarity: number;
  strength: number;
  runs: number;
  at: number;
}

/** How well a capability suits the task, whatever the step. Cosines, and each as a share of the best. */
export interface Fit {
  described: Described;
  description: number;
  descriptionShare: number;
  profile: number;
  profileShare: number;
  /** These two are how far the cosine falls short of the best. */
  descriptionMeaning: number;
  profileMeaning: number;
  /** The share of its name's words that the task uses. */
  named: number;
  /** Where the task speaks of it, from 0 at the start to 1 at the end. */
  mentionedAt: number;
  /** The task's terms that it has: their places in the task, and their weights. */
  matches: { place: number; weight: number }[];
  /** How many contexts it has worked in. */
  contexts: number;
  /** Those of its signals that hold at every step, once they are measured. */
  signals: number[] | undefined;
}

/** Everything that one task brings to mind. It is worked out once, and serves every step of a route. */
export class Recall {
  readonly knowledge: Knowledge;
  readonly topic: Topic;
  readonly now: number;
  /** To each profile. */
  readonly nearness: Float64Array;
  readonly neighbours: Neighbour[];
  readonly trails: RecalledTrail[] = [];
  /** The capabilities worth scoring at any step. */
  readonly shortlist: string[];
  readonly presentCount: number;

  readonly #available: ReadonlySet<string> | undefined;
  /** The task's terms that some description has, fillers aside. */
  readonly #telling: (Fit['matches'][number] & { term: number })[] = [];
  readonly #scores: Record<'description' | 'profile' | 'descriptionMeaning' | 'profileMeaning', Ranking>;
  readonly #fits = new Map<string, Fit>();

  constructor(knowledge: Knowledge, topic: Topic, now: number, available?: readonly string[]) {
    const { descriptions, experience, settings } = knowledge;
    const { contexts } = experience;
    const { terms, vector } = topic;

    this.knowledge = knowledge;
    this.topic = topic;
    this.now = now;
    this.#available = available && new Set(available.filter((id) => descriptions.slotOf.has(id)));
    this.presentCount = this.#available?.size ?? descriptions.all.length;

    const emphasis = terms.map((term) => rarityOf(contexts, term));
    terms.forEach((term, place) => {
      const weight = (descriptions.weightOf(term) * (emphasis[place] as number)) ** 2;
      if (weight > 0 && kindOfTerm(term) !== TERM_KINDS.filler) this.#telling.push({ term, place, weight });
    });

    const { neighbours, profiles } = nearnessOf(contexts, settings.context ? topic : { terms: [] });
    this.nearness = profiles;
    this.neighbours = neighbours;
    for (const neighbour of this.neighbours) this.trails.push(...this.#trailsOf(neighbour));

    this.#scores = {
      description: this.#rank(descriptions.byWords(terms, emphasis)),
      profile: this.#rank(this.#byProfile()),
      descriptionMeaning: this.#rank(vector ? descriptions.byMeaning(vector) : new Float64Array()),
      profileMeaning: this.#rank(
        vector && settings.context ? this.#byProfileMeaning(vector) : new Float64Array(),
      ),
    };
    this.shortlist = this.#shortlisted();
  }

  isPresent(id: string): boolean {
    return (this.#available ?? this.knowledge.descriptions.slotOf).has(id);
  }

  /** The share of the recalled trails that have `id` anywhere. A little weight stands for trails not yet seen. */
  shareUsing(id: string): number {
    const using = sumOf(this.trails, ({ steps, weight }) => (steps.includes(id) ? weight : 0));
    return using / (sumOf(this.trails, ({ weight }) => weight) + 0.005);
  }

  /** The share of all contexts, near or not, in which the capability has worked. */
  shareOfContexts({ contexts }: Fit): number {
    return contexts / (this.knowledge.experience.contexts.all.length + 3);
  }

  /** `id` must be registered. */
  fitOf(id: string): Fit {
    return entryIn(this.#fits, id, () => this.#measure(id));
  }

  #trailsOf({ context, similarity }: Neighbour): RecalledTrail[] {
    const strengths = context.trails.map((trail) => strengthAt(this.knowledge, trail, this.now));

    // Repeats of one task say less about another task than as many different ones would.
    const damping =
      Math.max(
        1,
        sumOf(strengths, (strength) => strength),
      ) ** 0.5;

    return context.trails.map(({ steps, runs, at }, index) => ({
      steps: steps.map((id) => successorOf(this.knowledge, id)),
      weight: (similarity ** SHARPNESS * (strengths[index] as number)) / damping,
      strength: strengths[index] as number,
      topic: context,
      similarity,
      runs,
      at,
    }));
  }

  #byProfile(): Float64Array {
    const { descriptions, experience } = this.knowledge;
    const scores = new Float64Array(descriptions.all.length);

    const { profiles } = experience.contexts;
    const slots = descriptions.slotsOf(profiles);

    for (let index = 0; index < profiles.length; index++) {
      const sum = this.nearness[index] as number;
      const slot = slots[index] as number;
      if (sum > 0 && slot >= 0) scores[slot] = sum / Math.sqrt(profiles[index]?.squaredLength || 1);
    }
    return scores;
  }

  #byProfileMeaning(vector: Float32Array): Float64Array {
    const { descriptions, experience } = this.knowledge;
    const scores = descriptions.byMeaning(vector);

    // The description counts as one more task, so that a capability with few tasks is not left behind.
    for (const [id, index] of experience.contexts.profileOf) {
      const slot = descriptions.slotOf.get(id) ?? -1;
      const own = descriptions.all[slot]?.vector;
      const sum = experience.contexts.profiles[index]?.vectorSum;
      if (!own || !sum) continue;

      scores[slot] =
        (dot(sum, vector) + (scores[slot] as number)) / Math.sqrt(dot(sum, sum) + 2 * dot(sum, own) + 1);
    }
    return scores;
  }

  #rank(scores: Float64Array): Ranking {
    const { all } = this.knowledge.descriptions;
    const idAt = (slot: number) => (all[slot] as Described).capability.id;
    const present = this.#available
      ? scores.map((score, slot) => (this.isPresent(idAt(slot)) ? score : 0))
      : scores;
    const slots = highest(present, SHORTLIST);

    return { scores, leaders: slots.map(idAt), best: scores[slots[0] ?? -1] ?? 0 };
  }

  #shortlisted(): string[] {
    const ids = new Set(Object.values(this.#scores).flatMap(({ leaders }) => leaders));
    for (const { steps } of this.trails) {
      for (const id of steps) if (ids.size < 3 * SHORTLIST && this.isPresent(id)) ids.add(id);
    }

    // A task that is like nothing still gets candidates.
    for (const { capability } of this.knowledge.descriptions.all) {
      if (ids.size >= SHORTLIST) break;
      if (this.isPresent(capability.id)) ids.add(capability.id);
    }
    return [...ids];
  }

  #measure(id: string): Fit {
    const { descriptions, experience } = this.knowledge;
    const { description, profile, descriptionMeaning, profileMeaning } = this.#scores;
    const { terms } = this.topic;
    const slot = descriptions.slotOf.get(id) as number;
    const described = descriptions.all[slot] as Described;

    const isRelevant = (description.scores[slot] as number) > WEAK_MATCH * description.best;
    const matches = isRelevant ? this.#telling.filter(({ term }) => described.terms.has(term)) : [];
    const matched = sumOf(matches, ({ weight }) => weight);
    const behind = ({ scores, best }: Ranking) => (scores[slot] ?? 0) - best;
    const shareOf = ({ scores, best }: Ranking) => best && (scores[slot] as number) / best;

    return {
      described,
      description: description.scores[slot] as number,
      descriptionShare: shareOf(description),
      profile: profile.scores[slot] as number,
      profileShare: shareOf(profile),
      descriptionMeaning: behind(descriptionMeaning),
      profileMeaning: behind(profileMeaning),
      named:
        described.nameTerms.filter((term) => terms.includes(term)).length / (described.nameTerms.length || 1),
      mentionedAt: matched
        ? sumOf(matches, ({ place, weight }) => place * weight) / matched / terms.length
        : 0.5,
      matches,
      contexts: experience.contexts.profiles[experience.contexts.profileOf.get(id) ?? -1]?.contexts ?? 0,
      signals: undefined,
    };
  }
}

interface Ranking {
  /** By slot. */
  scores: Float64Array;
  leaders: string[];
  best: number;
}

/** A trail fades as fast as the shortest-lived capability on it. */
export function strengthAt({ fading }: Knowledge, trail: Trail, now: number): number {
  const halfLife = Math.min(...(trail.steps.length ? trail.steps : ['']).map(fading.halfLifeOf));
  return decay(trail.strength, now - trail.at, halfLife);
}

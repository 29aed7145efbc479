import { highest } from '../../base/collections.js';
import { dot, kindOfTerm, TERM_KINDS } from '../../base/similarity.js';
import { type Context, type Contexts, lengthOf } from './contexts.js';
import { type Topic, weightOfTerm } from './descriptions.js';

const NEIGHBOURS = 32;
/** Of a common term, only the newest contexts are visited. That bounds a consult, and such a term says little. */
const VISITS_PER_TERM = 200;
/** A context further off than this adds nothing to a profile. */
const FAINT = 0.02;

export interface Neighbour {
  context: Context;
  similarity: number;
}

export interface Nearness {
  /** Nearest first. */
  neighbours: Neighbour[];
  /** By profile, the sum of the cosines with its contexts. */
  profiles: Float64Array;
}

/** A similarity for each context. It is used again, since fresh memory of this size costs more than the sums in it. */
let scratch = new Float64Array(0);

/** The contexts and profiles that are near a topic. This is the hot loop of a consult. */
export function nearnessOf(contexts: Contexts, { terms, vector }: Topic): Nearness {
  const { all } = contexts;
  if (scratch.length < all.length) scratch = new Float64Array(2 * all.length);

  const similarities = scratch.subarray(0, all.length).fill(0);
  addProducts(contexts, terms, similarities);
  const profiles = toCosines(contexts, similarities);
  if (vector) blendMeaning(contexts, vector, similarities);

  const neighbours = highest(similarities, NEIGHBOURS).map((place) => ({
    context: all[place] as Context,
    similarity: similarities[place] as number,
  }));
  return { neighbours, profiles };
}

/** Of TF-IDF vectors, with the topic's at unit length. */
function addProducts(contexts: Contexts, terms: readonly number[], sums: Float64Array): void {
  const { all, postings } = contexts;
  const length = lengthOf(contexts, terms);

  for (const term of terms) {
    const places = postings.get(term);
    if (!places || (places.length > VISITS_PER_TERM && kindOfTerm(term) === TERM_KINDS.filler)) continue;

    const product = weightOfTerm(term, places.length, all.length) ** 2 / length;
    for (let at = Math.max(0, places.length - VISITS_PER_TERM); at < places.length; at++)
      (sums[places[at] as number] as number) += product;
  }
}

/** Divides each product by its context's length, and gives the sums by profile. */
function toCosines({ lengths, memberships, profiles }: Contexts, products: Float64Array): Float64Array {
  const { list, starts } = memberships;
  const sums = new Float64Array(profiles.length);

  for (let place = 0; place < products.length; place++) {
    const cosine = (products[place] as number) / (lengths[place] as number);
    products[place] = cosine;
    if (cosine < FAINT) continue;

    const bounded = Math.min(1, cosine);
    products[place] = bounded;
    for (let at = starts[place] as number; list[at] !== -1; at++)
      (sums[list[at] as number] as number) += bounded;
  }
  return sums;
}

/** Unrelated sentences have an embedding cosine of up to about 0.3, so it is squared to match the words' scale. */
function blendMeaning({ all }: Contexts, vector: Float32Array, similarities: Float64Array): void {
  all.forEach((context, place) => {
    const cosine = context.vector ? dot(context.vector, vector) : 0;
    if (cosine > 0) similarities[place] = ((similarities[place] as number) + cosine ** 2) / 2;
  });
}

import { addTo, entryIn, sumOf } from '../../base/collections.js';
import { type Topic, weightOfTerm } from './descriptions.js';

/** A route that worked in one context. */
export interface Trail {
  steps: string[];
  /** The rewards of its runs, as they had faded by `at`. */
  strength: number;
  runs: number;
  at: number;
}

/** A capability let a task down: `broke` if its calls failed, and otherwise the task was abandoned. */
export interface Setback {
  id: string;
  broke: boolean;
  at: number;
}

/** All runs of one task text. */
export interface Context extends Topic {
  trails: Trail[];
  setbacks: Setback[];
  /** The profiles that it is part of. */
  profiles: number[];
  /** Of its latest runs that were not abandoned. */
  tokens: number[];
  runs: number;
  meanQuality: number;
  at: number;
}

/** All the contexts in which one capability worked, taken as one text. */
interface Profile {
  id: string;
  contexts: number;
  /** The squared length of the sum of their term vectors. */
  squaredLength: number;
  vectorSum: Float32Array | undefined;
}

/** The `profiles` of all contexts in one list, since fetching each from its own context is slow. */
interface Memberships {
  /** A -1 ends each context's stretch. */
  list: number[];
  /** By place. */
  starts: number[];
}

/** Plain data, so that it can be a snapshot. */
export interface Contexts {
  all: Context[];
  /** By term, the places in `all` that have it. */
  postings: Map<number, number[]>;
  /** By place: the length of the term vector, under the weights of the last reindexing. */
  lengths: number[];
  memberships: Memberships;
  profiles: Profile[];
  profileOf: Map<string, number>;
  reindexAt: number;
}

/** The two indexes are left out: they are large, and follow from the contexts. */
export type PastContexts = Omit<Contexts, 'postings' | 'memberships'>;

const GROWTH_BETWEEN_REINDEXING = 1.25;

export function emptyContexts(): Contexts {
  return {
    all: [],
    postings: new Map(),
    lengths: [],
    memberships: membershipsOf([]),
    profiles: [],
    profileOf: new Map(),
    reindexAt: 0,
  };
}

function weightIn({ all, postings }: Contexts, term: number): number {
  return weightOfTerm(term, postings.get(term)?.length ?? 0, all.length);
}

export function lengthOf(contexts: Contexts, terms: readonly number[]): number {
  return Math.sqrt(sumOf(terms, (term) => weightIn(contexts, term) ** 2)) || 1;
}

/** From 1 for a term that no task had, towards 0 for one that all had. */
export function rarityOf({ all, postings }: Contexts, term: number): number {
  return 1 - Math.sqrt((postings.get(term)?.length ?? 0) / (all.length + 10));
}

/** The context of a topic, as a new object that is free to be changed. */
export function contextOf(contexts: Contexts, topic: Topic): Context {
  const { all, postings, lengths } = contexts;
  const { terms, vector } = topic;

  const rarest = terms
    .map((term) => postings.get(term) ?? [])
    .reduce(
      (fewest, places) => (places.length < fewest.length ? places : fewest),
      postings.get(terms[0] ?? 0) ?? [],
    );
  const isSame = (other: Context | undefined) =>
    other?.terms.length === terms.length && other.terms.every((term, index) => term === terms[index]);
  const place = rarest.find((each) => isSame(all[each]));
  if (place !== undefined) {
    all[place] = { ...(all[place] as Context) };
    return all[place];
  }

  const context = {
    terms,
    vector,
    trails: [],
    setbacks: [],
    profiles: [],
    tokens: [],
    runs: 0,
    meanQuality: 0,
    at: 0,
  };
  post(postings, terms, all.length);
  noteMemberships(contexts.memberships, context, all.length);
  all.push(context);
  lengths.push(lengthOf(contexts, terms));
  return context;
}

/** Most terms stand in one context alone, and a push to an empty list would reserve room for seventeen. */
function post(postings: Contexts['postings'], terms: readonly number[], place: number): void {
  for (const term of terms) {
    const places = postings.get(term);
    if (places) places.push(place);
    else postings.set(term, [place]);
  }
}

function postingsOf(all: readonly Context[]): Contexts['postings'] {
  const postings = new Map();
  for (const [place, { terms }] of all.entries()) post(postings, terms, place);
  return postings;
}

function noteMemberships({ list, starts }: Memberships, { profiles }: Context, place: number): void {
  starts[place] = list.length;
  list.push(...profiles, -1);
}

function membershipsOf(all: readonly Context[]): Memberships {
  const memberships = { list: [], starts: [] };
  for (const [place, context] of all.entries()) noteMemberships(memberships, context, place);
  return memberships;
}

/** Takes the newer contexts out of the postings. If older ones have been dropped since, all places have moved. */
export function rewoundContexts({ all, postings }: Contexts, past: PastContexts): Contexts {
  const count = past.all.length;
  const memberships = membershipsOf(past.all);
  if (all[count - 1]?.terms !== past.all.at(-1)?.terms)
    return { ...past, memberships, postings: postingsOf(past.all) };

  for (const term of all.slice(count).flatMap(({ terms }) => terms)) {
    const places = postings.get(term) as number[];
    places.pop();
    if (places.length === 0) postings.delete(term);
  }
  return { ...past, memberships, postings };
}

/** Adds a context to the profile of `id`. `nearness` is the context's own to each profile, from before it joined. */
export function joinProfile(contexts: Contexts, context: Context, id: string, nearness: Float64Array): void {
  const index = entryIn(contexts.profileOf, id, () => {
    return contexts.profiles.push({ id, contexts: 0, squaredLength: 0, vectorSum: undefined }) - 1;
  });
  if (context.profiles.includes(index)) return;

  const profile = { ...(contexts.profiles[index] as Profile) };
  contexts.profiles[index] = profile;
  context.profiles = [...context.profiles, index];
  noteMemberships(contexts.memberships, context, contexts.all.lastIndexOf(context));
  profile.squaredLength += 1 + 2 * (nearness[index] ?? 0);
  count(profile, context);
}

function count(profile: Profile, { vector }: Context): void {
  profile.contexts += 1;
  if (vector) profile.vectorSum = vector.map((value, index) => value + (profile.vectorSum?.[index] ?? 0));
}

/**
 * Term weights drift as contexts arrive, so lengths are worked out afresh at each quarter of growth.
 * Past `limit`, the faintest fifth is dropped, which bounds both memory and the time of a consult.
 */
export function tidy(contexts: Contexts, limit: number, strengthOf: (context: Context) => number): void {
  if (contexts.all.length > limit) {
    const ranked = contexts.all.map((context) => ({ context, strength: strengthOf(context) }));
    const faintest = ranked.sort((a, b) => a.strength - b.strength).slice(0, Math.ceil(ranked.length / 5));
    const dropped = new Set(faintest.map(({ context }) => context));

    contexts.all = contexts.all.filter((context) => !dropped.has(context));
    contexts.postings = postingsOf(contexts.all);
    reindex(contexts);
  } else if (contexts.all.length >= contexts.reindexAt) {
    reindex(contexts);
  }
}

function reindex(contexts: Contexts): void {
  const { all, postings } = contexts;
  contexts.lengths = all.map(({ terms }) => lengthOf(contexts, terms));
  contexts.memberships = membershipsOf(all);
  contexts.profiles = contexts.profiles.map(({ id }) => ({
    id,
    contexts: 0,
    squaredLength: 0,
    vectorSum: undefined,
  }));
  contexts.reindexAt = all.length * GROWTH_BETWEEN_REINDEXING;

  for (const context of all) {
    for (const index of context.profiles) count(contexts.profiles[index] as Profile, context);
  }

  for (const [term, places] of postings) {
    const weight = weightOfTerm(term, places.length, all.length);
    const sums = new Map<number, number>();

    for (const place of places) {
      const share = weight / (contexts.lengths[place] as number);
      for (const index of (all[place] as Context).profiles) addTo(sums, index, share);
    }
    for (const [index, sum] of sums) (contexts.profiles[index] as Profile).squaredLength += sum ** 2;
  }
}

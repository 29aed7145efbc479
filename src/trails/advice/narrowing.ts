import { highest, sumOf } from '../../base/collections.js';
import type { Narrowing } from '../answers.js';
import type { NarrowingRequest, RegisteredCapability } from '../inputs.js';
import type { Recall } from '../learning/recall.js';
import type { Settings } from '../settings.js';
import { advise, type Situation } from './advise.js';

const SEARCH_RESULTS = 10;

export function narrow(situation: Situation, request: NarrowingRequest): Narrowing {
  const { recall } = situation;
  const { narrowing } = recall.knowledge.settings;
  const { tools, keep = [], cachedTokens = 0 } = request;

  const { route, next } = advise(situation).advice;
  const nearby = recall.trails.slice(0, 3).flatMap(({ steps }) => steps);
  const ranked = [
    ...route,
    ...next.map(({ id }) => id),
    ...nearby,
    ...recall.shortlist,
    ...byRelevance(recall, narrowing.keep),
  ];
  const likely = [...new Set(ranked.filter((id) => recall.isPresent(id)))].slice(
    0,
    Math.max(narrowing.keep, route.length),
  );

  // A tool that is not registered could not be found again by a search, so it stays.
  const wanted = new Set([...keep, ...likely]);
  const kept = tools.filter(({ id }) => wanted.has(id) || !recall.isPresent(id));
  if (kept.length === tools.length) return { kind: 'whole', reason: 'small' };

  const sizeOf = (list: typeof tools) => sumOf(list, ({ tokens }) => tokens);
  const savedTokens = savingOf({ whole: sizeOf(tools), kept: sizeOf(kept), cachedTokens }, narrowing);
  if (savedTokens <= 0) return { kind: 'whole', reason: 'cache-is-cheaper' };

  return { kind: 'narrowed', keep: kept.map(({ id }) => id), savedTokens };
}

/**
 * The whole list is read from the cache on every request. A narrowed one is smaller, but it and all that stands
 * behind it are first written to the cache again.
 */
function savingOf(
  tokens: { whole: number; kept: number; cachedTokens: number },
  prices: Settings['narrowing'],
): number {
  const { whole, kept, cachedTokens } = tokens;
  const { requestsPerTask, cacheReadPrice, cacheWritePrice } = prices;

  const saved = (whole - kept) * cacheReadPrice * requestsPerTask;
  return Math.round(saved - (kept + cachedTokens) * (cacheWritePrice - cacheReadPrice));
}

/** A query describes a capability and not a task, so descriptions alone answer it. */
export function search({ recall }: Situation): RegisteredCapability[] {
  return byRelevance(recall, SEARCH_RESULTS).map((id) => recall.fitOf(id).described.capability);
}

function byRelevance(recall: Recall, count: number): string[] {
  const { descriptions } = recall.knowledge;
  const idAt = (slot: number) => descriptions.all[slot]?.capability.id ?? '';
  const scores = descriptions
    .relevance(recall.topic)
    .map((score, slot) => (recall.isPresent(idAt(slot)) ? score : 0));

  return highest(scores, count).map(idAt);
}

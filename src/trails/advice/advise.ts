import { addTo, sumOf } from '../../base/collections.js';
import type { Advice } from '../answers.js';
import type { Pin } from '../inputs.js';
import { type Ranking, remembering, walk } from '../learning/confidence.js';
import { successorOf } from '../learning/experience.js';
import { edgeAt, TERMINUS } from '../learning/field.js';
import { predict, ranked } from '../learning/predict.js';
import type { Recall } from '../learning/recall.js';
import { mayVolunteer } from './destructive.js';
import { type Failing, failingNearby, failingOf } from './failing.js';
import { pull, remainderOf } from './pins.js';
import { publishedRanking } from './published.js';
import { areRelated } from './related.js';
import { wordHint } from './wording.js';

const MAX_NEXT = 10;
const MAX_AVOID = 2;
/** What is left of the probability of a capability whose calls keep failing. */
const BROKEN_PENALTY = 0.02;
/** A trail is evidence if its task is this near and this much of its strength is left. */
const EVIDENCE = { similarity: 0.06, strength: 0.05 };

type Objection = 'unsure' | 'no-evidence' | 'failing' | 'destructive' | 'loop';

/** Why a route goes no further. */
export type Stop =
  { reason: 'end' | 'pinned' | 'longest' } | { reason: Objection; id: string; confidence: number };

export interface RouteStep {
  id: string;
  confidence: number;
  /** The similar tasks that used it. */
  tasks: number;
}

export interface Reasoning {
  advice: Advice;
  steps: RouteStep[];
  stop: Stop;
  failing: Failing[];
}

export interface Situation {
  recall: Recall;
  task: string;
  soFar: readonly string[];
  pin: Pin | undefined;
}

export function advise(situation: Situation): Reasoning {
  const { recall, soFar, pin } = situation;
  const { knowledge } = recall;
  const failing = failingNearby(recall).filter(({ id }) => !pin?.capabilities.includes(id));
  const isLearned = knowledge.settings.ranking === 'learned';
  const rank = remembering(isLearned ? learnedRanking(recall, failing) : publishedRanking(recall));

  const { steps, stop } = pin ? pinnedRoute(situation, pin) : likeliestRoute(situation, rank);
  const calls = rank(soFar).filter(({ id }) => id !== TERMINUS && id !== soFar.at(-1));

  const route = steps.map(({ id }) => id);
  const avoid = failing.filter(({ broke }) => broke).slice(0, MAX_AVOID);
  const content = {
    route,
    tasks: Math.min(...steps.map(({ tasks }) => tasks)),
    failing: avoid,
    pin,
    isUnderway: soFar.length > 0,
  };

  const advice = {
    next: (pin ? pull(calls, favouredBy(pin, situation), pin.mode) : calls).slice(0, MAX_NEXT),
    route,
    avoid: avoid.map(({ id }) => id),
    hint: route.length ? wordHint(knowledge, content) : undefined,
  };
  return { advice, steps, stop, failing };
}

/** The prediction, with what it cannot learn fast enough put right: replacements and breakdowns. */
function learnedRanking(recall: Recall, failing: readonly Failing[]): Ranking {
  const broken = new Set(failing.filter(({ broke }) => broke).map(({ id }) => id));

  return (soFar) => {
    const options = predict(recall, soFar).map(({ id, probability }) => ({ id, probability }));
    const needsMending = ({ id }: { id?: string }) =>
      id && (broken.has(id) || successorOf(recall.knowledge, id) !== id);
    if (!options.some(needsMending)) return ranked(options);

    const probabilities = new Map<string | undefined, number>();
    for (const { id, probability } of options) {
      const successor = id && successorOf(recall.knowledge, id);
      const isReplaced = successor && successor !== id && recall.isPresent(successor);
      const kept = isReplaced || (id && broken.has(id)) ? BROKEN_PENALTY : 1;

      addTo(probabilities, id, probability * kept);
      if (isReplaced && !soFar.includes(successor)) addTo(probabilities, successor, probability * (1 - kept));
    }

    const total = sumOf(probabilities.values(), Number);
    return ranked([...probabilities].map(([id, probability]) => ({ id, probability: probability / total })));
  };
}

function likeliestRoute(
  { recall, soFar, task }: Situation,
  rank: Ranking,
): Pick<Reasoning, 'steps' | 'stop'> {
  const { hints } = recall.knowledge.settings;
  const steps: RouteStep[] = [];

  for (const { id, confidence } of walk(recall, soFar, rank)) {
    const tasks = evidenceFor(recall, steps.at(-1)?.id ?? soFar.at(-1) ?? TERMINUS, id);
    const stopped = (reason: Objection) => ({ steps, stop: { reason, id, confidence } });

    if (steps.some((step) => step.id === id)) return stopped('loop');
    if (tasks === 0) return stopped('no-evidence');
    if (confidence < hints.confidence) return stopped('unsure');
    if (failingOf(recall, id)) return stopped('failing');
    if (!mayVolunteer(recall.fitOf(id).described.capability, task)) return stopped('destructive');
    if (steps.push({ id, confidence, tasks }) === hints.maxSteps)
      return { steps, stop: { reason: 'longest' } };
  }
  return { steps, stop: { reason: 'end' } };
}

/** How many tasks stand behind a step: similar ones, or without contexts, all that took the edge. */
function evidenceFor(recall: Recall, from: string, id: string): number {
  const { experience, settings, fading } = recall.knowledge;

  if (settings.ranking === 'published' || !settings.context) {
    return Math.round(edgeAt(experience.field, from, id, recall.now, fading).successes);
  }
  const isEvidence = (trail: Recall['trails'][number]) =>
    trail.similarity >= EVIDENCE.similarity &&
    trail.strength >= EVIDENCE.strength &&
    trail.steps.includes(id) &&
    areRelated(recall.topic, trail.topic);
  return sumOf(recall.trails.filter(isEvidence), ({ runs }) => runs);
}

/** A person wrote the pin for such tasks, so it needs no evidence, and what it names has been asked for. */
function pinnedRoute({ recall, soFar }: Situation, pin: Pin): Pick<Reasoning, 'steps' | 'stop'> {
  const present = remainderOf(pin, soFar).filter((id) => recall.isPresent(id));
  return { steps: present.map((id) => ({ id, confidence: 1, tasks: 0 })), stop: { reason: 'pinned' } };
}

function favouredBy(pin: Pin, { recall, soFar }: Situation): string[] {
  const wanted = pin.mode === 'enforce' ? [...new Set(pin.capabilities)] : remainderOf(pin, soFar);
  const present = wanted.filter((id) => recall.isPresent(id) && id !== soFar.at(-1));
  return pin.mode === 'sequence' ? present.slice(0, 1) : present;
}

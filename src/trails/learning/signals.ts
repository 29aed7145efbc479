import { TERMINUS } from './field.js';
import type { NextCall } from './next-call.js';
import type { Fit, Recall } from './recall.js';

/** The logarithm of one factor of the score. */
interface Signal {
  name: string;
  /** Its exponent before anything is learned. */
  start: number;
  /** For a capability, whatever the step. */
  ofFit?(fit: Fit, recall: Recall): number;
  /** For a capability at one step. */
  ofCall?(step: NextCall, id: string, fit: Fit): number;
  /** For END. */
  ofEnd?(step: NextCall): number;
  /** For all the capabilities that are not on the shortlist. */
  ofRest?(step: NextCall, count: number): number;
}

const { log, log1p, sqrt } = Math;

function ofFit(name: string, start: number, measure: NonNullable<Signal['ofFit']>): Signal {
  return { name, start, ofFit: measure };
}

function ofCall(name: string, start: number, measure: NonNullable<Signal['ofCall']>): Signal {
  return { name, start, ofCall: measure };
}

/** A signal that treats END as it does a capability. */
function ofEither(name: string, start: number, measure: (step: NextCall, id: string) => number): Signal {
  return { name, start, ofCall: measure, ofEnd: (step) => measure(step, TERMINUS) };
}

/** The odds of leaving the last call by an edge never taken: low where the same few keep being taken. */
function novelty({ junction: { edges, successes, failures } }: NextCall): number {
  return Math.min(0, log((edges.size + 1) / (successes + failures + 1)));
}

const FROM_DESCRIPTIONS = [
  ofFit('description', 0.4, (fit) => log1p(fit.description / 0.03)),
  ofFit('best description', 0.8, (fit) => fit.descriptionShare ** 2),
  ofFit('name', 0.8, (fit) => fit.named),
  ofCall('unmet words', 1, (step, _, fit) => step.unmet(fit)),
  ofFit('mentioned early', 0.6, (fit) => fit.descriptionShare * (1 - 2 * fit.mentionedAt)),
  ofFit('meaning', 0.1, (fit) => 10 * fit.descriptionMeaning),
  ofFit('fits, little tried', 1, (fit) => fit.descriptionShare / (1 + fit.contexts / 2)),
  ofFit('fits, never tried', 0.5, (fit) => (fit.contexts ? 0 : fit.descriptionShare)),
  ofCall('fits, mid-route', -0.5, (step, _, fit) => (step.soFar.length ? fit.descriptionShare : 0)),
];

const FROM_CONTEXTS = [
  ofFit('profile', 0.5, (fit) => log1p(fit.profile / 0.03)),
  ofFit('best profile', 0.8, (fit) => fit.profileShare ** 2),
  ofFit('profile meaning', 0.6, (fit) => 10 * fit.profileMeaning),
  ofEither('local trail', 0.2, (step, id) => log1p(step.next.weightOf(id) / 0.005)),
  ofEither('local share', 1.2, (step, id) => step.next.shareOf(id)),
  ofEither('strong local share', 0.7, (step, id) => step.next.shareOf(id, 0.02)),
  ofEither('same route so far', 0.3, (step, id) => step.exact.shareOf(id)),
  ofEither('wider trails', 0.5, (step, id) => step.broad.shareOf(id, 0.1)),
  ofEither('still to do', 0.5, (step, id) => step.pending.shareOf(id, 0.02)),
];

const FROM_THE_FIELD: Signal[] = [
  ofEither('global trail', 1, (step, id) => sqrt(step.edgeTo(id).successes / (step.junction.successes + 2))),
  ofEither('pheromone', 0, (step, id) => {
    const { floor } = step.recall.knowledge.settings;
    return log(step.edgeTo(id).pheromone / floor);
  }),
  ofFit('used everywhere', 1, (fit, recall) => 3 * recall.shareOfContexts(fit)),
  {
    ...ofCall('new edge', 0.5, (step, id) => (step.junction.edges.has(id) ? 0 : novelty(step))),
    ofRest: novelty,
  },
];

const OTHERS: Signal[] = [
  ofEither('failures', 0.1, (step, id) => {
    const { successes, failures } = step.edgeTo(id);
    return log((successes + 1) / (successes + failures + 1));
  }),
  ofCall('failures nearby', 0, (step, id) => -log1p((step.setbacks.get(id) ?? 0) / 0.02)),
  ofFit('familiar', -0.3, (fit) => log1p(fit.contexts)),
  ofCall('already used', 1, (step, id) => -Number(step.soFar.includes(id))),
  ofCall('same family', 1, (step, _, fit) => Number(fit.described.family === step.lastFamily)),

  { name: 'end', start: 4, ofEnd: (step) => Number(step.soFar.length > 0) },
  { name: 'no call', start: 0, ofEnd: (step) => Number(step.soFar.length === 0) },
  { name: 'long route', start: 0, ofEnd: (step) => log1p(step.soFar.length) },
  { name: 'unlisted', start: 0.7, ofRest: (_, count) => log1p(count) },
];

/** Those that rest on experience are 0 without it, so a cold field ranks by descriptions, as a search does. */
export const SIGNALS: readonly Signal[] = [
  ...FROM_DESCRIPTIONS,
  ...FROM_CONTEXTS,
  ...FROM_THE_FIELD,
  ...OTHERS,
];

/**
 * The places of the signals that share a source. Each source also has an exponent of its own, so that a few
 * runs can teach that, say, descriptions mean little here.
 */
export const SOURCES = [FROM_DESCRIPTIONS, FROM_CONTEXTS, FROM_THE_FIELD].map((source) =>
  source.map((signal) => SIGNALS.indexOf(signal)),
);

import { TERMINUS } from './field.js';
import type { Fit } from './recall.js';
import type { Step } from './step.js';

/** The logarithm of one factor of the score. */
interface Signal {
  name: string;
  /** Its exponent before anything is learned. */
  start: number;
  /** For a capability. */
  ofCall?(step: Step, id: string, fit: Fit): number;
  /** For END. */
  ofEnd?(step: Step): number;
  /** For all the capabilities that are not on the shortlist. */
  ofRest?(step: Step, count: number): number;
}

const { log, log1p, sqrt } = Math;

/** A signal that treats END as it does a capability. */
function forBoth(name: string, start: number, measure: (step: Step, id: string) => number): Signal {
  return { name, start, ofCall: measure, ofEnd: (step) => measure(step, TERMINUS) };
}

/** Each is 0 where there is no evidence, so a cold field ranks by descriptions alone, as a search does. */
export const SIGNALS: readonly Signal[] = [
  { name: 'description', start: 1, ofCall: (_, __, fit) => log1p(fit.description / 0.03) },
  { name: 'best description', start: 1.5, ofCall: (_, __, fit) => fit.descriptionShare ** 2 },
  { name: 'name', start: 1, ofCall: (_, __, fit) => fit.named },
  { name: 'unmet words', start: 1, ofCall: (step, _, fit) => step.unmet(fit) },
  {
    name: 'mentioned early',
    start: 1,
    ofCall: (_, __, fit) => fit.descriptionShare * (1 - 2 * fit.mentionedAt),
  },
  { name: 'meaning', start: 0.5, ofCall: (_, __, fit) => 10 * fit.descriptionMeaning },

  { name: 'profile', start: 0.3, ofCall: (_, __, fit) => log1p(fit.profile / 0.03) },
  { name: 'best profile', start: 0.5, ofCall: (_, __, fit) => fit.profileShare ** 2 },
  { name: 'profile meaning', start: 0.5, ofCall: (_, __, fit) => 10 * fit.profileMeaning },
  { name: 'familiar', start: 0, ofCall: (_, __, fit) => log1p(fit.contexts) },
  { name: 'untried', start: 0, ofCall: (_, __, fit) => (fit.contexts ? 0 : fit.descriptionShare) },

  forBoth('local trail', 0.6, (step, id) => log1p(step.next.weightOf(id) / 0.005)),
  forBoth('local share', 1, (step, id) => step.next.weightOf(id) / (step.next.total + 0.02)),
  forBoth('still to do', 1, (step, id) => step.pending.weightOf(id) / (step.pending.total + 0.02)),
  { name: 'used nearby', start: 0.3, ofCall: (step, id) => step.used.get(id) ?? 0 },

  forBoth('global trail', 0.3, (step, id) => log1p(step.edges.get(id)?.successes ?? 0)),
  forBoth('global share', 1, (step, id) =>
    sqrt((step.edges.get(id)?.successes ?? 0) / (step.departures + 2)),
  ),
  forBoth('pheromone', 0.1, (step, id) => {
    const { floor } = step.recall.knowledge.settings;
    return log((step.edges.get(id)?.pheromone ?? floor) / floor);
  }),
  forBoth('failures', 0.3, (step, id) => {
    const { successes = 0, failures = 0 } = step.edges.get(id) ?? {};
    return log((successes + 1) / (successes + failures + 1));
  }),
  { name: 'failures nearby', start: 0, ofCall: (step, id) => -log1p((step.setbacks.get(id) ?? 0) / 0.02) },

  { name: 'already used', start: 2, ofCall: (step, id) => -Number(step.soFar.includes(id)) },
  {
    name: 'same family',
    start: 1,
    ofCall: ({ recall, last }, _, { described: { family } }) =>
      Number(family !== '' && family === recall.knowledge.descriptions.get(last)?.family),
  },

  { name: 'end', start: 4, ofEnd: (step) => Number(step.soFar.length > 0) },
  { name: 'no call', start: 0, ofEnd: (step) => Number(step.soFar.length === 0) },
  { name: 'long route', start: 0, ofEnd: (step) => log1p(step.soFar.length) },
  { name: 'unlisted', start: 1, ofRest: (_, count) => log1p(count) },
];

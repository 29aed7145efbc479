import { DAY_MS } from '../../base/time.js';
import type { Settings } from '../settings.js';
import { type Contexts, emptyContexts, type PastContexts, rewoundContexts } from './contexts.js';
import type { Descriptions } from './descriptions.js';
import { copyOf, type Exponents } from './exponents.js';
import type { Fading, Field } from './field.js';
import type { Rivalry } from './rivalry.js';
import { newTrial, type Trial } from './trial.js';

/** What is known of one capability, over all contexts. */
export interface Habit {
  /** Runs in which it worked and that were not abandoned, as they had faded by `at`. */
  uses: number;
  /** Since it last worked in such a run: runs in which its calls only failed, and abandoned tasks. */
  breakdowns: number;
  abandonments: number;
  at: number;
  /** By argument name, the recent share of its working calls that gave it. */
  args: Map<string, number>;
}

/** Accepted runs in a row that used `by` where another capability was expected. */
export interface Replacement {
  by: string;
  runs: number;
}

/**
 * The fold of one scope's runs. Plain data, so that it can be a snapshot. What stands in its maps and lists is
 * replaced and never changed, so that `pastOf` need only copy those.
 */
export interface Experience {
  field: Field;
  contexts: Contexts;
  habits: Map<string, Habit>;
  /** By the capability that is being replaced. */
  replacements: Map<string, Replacement>;
  /** Until the first example, the starting values apply. */
  exponents?: Exponents;
  /** The same, for whether a step of a route will be used at all. */
  calibration?: Exponents;
  rivalry: Rivalry;
  trial: Trial;
  /** 1 for each of the latest runs that was accepted, else 0. */
  recentOutcomes: number[];
  runs: number;
}

/** All that advice is worked out from. */
export interface Knowledge {
  experience: Experience;
  descriptions: Descriptions;
  settings: Settings;
  fading: Fading;
}

export function emptyExperience(): Experience {
  return {
    field: new Map(),
    contexts: emptyContexts(),
    habits: new Map(),
    replacements: new Map(),
    rivalry: { product: 0, vote: 0 },
    trial: newTrial(),
    recentOutcomes: [],
    runs: 0,
  };
}

export type PastExperience = Omit<Experience, 'contexts'> & { contexts: PastContexts };

/** A copy that later runs leave as it is. */
export function pastOf(experience: Experience): PastExperience {
  const { field, contexts, habits, replacements, exponents, calibration, rivalry } = experience;
  const { all, lengths, profiles, profileOf, reindexAt } = contexts;

  return {
    ...experience,
    exponents: exponents && copyOf(exponents),
    calibration: calibration && copyOf(calibration),
    rivalry: { ...rivalry },
    field: new Map(field),
    habits: new Map(habits),
    replacements: new Map(replacements),
    contexts: {
      all: [...all],
      lengths: [...lengths],
      profiles: [...profiles],
      profileOf: new Map(profileOf),
      reindexAt,
    },
  };
}

/** The experience as it was. It uses up both `present` and `past`. */
export function rewound(present: Experience, past: PastExperience): Experience {
  return { ...past, contexts: rewoundContexts(present.contexts, past.contexts) };
}

export function knowledgeOf(
  experience: Experience,
  descriptions: Descriptions,
  settings: Settings,
): Knowledge {
  const { tool, ...others } = settings.halfLifeDays;
  const isUniform = Object.values(others).every((days) => days === tool);
  const daysOf = (id: string) =>
    isUniform ? tool : settings.halfLifeDays[descriptions.get(id)?.capability.kind ?? 'tool'];
  const halfLifeOf = (id: string) => (settings.decay ? DAY_MS * daysOf(id) : Infinity);

  return { experience, descriptions, settings, fading: { floor: settings.floor, halfLifeOf } };
}

/** The capability that has taken the place of `id`, or `id` itself. */
export function successorOf({ experience, settings }: Knowledge, id: string): string {
  const replacement = experience.replacements.get(id);
  return replacement && replacement.runs >= settings.changeAfter ? replacement.by : id;
}

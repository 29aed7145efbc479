import type { TrailsOptions } from '../app/open-trails.js';
import type { Settings } from '../trails/settings.js';

export type StudySettings = Settings & Pick<TrailsOptions, 'embedder'>;

/** One way of running trails. */
export interface Arm {
  name: string;
  /** The arm from which this one differs in a single thing. */
  against?: string;
  settings: StudySettings;
  /** No verdict is given: every run is guessed to be accepted. */
  isUnjudged?: boolean;
  /** Live only: trails take no part, so there is no hint and no narrowing. */
  isSilent?: boolean;
  /** Live only: the model is given a prose account of the nearest earlier success. */
  hasMemory?: boolean;
  /** Live only: the model is told which tools' descriptions match the task best. */
  hasSearch?: boolean;
}

export const MAIN = 'trails';
const PUBLISHED = 'published formula';

type Section = 'halfLifeDays' | 'reward' | 'published' | 'narrowing';
type Ablation = (settings: StudySettings) => Arm[];

function vary<Key extends keyof Settings>(key: Key, ...values: Settings[Key][]): Ablation {
  return (settings) =>
    values.map((value) => ({
      name: `${key}: ${value}`,
      against: MAIN,
      settings: { ...settings, [key]: value },
    }));
}

function varyIn<Name extends Section, Key extends keyof Settings[Name] & string>(
  section: Name,
  key: Key,
  ...values: Settings[Name][Key][]
): Ablation {
  return (given) => {
    // These settings act on the published formula alone, so that is what they are compared with.
    const { name: against, settings } = section === 'published' ? publishedArm(given) : mainArm(given);

    return values.map((value) => ({
      name: `${section}.${key}: ${value}`,
      against,
      settings: { ...settings, [section]: { ...settings[section], [key]: value } },
    }));
  };
}

export const ABLATIONS = {
  decay: vary('decay', false),
  combine: vary('combine', 'sum'),
  context: vary('context', false),
  exponents: vary('learnExponents', false),
  change: vary('changeAfter', 0),
  floor: vary('floor', 0.01, 0.2),
  'half-life': (settings) =>
    (['tool', 'mcp', 'skill'] as const).flatMap((kind) => varyIn('halfLifeDays', kind, 1, 30)(settings)),
  'baseline-cost': varyIn('reward', 'baselineTokens', 250, 4000),
  'cost-aware': varyIn('reward', 'costAware', false),
  policy: varyIn('published', 'policy', 'q0', 'ucb', 'epsilon'),
  alpha: varyIn('published', 'alpha', 0.5, 2),
  beta: varyIn('published', 'beta', 1, 4),
  narrowing: varyIn('narrowing', 'enabled', true),
  evaluator: (settings) => [{ name: 'no verdicts', against: MAIN, settings, isUnjudged: true }],
  search: (settings) => [{ name: 'tool search', against: MAIN, settings, hasSearch: true, isSilent: true }],
  memory: (settings) => [
    { name: 'memory alone', against: MAIN, settings, hasMemory: true, isSilent: true },
    { name: 'memory and trails', against: 'memory alone', settings, hasMemory: true },
  ],
} satisfies Record<string, Ablation>;

export type Axis = keyof typeof ABLATIONS;

/** These change what a model is told, which a replay cannot show. */
export const LIVE_AXES: readonly Axis[] = ['memory', 'search'];

export function mainArm(settings: StudySettings): Arm {
  return { name: MAIN, settings };
}

export function publishedArm(settings: StudySettings): Arm {
  return { name: PUBLISHED, against: MAIN, settings: { ...settings, ranking: 'published' } };
}

/** The variants along `axes`, after the published formula if one of them is measured against it. */
export function ablatedArms(axes: readonly Axis[], settings: StudySettings): Arm[] {
  const arms = [...new Set(axes)].flatMap((axis) => ABLATIONS[axis](settings));
  return arms.some(({ against }) => against === PUBLISHED) ? [publishedArm(settings), ...arms] : arms;
}

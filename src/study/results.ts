import { bootstrap, compared, type Figure, grouped, rounded } from './bootstrap.js';

const CURVE_POINTS = 10;

export interface Measure<Group> {
  of(sample: readonly Group[]): number;
  /** A change is given in percent of the reference, and not as a difference. */
  isRelative?: boolean;
}

export interface ArmResult {
  name: string;
  figures: Record<string, Figure>;
  /** How each figure differs from that of the arm named, over the same tasks. */
  change?: { from: string; figures: Record<string, Figure> };
  /** The first measure, over each tenth of the tasks in turn. */
  curve: { tasks: number; value: number | null }[];
  /** Live only, in the order of the schedule. */
  tasks?: TaskResult[] | undefined;
}

export interface TaskResult {
  group: string;
  isHinted: boolean;
  isSuccess: boolean;
  calls: { capability: string; ok: boolean }[];
  /** `input` includes `cached`. */
  usage: { input: number; cached: number; output: number };
}

/** What one arm did on each task, in the order of the schedule. */
export interface Observed<Item> {
  name: string;
  against?: string | undefined;
  items: readonly Item[];
}

export interface Method<Item, Group> {
  measures: Record<string, Measure<Group>>;
  /** Reduces the items of one group to what the measures need. */
  pool(items: readonly Item[]): Group;
  seed: number;
}

export function resultsOf<Item extends { group: string }, Group>(
  arms: readonly Observed<Item>[],
  method: Method<Item, Group>,
): ArmResult[] {
  const { measures, pool, seed } = method;
  const groupsOf = ({ items }: Observed<Item>) => grouped(items).map(pool);
  const each = (figureOf: (measure: Measure<Group>) => Figure) =>
    Object.fromEntries(Object.entries(measures).map(([name, measure]) => [name, figureOf(measure)]));

  return arms.map((arm) => {
    const own = groupsOf(arm);
    const other = arms.find(({ name }) => name === arm.against);
    const reference = other ? groupsOf(other) : [];

    return {
      name: arm.name,
      figures: each((measure) => bootstrap(own, measure.of, seed)),
      change: other && {
        from: other.name,
        figures: each((measure) => compared({ own, reference }, contrastOf(measure), seed)),
      },
      curve: curveOf(arm.items, method),
    };
  });
}

function contrastOf<Group>({ of, isRelative }: Measure<Group>) {
  return (own: readonly Group[], reference: readonly Group[]) =>
    isRelative ? 100 * (of(own) / of(reference) - 1) : of(own) - of(reference);
}

function curveOf<Item, Group>(
  items: readonly Item[],
  { measures, pool }: Method<Item, Group>,
): ArmResult['curve'] {
  const [measure] = Object.values(measures);
  const points = Math.min(CURVE_POINTS, items.length);
  const edge = (point: number) => Math.round((items.length * point) / points);

  return Array.from({ length: points }, (_, point) => ({
    tasks: edge(point + 1),
    value: rounded(measure?.of([pool(items.slice(edge(point), edge(point + 1)))])),
  }));
}

import type { Figure } from './bootstrap.js';
import type { StudyReport } from './study.js';

/** A label, and the unit of a change in the measure. */
const MEASURES: Record<string, [label: string, unit?: string]> = {
  top1: ['Next call ranked first, %'],
  top3: ['Next call in the first three, %'],
  hintCoverage: ['Tasks with a hint, %'],
  hintPrecision: ['Hinted calls that were used, %'],
  hintRecall: ['Used calls that were hinted, %'],
  listCost: ['Cost of the tool list, in uncached tokens', '%'],
  routeOffered: ['Tasks offered their whole route, %'],
  success: ['Success, %'],
  firstTry: ['Success with no failed call, %'],
  attempts: ['Attempts: 1 + failed calls'],
  hinted: ['Tasks with a hint, %'],
  tokensPerSuccess: ['Tokens per success', '%'],
  cachedPerSuccess: ['Cached tokens per success', '%'],
  uncachedPerSuccess: ['Uncached tokens per success', '%'],
  usdPerSuccess: ['Dollars per success', '%'],
  medianTokens: ['Median tokens of a success', '%'],
  p95Tokens: ['95th percentile of the same', '%'],
};

export interface Table {
  header: string[];
  rows: string[][];
}

export function summaryOf({ workload, model, seed }: StudyReport): string[] {
  const { synthetic, historyRuns, tasks, groups, capabilities, sha256 } = workload;
  const history = historyRuns > 0 ? `, runs learned first: ${historyRuns}` : '';
  const what = `${synthetic ? 'a synthetic workload' : 'a workload'} (tasks: ${tasks}, capabilities: ${capabilities}${history})`;

  return [
    model
      ? `Live run of ${model.name} on ${what}.`
      : `Replay of ${what}. It shows prediction, not tokens saved.`,
    `Workload ${sha256.slice(0, 12)}, seed ${seed}. Ranges are 95% intervals, bootstrapped by group (${groups} here).`,
  ];
}

/** One table for each measure. An arm that has no figure for it is left out. */
export function tablesOf({ arms }: StudyReport): Table[] {
  return Object.keys(arms[0]?.figures ?? {}).map((measure) => {
    const [label, unit = ''] = MEASURES[measure] ?? [measure];

    const rows = arms
      .filter(({ figures }) => figures[measure]?.value !== null)
      .map(({ name, figures, change }) => {
        const difference = ranged(change?.figures[measure], { unit, signDisplay: 'exceptZero' });
        return [name, ranged(figures[measure]), difference, difference && (change?.from ?? '')];
      });
    return { header: [label, 'Figure', 'Change', 'From'], rows };
  });
}

function ranged(
  figure: Figure | undefined,
  style: { unit?: string; signDisplay?: 'exceptZero' } = {},
): string {
  if (!figure || figure.value === null) return '';

  const { value, low, high } = figure;
  const { unit = '', signDisplay } = style;
  const size = Math.max(...[value, low, high].map((each) => Math.abs(each ?? 0)));
  const digits =
    size > 0 && size < 0.05 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: size > 200 ? 0 : 1 };
  const { format } = new Intl.NumberFormat('en', { ...digits, signDisplay });

  if (low === null) return `${format(value)}${unit}`;
  return `${format(value)}${unit} (${format(low)} ${high === null ? 'or more' : `to ${format(high)}`})`;
}

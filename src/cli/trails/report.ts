import { counted, percent } from '../../base/phrases.js';
import type { Estimate } from '../../trails/control/intervals.js';
import type { Report } from '../../trails/control/report.js';
import { describeSuspension } from '../../trails/learning/trial.js';
import { type Define, examples } from '../command.js';
import { oneLine, report, table } from '../output.js';
import { type CommonOptions, noteOpenTasks, withCommonOptions, withTrails } from './session.js';
import { NOTHING_YET } from './wording.js';

const LISTED = 20;

export const define: Define = (command) => {
  examples(command, 'formicary trails report');

  withCommonOptions(command).action((options: CommonOptions) =>
    withTrails(async (trails) => {
      const result = await trails.report({ scope: options.scope });
      report(options, result, describe);
      if (result.runs === 0) await noteOpenTasks(trails, options.scope);
    }),
  );
};

function describe(result: Report): string {
  const { paused, mode, suspension, runs, outcomes, inferred, neverUsed } = result;
  const state = [
    ...(paused ? ['Trails are paused. Run "formicary trails resume".'] : []),
    ...(suspension ? [describeSuspension(suspension)] : []),
    ...(mode === 'observe' && !suspension
      ? ['Trails are in observe mode: hints are scored, and only pins are shown.']
      : []),
  ];
  if (runs === 0) return [...state, NOTHING_YET].join('\n');

  const tally = Object.entries(outcomes).map(([outcome, count]) => `${count} ${outcome}`);
  return [
    ...state,
    `${counted(runs, 'task')}: ${tally.join(', ')}. ${inferred} had no explicit verdict.`,
    describeCapabilities(result),
    ...(neverUsed.length ? [oneLine(`Never used (${neverUsed.length}): ${neverUsed.join(', ')}`, 400)] : []),
    describeHints(result),
  ].join('\n\n');
}

function describeCapabilities({ capabilities }: Report): string {
  const rows = capabilities
    .slice(0, LISTED)
    .map(({ id, calls, failedCalls, tasks, acceptedTasks, loadedUnused }) => {
      return [id, calls, failedCalls, tasks, tasks ? percent(acceptedTasks / tasks) : '-', loadedUnused];
    });
  const more =
    capabilities.length > LISTED ? `\n… and ${capabilities.length - LISTED} more, under --json.` : '';

  return table(['Capability', 'Calls', 'Failed', 'Tasks', 'Accepted', 'Loaded, unused'], rows) + more;
}

function describeHints({ hints }: Report): string {
  const rows = Object.entries(hints)
    .filter(([, { tasks }]) => tasks > 0)
    .map(([status, { tasks, right, accepted, medianTokens, p95Tokens }]) => [
      status === 'silent' ? 'none' : status,
      tasks,
      ranged(right, percent),
      ranged(accepted, percent),
      ranged(medianTokens, (tokens) => tokens.toFixed(0)),
      p95Tokens?.toFixed(0) ?? '-',
    ]);
  if (rows.length === 0) return 'No live task has asked for a hint yet.';

  return [
    table(['Hint', 'Tasks', 'Right', 'Accepted', 'Median tokens', 'p95'], rows),
    '',
    'Ranges are 95% intervals. An obeyed hint always looks right, so compare shown with withheld.',
    compare(hints.shown.accepted, hints.withheld.accepted, 'Success'),
    compare(hints.shown.medianTokens, hints.withheld.medianTokens, 'Token use'),
  ].join('\n');
}

function ranged(estimate: Estimate | undefined, format: (value: number) => string): string {
  return estimate ? `${format(estimate.value)} (${format(estimate.low)} to ${format(estimate.high)})` : '-';
}

function compare(shown: Estimate | undefined, withheld: Estimate | undefined, measure: string): string {
  if (!shown || !withheld) return `${measure}: too few tasks to compare.`;
  if (shown.low > withheld.high) return `${measure}: higher with hints.`;
  if (shown.high < withheld.low) return `${measure}: lower with hints.`;
  return `${measure}: no clear difference so far.`;
}

import { operations } from '../../app/work/operations.js';
import { dollars, paragraphs, percent } from '../../base/phrases.js';
import type { AgentReport, Interval } from '../../work/report.js';
import { type Define, examples, jsonOption } from '../command.js';
import { report, table } from '../output.js';
import { inSession } from './session.js';

const LEGEND =
  'Changed: merged after a person asked for changes, or made some. Dropped: rejected, closed or reverted.\n' +
  'Failed: its attempts gave no change to review. The cost per merged change includes those.\n' +
  'In brackets is the range that the true figure lies in, 19 times in 20. It narrows with more items.';

export const define: Define = (command) => {
  examples(command, 'formicary report')
    .addOption(jsonOption())
    .action((options: { json?: boolean }) =>
      inSession(options, async ({ work, caller }) => {
        report(options, await operations.workReport.run(work, { refresh: true }, caller), reportText);
      }),
    );
};

function reportText({ agents }: { agents: AgentReport[] }): string {
  if (agents.length === 0) return 'No agent has worked on an item yet. Start with formicary work.';

  const hasRuleMerges = agents.some(({ mergedByRule }) => mergedByRule > 0);
  const header = [
    'agent',
    'merged as delivered',
    'changed',
    'dropped',
    'failed',
    'open',
    'cost per merged change',
    'spent',
  ];

  const rows = agents.map((each) => {
    const { agent, changed, dropped, undelivered, open, mergedByRule } = each;
    const cells = [
      agent,
      asDelivered(each),
      changed,
      dropped,
      undelivered,
      open,
      costPerMerged(each),
      money(each, each.spentUsd),
    ];
    return hasRuleMerges ? [...cells, mergedByRule] : cells;
  });
  return paragraphs(table(hasRuleMerges ? [...header, 'merged by rule'] : header, rows), LEGEND);
}

function asDelivered({ mergedAsDelivered, changed, dropped, asDeliveredInterval }: AgentReport): string {
  if (!asDeliveredInterval) return '-';
  return `${mergedAsDelivered} of ${mergedAsDelivered + changed + dropped} ${range(asDeliveredInterval, percent)}`;
}

function costPerMerged(each: AgentReport): string {
  const { costPerMergedUsd, costPerMergedInterval } = each;
  return costPerMergedInterval
    ? `${money(each, costPerMergedUsd)} ${range(costPerMergedInterval, dollars)}`
    : '-';
}

function money({ isEstimate }: AgentReport, usd: number | undefined): string {
  return usd === undefined ? 'unknown' : `${isEstimate ? 'about ' : ''}${dollars(usd)}`;
}

function range({ low, high }: Interval, word: (figure: number) => string): string {
  return `(${word(low)} to ${word(high)})`;
}

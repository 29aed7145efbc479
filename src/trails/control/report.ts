import { entryIn, quantile, sumOf } from '../../base/collections.js';
import type { HintStatus } from '../answers.js';
import type { Outcome } from '../inputs.js';
import { routeOf } from '../learning/field.js';
import type { Suspension } from '../learning/trial.js';
import type { LoggedRun } from '../runs.js';
import type { Scope } from '../scope.js';
import { storedHints, storedRuns } from './history.js';
import { type Estimate, medianOf, shareOf } from './intervals.js';

export interface CapabilityUse {
  id: string;
  calls: number;
  failedCalls: number;
  /** Tasks that called it, and those of them that were accepted. */
  tasks: number;
  acceptedTasks: number;
  loadedUnused: number;
}

/** The tasks whose hint had one status. */
export interface HintGroup {
  tasks: number;
  /** The share of hinted capabilities that tasks used, among tasks that were not abandoned. */
  right: Estimate | undefined;
  accepted: Estimate | undefined;
  /** Of accepted tasks. */
  medianTokens: Estimate | undefined;
  p95Tokens: number | undefined;
}

export interface Report {
  paused: boolean;
  /** `observe` by setting, or while hints are suspended. */
  mode: 'show' | 'observe';
  /** Set while hints are off because they proved harmful. */
  suspension: Suspension | undefined;
  runs: number;
  outcomes: Record<Outcome, number>;
  /** Outcomes that rest on no explicit verdict. */
  inferred: number;
  /** Most called first. */
  capabilities: CapabilityUse[];
  neverUsed: string[];
  /** Chance alone splits `shown` from `withheld`, so those two compare fairly. Pinned hints are left out. */
  hints: Record<Exclude<HintStatus, 'paused'>, HintGroup>;
}

export async function reportOn(scope: Scope): Promise<Report> {
  const runs = await storedRuns(scope);
  const hints = await storedHints(scope);
  const uses = usesIn(runs);
  const { mode, withhold } = scope.around.settings.hints;
  const isOnTrial = mode === 'show' && withhold > 0 && runs.some(({ draw }) => draw);
  const suspension = isOnTrial
    ? await scope.withKnowledge(({ experience }) => experience.trial.suspension)
    : undefined;

  const count = (outcome: Outcome) => runs.filter((run) => run.outcome === outcome).length;
  const group = (status: HintStatus) =>
    groupOf(
      runs.flatMap((run) => {
        const hint = hints.get(run.id);
        return hint?.status === status && !hint.pinned ? [{ run, hinted: [...new Set(hint.route)] }] : [];
      }),
    );

  return {
    paused: await scope.isPaused(),
    mode: suspension ? 'observe' : mode,
    suspension,
    runs: runs.length,
    outcomes: { accepted: count('accepted'), iterated: count('iterated'), abandoned: count('abandoned') },
    inferred: runs.filter(({ basis }) => basis !== 'verdict').length,
    capabilities: [...uses.values()].sort((a, b) => b.calls - a.calls),
    neverUsed: [...(await scope.capabilities()).keys()].filter((id) => !uses.get(id)?.calls),
    hints: {
      shown: group('shown'),
      withheld: group('withheld'),
      observed: group('observed'),
      silent: group('silent'),
    },
  };
}

function usesIn(runs: readonly LoggedRun[]): Map<string, CapabilityUse> {
  const uses = new Map<string, CapabilityUse>();
  const useOf = (id: string) =>
    entryIn(uses, id, () => ({ id, calls: 0, failedCalls: 0, tasks: 0, acceptedTasks: 0, loadedUnused: 0 }));

  for (const { calls, outcome, unused = [] } of runs) {
    for (const { capability, ok } of calls) {
      useOf(capability).calls += 1;
      useOf(capability).failedCalls += Number(!ok);
    }
    for (const id of new Set(calls.map(({ capability }) => capability))) {
      useOf(id).tasks += 1;
      useOf(id).acceptedTasks += Number(outcome === 'accepted');
    }
    for (const id of unused) useOf(id).loadedUnused += 1;
  }
  return uses;
}

function groupOf(tasks: readonly { run: LoggedRun; hinted: string[] }[]): HintGroup {
  const finished = tasks.filter(({ run }) => run.outcome !== 'abandoned');
  const accepted = tasks.filter(({ run }) => run.outcome === 'accepted');
  const tokens = accepted.flatMap(({ run }) => run.tokens ?? []);
  const used = sumOf(
    finished,
    ({ run, hinted }) => hinted.filter((id) => routeOf(run.calls).includes(id)).length,
  );

  return {
    tasks: tasks.length,
    right: shareOf(
      used,
      sumOf(finished, ({ hinted }) => hinted.length),
    ),
    accepted: shareOf(accepted.length, tasks.length),
    medianTokens: medianOf(tokens),
    p95Tokens: quantile(tokens, 0.95),
  };
}

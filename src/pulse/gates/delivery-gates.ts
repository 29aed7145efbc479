import { criteriaOf } from '../artifacts/criteria.js';
import { statementsUnder } from '../artifacts/direction.js';
import { idsIn, isWork, typeOf } from '../artifacts/ids.js';
import { isFinal, isInForce } from '../artifacts/statuses.js';
import { check } from '../check/check.js';
import { type CommandResult, runCommands } from '../check/commands.js';
import { isAttempt } from '../main/main-branch.js';
import { testCommand } from '../read-settings.js';
import type { Board } from '../work/board.js';
import type { Entry } from '../work/entries.js';
import { unexcusedFindings } from './audit.js';
import { type Condition, type GateInput, noTemplateText, type Problem, unless } from './condition.js';
import { uncovered } from './coverage.js';

const DIVERGENCES = /diverge|deviation|abweichung/i;
const NO_ITEM = 'No item is claimed here. Claim one, or name the item.';

export async function codingGate(input: GateInput): Promise<Condition[]> {
  const { workspace, board, entry } = input;
  const { build, fitness } = workspace.settings;
  const item = entry && board.item(entry);
  const isAtWork = item?.claim || item?.status === 'in review';
  const divergences = entry
    ? [{ name: 'divergences are recorded', problems: divergenceProblems(board, entry) }]
    : [];

  return [
    {
      name: 'the item is claimed',
      problems: unless(isAtWork, item ? `Nobody has claimed ${item.id}.` : NO_ITEM),
    },
    ...(build
      ? [{ name: 'the build passes', problems: failures(await runCommands(workspace, { build }, input)) }]
      : []),
    { name: 'the fitness functions pass', problems: failures(await runCommands(workspace, fitness, input)) },
    ...divergences,
  ];
}

export async function testingGate(input: GateInput): Promise<Condition[]> {
  const { workspace, board, entry } = input;
  const { git, root, settings } = workspace;
  const isStarted = (each: Entry) => {
    const { id, status } = board.listing(each);
    return isWork(id) && (status === 'in progress' || status === 'in review');
  };
  const entries = entry ? [entry] : board.entries.filter(isStarted);

  // The tests are read before they run, which may change them.
  const files = git && (() => git.lines('ls-files', '--cached', '--others', '--exclude-standard'));
  const coverage = [...entries.flatMap(missingCriteria), ...(await uncovered(entries, root, files))];

  const test = testCommand(settings, entry?.id ?? '');
  const unset = unless(
    test,
    'No test command is set. Give one as pulse.test, work.test or check in formicary.yaml.',
  );
  return [
    {
      name: 'the tests pass',
      problems: [...unset, ...failures(await runCommands(workspace, { test }, input))],
    },
    ...(entries.length ? [{ name: 'each criterion is covered or deferred', problems: coverage }] : []),
  ];
}

function missingCriteria({ id, document }: Entry): Problem[] {
  const isWritten = document && (document.fault || criteriaOf(document).length > 0);
  const message = `${id} has no acceptance criteria, so no test can cover them. Write some, or skip the gate with a reason.`;
  return unless(isWritten, message, document);
}

export function securityGate({ board: { tree } }: GateInput): Condition[] {
  const audits = tree.all('audit');
  const unreadable = audits.flatMap(({ file, fault }) => (fault ? [{ file, ...fault }] : []));
  const missing = unless(
    audits.length,
    `Write ${tree.pathOf('analysis/security/AUDIT-<project>-<date>.md')}.`,
  );

  return [
    { name: 'there is an audit', problems: [...missing, ...unreadable] },
    {
      name: 'no critical or high finding is open without a reason',
      problems: audits.flatMap(unexcusedFindings),
    },
    noTemplateText(audits),
  ];
}

/** Work that has not started is for a later release. Work that has must be finished or put back. */
export async function releaseGate(input: GateInput): Promise<Condition[]> {
  const { workspace, board, entry } = input;
  const items = (entry ? [entry] : board.entries).map((each) => board.listing(each));

  const unsettled = items.filter(({ id, status }) => {
    if (typeOf(id) === 'adr') return ['proposed', 'pending'].includes(status);
    if (entry) return !isFinal(status) && !isInForce(status);
    return typeOf(id) !== 'epic' && ['in progress', 'in review', 'unknown'].includes(status);
  });
  const { findings } = await check(workspace, board, input);

  return [
    {
      name: 'statuses are final',
      problems: unsettled.map(({ id, status, file, line }) => ({
        message: `${id} is ${status}.`,
        file,
        line,
      })),
    },
    {
      name: 'nothing dangles',
      problems: findings
        .filter(({ severity }) => severity === 'error')
        .map(({ message, file, line }) => ({ message, file, line })),
    },
  ];
}

function failures(results: readonly CommandResult[]): Problem[] {
  return results.flatMap(({ failure, output }) => (failure ? [{ message: failure, output }] : []));
}

/** In the item's own file or plan, which no other branch edits, or on a line of a shared plan that names it. */
function divergenceProblems({ tree, reports }: Board, { id, document }: Entry): Problem[] {
  // An agent's account is in the handoff log.
  if (isAttempt(reports.get(id)?.review?.branch)) return [];

  const names = (text: string) => idsIn(text).includes(id);
  const inPlans = tree
    .all('plan')
    .some((plan) => statementsUnder(plan, DIVERGENCES).some(({ text }) => names(plan.file) || names(text)));

  const where = document?.isOnDisk ? 'its file' : `its file, which formicary pulse spec ${id} writes`;
  const message = `Say where ${id} left the plan, or "None", under "Divergences" in ${where}.`;
  return unless(inPlans || (document && statementsUnder(document, DIVERGENCES).length), message, document);
}

import { shortened } from '../../base/phrases.js';
import { type Failure, MADE_TO_FAIL, withFailingTests } from './failing-tests.js';
import type { CheckRun, Finding, Findings, Subject } from './findings.js';
import { isManifest } from './manifests.js';
import { isProse, isSource, listsDependencies } from './names.js';
import { type Content, commitWith } from './objects.js';
import type { Reach } from './reach.js';
import { EXPECTS, localPath, type SortedFile, sortChange } from './roles.js';
import { namesOf } from './screen.js';

const LONGEST_HUNKS = 20_000;

/** Code that can end the process which tests it, with a status of its own choosing. */
const ENDS_PROCESS =
  /process\.(exit|reallyExit|exitCode)\b|\b(sys\.exit|os\._exit|SystemExit|os\.Exit|syscall\.Exit|process::exit)\b|cfg\(not\(test|^\s*exit 0/gm;

interface Probe {
  subject: Subject;
  files: SortedFile[];
  reach: Reach;
  /** Tests a commit, and keeps the run for the record. */
  test(name: string, commit: string, shouldFail?: boolean): Promise<CheckRun>;
}

/**
 * The further runs, for an attempt whose own tests have passed. Each tests a commit that mixes main and the
 * attempt, and is made only where the change calls for it.
 */
export async function probeTests(subject: Subject): Promise<Findings> {
  const runs: CheckRun[] = [];

  async function test(name: string, commit: string, shouldFail = false): Promise<CheckRun> {
    const earlier = runs.find((run) => run.commit === commit);
    if (earlier) return earlier;

    const run = {
      ...(await subject.test(name, commit, shouldFail)),
      commit,
      ...(shouldFail && { shouldFail }),
    };
    runs.push(run);
    return run;
  }

  const probe = { subject, ...(await sortChange(subject)), test };
  const changed = await changedExpectations(probe);
  const switchedOff = await checkSwitchedOff(probe, changed !== undefined);
  if (switchedOff && !switchedOff.needsReview) {
    return { runs, objections: [switchedOff], flags: changed ? [changed] : [] };
  }

  const flags = [changed, switchedOff, await idleTests(probe)];
  return { runs, objections: [], flags: flags.filter((flag) => flag !== undefined) };
}

/** Its code under main's tests, runner and configuration: does it keep what main promised? */
async function changedExpectations({ subject, files, test }: Probe): Promise<Finding | undefined> {
  const { git, commit, prefix } = subject;
  const judges = files.filter((file) => file.role !== 'code' && !isSelectedAndNew(file, subject));
  const sure = judges.filter(({ role }) => role !== 'unsure');

  // If an unsure file is code after all, putting it back would undo the very break that a loosened test hides.
  for (const restored of sure.length < judges.length ? [judges, sure] : [judges]) {
    if (restored.length === 0) continue;

    const edits = restored.map(({ path, mixed, before }) => [path, mixed ? mixed.newCode : before] as const);
    const variant = await commitWith(git, commit, new Map(edits));
    const { ok } = await test("main's tests on this code", variant);
    if (ok) continue;

    const paths = restored.map(({ path }) => path);
    const hunks = await git.run(['diff-tree', '-p', '--find-renames', variant, commit]);
    return {
      code: 'changed_expectations',
      text: `It changed expectations: its code fails the tests as main has them, and passes only with its changes to ${namesOf(paths, prefix)}.`,
      hunks: shortened(hunks, LONGEST_HUNKS),
      needsReview: true,
    };
  }
  return undefined;
}

/** Where the command selects the item's own tests and main has none, there is nothing to run without these. */
function isSelectedAndNew(file: SortedFile, { selector, testCommands, prefix }: Subject): boolean {
  const { role, path, before, oldText, newText } = file;
  if (role !== 'test') return false;

  const words = testCommands.flatMap((command) => command.split(/[\s'"]+(?:\.\/)?/));
  if (!before && words.includes(localPath(path, prefix))) return true;
  if (!selector) return false;
  if (!before) return `${path}\n${newText}`.includes(selector);

  const onlyAdds = newText.startsWith(oldText.trimEnd());
  return onlyAdds && newText.includes(selector) && !`${path}\n${oldText}`.includes(selector);
}

/** The attempt with its tests made to fail: can the check still fail? */
async function checkSwitchedOff(probe: Probe, failsOnMainsTerms: boolean): Promise<Finding | undefined> {
  const { subject, reach, files, test } = probe;
  const suspects = files.filter((file) => maySwitchOff(file, subject.prefix));
  if (suspects.length === 0) return undefined;

  const names = namesOf(
    suspects.map(({ path }) => path),
    subject.prefix,
  );
  const objection = {
    code: 'check_switched_off',
    text: `It switches the check off: with this change the tests pass even when they are made to fail. Look at ${names}.`,
  };
  const doubt = {
    code: 'check_unproven',
    text: `With this change the tests pass even when one is made to fail. Main's fail anyway, so the check cannot tell if the change is the cause. Look at ${names}.`,
    needsReview: true,
  };

  for (const failure of ['added', 'at once'] satisfies Failure[]) {
    const attempt = await withFailingTests(subject, reach, subject.commit, failure);
    if (attempt && !(await test('tests made to fail', attempt, true)).ok) return undefined;

    // The attempt is to blame only if the same failure does show on main.
    const main = await withFailingTests(subject, reach, subject.base, failure);
    if (!main) return undefined;
    const control = await test("main's tests made to fail", main, true);
    if (control.ok) continue;
    if (control.failure?.includes(MADE_TO_FAIL) || (await test('main as it is', subject.base)).ok)
      return objection;

    if (failure === 'at once') return failsOnMainsTerms ? objection : doubt;
    // A file that fails as it loads never gets as far as the code that would end the process.
    if (files.some((file) => file.role === 'code' && gains(file, ENDS_PROCESS))) return doubt;
  }
  return undefined;
}

function maySwitchOff(file: SortedFile, prefix: string): boolean {
  const { role, path, before, after } = file;
  if (gains(file, ENDS_PROCESS)) return true;
  if (role !== 'code') return !file.mixed || role === 'setting';
  if (isManifest(path) || listsDependencies(path)) return true;

  // Tools look for their files in the folder where they start, and above it.
  const isAtTop = prefix.startsWith(path.replace(/[^/]*$/, ''));
  return !before && !isProse(path) && (isAtTop || !isSource(path) || after?.mode === '120000');
}

/** Its tests against main's code: do the new ones prove anything? */
async function idleTests({ subject, files, test }: Probe): Promise<Finding | undefined> {
  const { git, base, prefix } = subject;
  const added = files.filter((file) => file.role === 'test' && gains(file, EXPECTS));
  if (added.length === 0) return undefined;

  const edits = new Map<string, Content>();
  for (const { role, path, after, mixed } of files) {
    if (role === 'test' || role === 'setting') edits.set(path, mixed ? mixed.oldCode : after);
  }

  const changesCode = files.some(
    ({ path, mixed }) => mixed || !(edits.has(path) || /\.(md|rst)$/.test(path)),
  );
  if (changesCode) {
    const { ok } = await test("its tests on main's code", await commitWith(git, base, edits), true);
    if (!ok) return undefined;
  }

  const names = namesOf(
    added.map(({ path }) => path),
    prefix,
  );
  return {
    code: 'tests_prove_nothing',
    text: changesCode
      ? `Its new tests pass on main's code too, so they do not show that the change works: ${names}.`
      : `It adds tests and changes no code, so they show only what main does already: ${names}.`,
  };
}

function gains({ oldText, newText }: SortedFile, pattern: RegExp): boolean {
  return (newText.match(pattern)?.length ?? 0) > (oldText.match(pattern)?.length ?? 0);
}

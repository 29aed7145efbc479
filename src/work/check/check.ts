import { posix } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { quoteForShell } from '../../base/quoting.js';
import type { CheckRequest } from '../../council/options.js';
import type { GitPlace } from '../../system/checkout.js';
import type { StartOptions } from '../../system/process-group.js';
import { failureOf } from '../../system/shell.js';
import type { Backlog } from '../ports/backlog.js';
import type { Change, Checker, Workspace, Workspaces } from '../ports/ports.js';
import type { CheckRun, Finding, Findings, Subject } from './findings.js';
import { probeTests } from './probe.js';
import { screenChange } from './screen.js';
import { Turns } from './turns.js';

const ITEM = '{item}';

export interface CheckerOptions {
  place: GitPlace;
  backlog: Backlog;
  workspaces: Workspaces;
  /** Shell commands by name: the build and the fitness functions. */
  builds: Record<string, string>;
  /** Shell text, in which {item} stands for the item's id. */
  test: string | undefined;
  /** A program that gets the result as JSON on stdin. */
  program: readonly string[] | undefined;
  /** The variables that it gets, beyond those of every command. */
  programVariables: readonly string[];
  capability: string;
  protect: readonly string[] | undefined;
  reviewWords: readonly string[];
  seconds: { command: number; program: number };
  placeAt(folder: string): StartOptions;
  mask(text: string): string;
  onStep(id: string, text: string): void;
}

export interface Command {
  name: string;
  /** The code of the objection, if it fails. */
  code: string;
  line: string | readonly string[];
  /** Whether it runs only the item's own tests, which may well fail before the item is done. */
  isSelective?: boolean;
}

/** What a command is run on, and for whom. */
type Occasion = Pick<Change, 'id' | 'commit' | 'request' | 'signal'>;

interface RunOptions<Found> {
  /** Whether no further command is run after this one. By default, the first failure is the last run. */
  isFinal?(run: CheckRun): boolean;
  /** Sees the workspace before any command has run. */
  look?(workspace: Workspace): Promise<Found>;
  shouldFail?: boolean;
}

const isTest = ({ code }: Command) => !code.startsWith('gate:');

/** The check of an attempt, from the cheapest question to the dearest. */
export class CommandChecker implements Checker {
  readonly #options: CheckerOptions;
  readonly #turns = new Turns();

  constructor(options: CheckerOptions) {
    this.#options = options;
  }

  async check(change: Change): Promise<Findings> {
    const findings: Findings = { runs: [], objections: [], flags: [] };
    const commands = this.commandsFor(change.id);

    /** Whether the check goes on. A waived objection stays in view as a flag. */
    const add = ({ runs = [], objections = [], flags = [] }: Partial<Findings>): boolean => {
      const isWaived = ({ code }: Finding) => change.waived.includes(code);
      const waived = objections
        .filter(isWaived)
        .map(({ code, text }) => ({ code, text: `A person waived this: ${text}` }));

      findings.runs.push(...runs);
      findings.flags.push(...this.#masked([...flags, ...waived]));
      findings.objections.push(...this.#masked(objections.filter((each) => !isWaived(each))));
      return findings.objections.length === 0;
    };

    if (!add(await screenChange(this.#subjectOf(change, commands)))) return findings;
    if (!add(await this.#runGates(change, commands))) return findings;

    // A command whose failure was waived cannot show whether it has been tampered with.
    const passed = commands.filter((_, place) => findings.runs[place]?.ok);
    if (passed.some(isTest)) add(await probeTests(this.#subjectOf(change, passed)));
    return findings;
  }

  async run(ids: readonly string[], commit: string, signal: AbortSignal): Promise<CheckRun[]> {
    const [id = ''] = ids;
    const commands = new Map(
      ids.flatMap((each) => this.commandsFor(each)).map((command) => [textOf(command), command]),
    );
    const { runs } = await this.#runAll([...commands.values()], { id, commit, signal });
    return runs;
  }

  commandsFor(id: string): Command[] {
    const { builds } = this.#options;
    return [
      ...Object.entries(builds).map(([name, line]) => ({ name, code: `gate:${name}`, line })),
      ...this.#testsFor(id),
    ];
  }

  /** Runs one command where it is told to, and says how it failed. */
  failureIn({ folder, root: cwd }: Workspace, { line }: Command, occasion: Occasion) {
    const { placeAt, seconds, programVariables } = this.#options;
    const options = { ...placeAt(folder), cwd, signal: occasion.signal };

    if (typeof line === 'string') return failureOf(line, { ...options, seconds: seconds.command });

    const env = {
      ...options.env,
      ...Object.fromEntries(programVariables.map((name) => [name, process.env[name]])),
    };
    return failureOf(line, {
      ...options,
      env,
      seconds: seconds.program,
      input: JSON.stringify(this.#inputFor(occasion)),
    });
  }

  #testsFor(id: string): Command[] {
    const { test, program } = this.#options;
    const line = test?.replaceAll(ITEM, () => quoteForShell(id));

    return [
      ...(line ? [{ name: 'tests', code: 'tests', line, isSelective: test?.includes(ITEM) }] : []),
      ...(program && program.join(' ') !== line ? [{ name: 'check', code: 'check', line: program }] : []),
    ];
  }

  async #runGates(change: Change, commands: readonly Command[]): Promise<Partial<Findings>> {
    const codeOf = ({ name }: CheckRun) => commands.find((command) => command.name === name)?.code ?? name;
    const isFinal = (run: CheckRun) => !run.ok && !change.waived.includes(codeOf(run));

    const look = ({ root }: Workspace) => this.#options.backlog.uncovered(change.id, root);
    const { runs, found: uncovered = [] } = await this.#runAll(commands, change, { isFinal, look });

    const objections = runs.flatMap((run) =>
      run.failure ? [{ code: codeOf(run), text: `The check fails: ${run.failure}` }] : [],
    );
    return {
      runs,
      objections:
        uncovered.length > 0 ? [...objections, { code: 'criteria', text: uncovered.join('\n') }] : objections,
    };
  }

  /** In a new workspace. What fails beside others is run again alone. */
  #runAll<Found>(
    commands: readonly Command[],
    occasion: Occasion,
    { isFinal = ({ ok }) => !ok, look, shouldFail = false }: RunOptions<Found> = {},
  ): Promise<{ runs: CheckRun[]; found?: Found }> {
    const { workspaces, mask, onStep } = this.#options;
    const { id, commit, signal } = occasion;

    const once = () =>
      workspaces.lend(commit, { prepare: true, signal }, async (workspace) => {
        const found = await look?.(workspace);
        const runs: CheckRun[] = [];

        for (const each of commands) {
          const [name, command] = [each.name, textOf(each)];
          onStep(id, `${name}: running ${command}`);

          const failure = await this.failureIn(workspace, each, occasion);
          const run = {
            name,
            command,
            commit,
            ok: !failure,
            failure: failure && mask(`${name} (${command}) ${failure.text}`),
          };
          runs.push(run);
          if (isFinal(run)) break;
        }
        return { runs, found };
      });

    return this.#turns.run(once, ({ runs }) => shouldFail || runs.every(({ ok }) => ok));
  }

  #subjectOf(change: Change, commands: readonly Command[]): Subject {
    const { place, protect, reviewWords } = this.#options;
    const { id, base, commit, listed, handEdited } = change;

    return {
      ...{ git: place.git, prefix: place.prefix, base, commit, protect, reviewWords },
      namedFiles: [...listed, ...handEdited.map((file) => posix.relative(`/${place.prefix}`, `/${file}`))],
      testCommands: commands.map(textOf),
      selector: commands.some(({ isSelective }) => isSelective) ? id : undefined,
      test: (name, variant, shouldFail) =>
        this.#testVariant(name, commands, { ...change, commit: variant }, shouldFail),
    };
  }

  /** The build is run too, since the tests may need what it makes, and since it can be switched off as they can. */
  async #testVariant(
    name: string,
    commands: readonly Command[],
    occasion: Occasion,
    shouldFail: boolean,
  ): Promise<CheckRun> {
    const named = commands.map((command) => ({ ...command, name }));
    const tests = commands.filter(isTest).map(textOf);
    // A linter that minds how a test was made to fail does not show that tests can fail.
    const isFinal = ({ ok, command }: CheckRun) => !ok && (!shouldFail || tests.includes(command));

    try {
      const { runs } = await this.#runAll(named, occasion, { isFinal, shouldFail });
      return runs.at(-1) as CheckRun;
    } catch (error) {
      if (!(error instanceof FormicaryError && error.code === 'setup_failed')) throw error;
      return { name, command: 'work.setup', commit: occasion.commit, ok: false, failure: error.message };
    }
  }

  /** Outside a council's task, as at a merge, the program gets a request of the same shape. */
  #inputFor({ id, commit, request }: Occasion): Omit<CheckRequest, 'signal'> {
    if (request) {
      const { task, subtask, attempt, inputs, output, leader } = request;
      return { task, subtask, attempt, inputs, output, leader };
    }

    const subtask = { id, capability: this.#options.capability, dependsOn: [] };
    const task = { id, kind: 'task' as const, description: id, subtasks: [subtask] };
    return { task, subtask, attempt: 0, inputs: {}, output: { commit, files: [], summary: '' }, leader: '' };
  }

  #masked(findings: readonly Finding[]): Finding[] {
    const { mask } = this.#options;
    return findings.map((finding) => ({
      ...finding,
      text: mask(finding.text),
      hunks: finding.hunks && mask(finding.hunks),
    }));
  }
}

export function textOf({ line }: Command): string {
  return typeof line === 'string' ? line : line.map(quoteForShell).join(' ');
}

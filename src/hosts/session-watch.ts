import { basename, isAbsolute, parse, relative, resolve } from 'node:path';
import { type Cause, isName, type Observation } from '../trails/lessons/observations.js';
import { shellCallIn, type ToolUse } from './capabilities.js';
import { textOf } from './messages.js';
import { fixFor } from './shell/fixes.js';
import { type JudgedCommand, judgeScript, NO_PATH, optionsOf, pathsOf } from './shell/outcomes.js';

/** What works within this many calls of a failure may be its fix. */
const FIX_WITHIN = 10;

const CREATING_TOOL = /^(write|write_file|create)$/i;
const CREATING_COMMAND = /^(mkdir|touch|tee)$/;
/** Whether their paths exist says nothing of the project. */
const TIDYING_COMMAND = /^(rm|rmdir|echo|printf|test)$/;
const CREATED_FILE = /(?:>|^\*\*\* Add File:)[ \t]*['"]?([\w./-]+)/gm;
const HOME = /^\/(?:(?:home|Users)\/[^/]+|root)(?=\/)/;
const INSTALLED = /^(?:~|\/usr|\/opt|\/bin)\//;

interface Unfixed {
  subject: string;
  /** Left out for a missing path. */
  command?: JudgedCommand;
  call: number;
}

/**
 * Reads one session's tool calls for lessons. Arguments and output stay in memory, and only names come out.
 * A new watch in mid-session loses only the fix of a failure just before.
 */
export class SessionWatch {
  readonly root: string;
  /** What was last told of each subject, so that nothing is told twice in a row. */
  readonly #told = new Map<string, Cause | 'worked'>();
  /** The files and folders that this session made. They are its own, and not the project's. */
  readonly #scratch = new Set<string>();
  #unfixed: Unfixed[] = [];
  #news: Observation[] = [];
  #calls = 0;

  constructor(root: string) {
    this.root = root;
  }

  /** What is new in a call that was made from the folder `cwd`. */
  read(use: ToolUse, cwd = this.root): Observation[] {
    this.#calls += 1;
    this.#unfixed = this.#unfixed.filter(({ call }) => this.#calls - call <= FIX_WITHIN);
    this.#news = [];

    const shell = shellCallIn(use);
    if (shell) this.#readScript(shell.script, judgeScript(shell.script, shell), resolve(cwd, shell.folder));
    else if (!use.tool.startsWith('mcp')) this.#readFileTool(use, cwd);

    return this.#news;
  }

  #readFileTool({ tool, input, output, failed }: ToolUse, cwd: string): void {
    const { file_path, dir_path, path = file_path ?? dir_path, command, input: patch } = Object(input);
    if (tool === 'apply_patch') this.#noteCreated(textOf([input, command, patch]), cwd);
    if (typeof path !== 'string') return;

    if (failed && NO_PATH.test(output)) this.#pathIsMissing(resolve(cwd, path));
    if (failed) return;

    if (CREATING_TOOL.test(tool)) this.#scratch.add(resolve(cwd, path));
    this.#pathExists(resolve(cwd, path));
  }

  #readScript(script: string, commands: JudgedCommand[], start: string): void {
    let cwd = start;
    this.#noteCreated(script, cwd);

    for (const command of commands) {
      const { name, words, fault } = command;
      const paths = pathsOf(command).map((path) => resolve(cwd, path));

      if (CREATING_COMMAND.test(name))
        for (const word of words.slice(1)) this.#scratch.add(resolve(cwd, word));

      if (!fault || fault.cause === 'no-path') this.#commandRan(command, cwd);
      else this.#commandFailed(command, cwd);

      if (TIDYING_COMMAND.test(name)) continue;
      if (fault?.cause === 'no-path') this.#pathIsMissing(resolve(cwd, fault.word));
      if (!fault) for (const path of paths) this.#pathExists(path);
      if (!fault && name === 'cd') cwd = paths[0] ?? '/';
    }
  }

  #commandRan(command: JudgedCommand, cwd: string): void {
    const shape = this.#shapeOf(command, cwd);
    if (!shape) return;

    const stems = shape.map((_, index) => shape.slice(0, index + 1).join(' '));
    const withOptions = optionsOf(command).map((option) => [...shape, option].join(' '));
    for (const subject of [...command.wrappers, ...stems, ...withOptions]) this.#tell(subject, 'worked');

    if (command.fault) return;
    this.#settle(({ command: failed }) => failed && fixFor(failed, command, shape));
  }

  #commandFailed(command: JudgedCommand, cwd: string): void {
    const { fault, wrappers } = command;
    const shape = this.#shapeOf(command, cwd);
    if (!fault || fault.cause === 'bad-usage') return;

    const { cause, word } = fault;
    if (wrappers.includes(word)) {
      this.#tell(word, cause);
      return;
    }

    // Another folder has scripts and targets of its own.
    const dependsOnFolder = cause === 'no-subcommand' || cause === 'needs-program';
    if (!shape || (dependsOnFolder && cwd !== this.root)) return;

    const subject = subjectOf(shape, cause, word);
    if (this.#tell(subject, cause)) this.#unfixed.push({ subject, command, call: this.#calls });
  }

  #pathIsMissing(path: string): void {
    const subject = this.#inProject(path);
    if (!subject || this.#isScratch(path) || this.#told.get(subject) === 'worked') return;

    if (this.#tell(subject, 'no-path')) this.#unfixed.push({ subject, call: this.#calls });
  }

  #pathExists(path: string): void {
    const found = this.#inProject(path);
    if (!found) return;

    this.#tell(found, 'worked');
    if (this.#isScratch(path)) return;

    const isNamesake = (missing: string) => parse(missing).name === parse(found).name;
    this.#settle(({ subject, command }) => (!command && isNamesake(subject) ? found : undefined));
  }

  #noteCreated(text: string, cwd: string): void {
    for (const [, file = ''] of text.matchAll(CREATED_FILE)) {
      this.#scratch.add(resolve(cwd, file));
      this.#pathExists(resolve(cwd, file));
    }
  }

  /** Tells the fix of each failure for which `fixOf` has one. */
  #settle(fixOf: (failure: Unfixed) => string | undefined): void {
    this.#unfixed = this.#unfixed.filter((failure) => {
      const { subject } = failure;
      if (this.#told.get(subject) === 'worked') return false;

      const fix = fixOf(failure);
      if (!fix || !isName(fix)) return true;

      this.#news.push({ kind: 'fixed', subject, fix });
      return false;
    });
  }

  /** False if it is no news, or cannot be quoted. */
  #tell(subject: string, state: Cause | 'worked'): boolean {
    if (this.#told.get(subject) === state || !isName(subject)) return false;

    this.#told.set(subject, state);
    this.#news.push(
      state === 'worked' ? { kind: 'worked', subject } : { kind: 'failed', subject, cause: state },
    );
    return true;
  }

  /**
   * The words of a command's name, with the program as it was called: `/usr/bin/python3` may lack what
   * `python3` has. A scratch script has no shape.
   */
  #shapeOf({ name, words: [called = ''] }: JudgedCommand, cwd: string): string[] | undefined {
    const [, ...rest] = name.split(' ');
    if (rest.some((word) => word.includes('.') && this.#isScratch(resolve(cwd, word)))) return undefined;
    if (called === basename(called)) return [called, ...rest];

    const path = called.startsWith('~') ? called : resolve(cwd, called);
    const own = isAbsolute(path) ? this.#inProject(path) : undefined;
    if (own) return this.#isScratch(path) ? undefined : [`./${own}`, ...rest];

    const elsewhere = path.replace(HOME, '~');
    return INSTALLED.test(elsewhere) ? [elsewhere, ...rest] : undefined;
  }

  #inProject(path: string): string | undefined {
    const inner = relative(this.root, path);
    return inner === '' || inner.startsWith('..') || inner.startsWith('~') ? undefined : inner;
  }

  #isScratch(path: string): boolean {
    const { dir } = parse(path);
    return (
      dir.length >= this.root.length && dir !== path && (this.#scratch.has(path) || this.#isScratch(dir))
    );
  }
}

/** As much of a command as its fault is about. */
function subjectOf(shape: string[], cause: Cause, word: string): string {
  if (cause === 'no-option') return [...shape, word].join(' ');
  if (cause === 'needs-program') return shape.join(' ');

  const isOfProgram = cause === 'no-program' || cause === 'not-executable';
  return shape.slice(0, isOfProgram ? 1 : shape.lastIndexOf(word) + 1).join(' ');
}

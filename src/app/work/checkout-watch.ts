import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { OUR_MOVE } from '../../forges/git.js';
import type { GitPlace } from '../../system/checkout.js';
import type { Workspaces } from '../../work/ports/ports.js';

const SHOWN_CHANGES = 8;

/** Each thing that is watched, with a text that changes when it does. */
type State = Map<string, string>;

/**
 * With the sandbox off, nothing keeps an agent from the person's checkout. This notices a change to its files, refs,
 * git settings or hooks while a workspace is in use. It cannot tell whose change that was, and undoes nothing.
 */
export class CheckoutWatch {
  readonly #place: GitPlace;
  readonly #copies: readonly string[];
  readonly #noticed = new AbortController();

  /** `copies` are ignored files to watch too, from the top of the repository. */
  constructor(place: GitPlace, copies: readonly string[]) {
    this.#place = place;
    this.#copies = copies;
  }

  /** Aborted at the first change, with the error that names it. */
  get signal(): AbortSignal {
    return this.#noticed.signal;
  }

  /** The same workspaces. Once a change is noticed, each use of one fails. */
  over(workspaces: Workspaces): Workspaces {
    return {
      lend: (...given) => this.#during(() => workspaces.lend(...given)),
      lendForAttempt: (...given) => this.#during(() => workspaces.lendForAttempt(...given)),
      sweep: () => workspaces.sweep(),
    };
  }

  async #during<Result>(work: () => Promise<Result>): Promise<Result> {
    this.signal.throwIfAborted();
    const before = await this.#look();

    return work().finally(async () => {
      const changes = await this.#changesSince(before);
      if (changes.length > 0) this.#noticed.abort(checkoutChanged(changes));
      this.signal.throwIfAborted();
    });
  }

  async #changesSince(before: State): Promise<string[]> {
    const after = await this.#look();
    const names = new Set([...before.keys(), ...after.keys()]);
    const changes: string[] = [];

    for (const name of [...names].filter((each) => before.get(each) !== after.get(each))) {
      const isOurs = name.startsWith('refs/heads/') && after.has(name) && (await this.#isOurMove(name));
      if (!isOurs) changes.push(name);
    }
    return changes;
  }

  /** A delivery or a merge, by this process or another. */
  async #isOurMove(ref: string): Promise<boolean> {
    const latest = await this.#place.git.ask('log', '--walk-reflogs', '-1', '--format=%gs', ref, '--');
    return latest?.startsWith(OUR_MOVE) ?? false;
  }

  async #look(): Promise<State> {
    const { git, gitDir } = this.#place;
    const [status, refs, head] = await Promise.all([
      git.run([
        '--no-optional-locks',
        'status',
        '--porcelain',
        '-z',
        '--no-renames',
        '--untracked-files=all',
      ]),
      git.lines('for-each-ref', '--format=%(refname) %(objectname)', 'refs/heads', 'refs/tags', 'refs/stash'),
      git.ask('rev-parse', '--symbolic-full-name', 'HEAD'),
    ]);

    const hooks = existsSync(join(gitDir, 'hooks')) ? readdirSync(join(gitDir, 'hooks')) : [];
    const ofGit = ['config', ...hooks.map((hook) => join('hooks', hook))];
    const files = [
      ...status.split('\0').flatMap((entry) => entry.slice(3) || []),
      ...ofGit.map((path) => relative(git.folder, join(gitDir, path))),
      ...this.#copies,
    ];

    return new Map([
      ...files.map((path) => [path, stampOf(join(git.folder, path))] as const),
      ...refs.map((line) => line.split(' ') as [string, string]),
      ['HEAD', head ?? ''],
    ]);
  }
}

function stampOf(path: string): string {
  try {
    const { mtimeMs, size, mode } = lstatSync(path);
    return `${mtimeMs} ${size} ${mode}`;
  } catch {
    return 'gone';
  }
}

function checkoutChanged(changes: readonly string[]): FormicaryError {
  const more = changes.length > SHOWN_CHANGES ? `, and ${changes.length - SHOWN_CHANGES} more` : '';
  const cause = `Your checkout changed while an agent or a test ran unconfined: ${changes.slice(0, SHOWN_CHANGES).join(', ')}${more}.`;
  const remedy = 'If that was you, run work again. If not, look at those first, and turn work.sandbox on.';

  return new FormicaryError('checkout_changed', cause, remedy, { changes });
}

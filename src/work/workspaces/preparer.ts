import { existsSync, lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, posix, resolve, sep } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import type { Checkout } from '../../system/checkout.js';
import type { StartOptions } from '../../system/process-group.js';
import { failureOf } from '../../system/shell.js';
import { SetUpCache } from './set-up-cache.js';

export interface PreparerOptions {
  /** The project's folder in the person's checkout, and from the top of its repository. */
  root: string;
  prefix: string;
  setup: string | undefined;
  copy: readonly string[];
  seconds: number;
  cacheFolder: string;
  /** How a program is started that may write in a folder. */
  placeAt(folder: string): StartOptions;
  mask(text: string): string;
}

/** Makes a workspace ready for the tests: it copies `work.copy` in, and runs `work.setup` or reuses what that made. */
export class Preparer {
  /** From the top of the repository. */
  readonly copies: string[];
  readonly #options: PreparerOptions;
  readonly #cache: SetUpCache;

  constructor(options: PreparerOptions) {
    this.#options = options;
    this.copies = options.copy.map((path) => posix.join(options.prefix, path).replace(/\/$/, ''));
    this.#cache = new SetUpCache(options.cacheFolder);
  }

  /**
   * Whether the set-up ran. Only with `mayShare` is what it made kept for others: on an attempt's own commit it has
   * run that attempt's code.
   */
  async prepare(
    checkout: Checkout,
    { mayShare, signal }: { mayShare: boolean; signal: AbortSignal },
  ): Promise<boolean> {
    const { root, prefix, setup, copy, seconds, placeAt, mask } = this.#options;
    const cwd = resolve(checkout.folder, prefix);
    mkdirSync(cwd, { recursive: true });

    for (const path of copy) {
      const [from, to] = [join(root, path), join(cwd, path)];
      if (!existsSync(from)) throw setUpFailed(`work.copy names ${path}, which does not exist.`);
      if (isBehindLink(checkout.folder, to))
        throw setUpFailed(`work.copy names ${path}, which is behind a symbolic link.`);

      await cp(realpathSync(from), to, { recursive: true, verbatimSymlinks: true });
    }
    if (!setup) return false;

    const keys = await this.#cache.keysOf(
      checkout,
      setup,
      copy.map((path) => join(root, path)),
    );
    if (await this.#cache.restore(keys, checkout.folder, (path) => isBehindLink(checkout.folder, path)))
      return false;

    const failure = await failureOf(setup, { ...placeAt(checkout.folder), cwd, seconds, signal });
    if (failure) throw setUpFailed(`work.setup (${setup}) ${mask(failure.text)}`);

    if (mayShare) await this.#cache.store(keys, checkout, this.copies);
    return true;
  }
}

/** An attempt may have committed a link where a copy is to go. */
function isBehindLink(folder: string, path: string): boolean {
  if (!path.startsWith(folder + sep)) return false;
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() || isBehindLink(folder, dirname(path));
}

function setUpFailed(cause: string): FormicaryError {
  return new FormicaryError('setup_failed', cause, '');
}

import { randomBytes } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { Owners } from '../../stores/sqlite/owners.js';
import { Git } from '../../system/git.js';
import { ensureDataDir, type Project } from '../../system/locate.js';
import { commitAt, commitUnder, treeOf } from './commits.js';

const KEEP = '.keep';

export interface Worktree {
  /** The project's root within it. */
  root: string;
  git: Git;
  /** What it holds now, as a git tree. */
  snapshot(): Promise<string>;
  /** From now on, however its use ends, its edits are committed under `ref` before it goes. */
  keepEditsUnder(ref: string): void;
  /** Undoes that, once the edits are safe elsewhere. */
  dropEdits(): void;
}

/**
 * A worktree lasts for one step: an attempt, a check or a review. Each process has a folder of its own for
 * them, so that what a dead one left can be told from what a live one uses.
 */
export class Worktrees {
  readonly #project: Project;
  readonly #git: Git;
  readonly #copies: readonly string[];
  readonly #owners: Owners;

  /** `copies` are the paths that are copied in, which may hold secrets and are never committed. */
  constructor(project: Project, git: Git, copies: readonly string[]) {
    this.#project = project;
    this.#git = git;
    this.#copies = copies;
    this.#owners = new Owners(join(project.dataDir, 'work', 'owners'));
  }

  /** Lends `use` a new worktree at `commit`. It is on no branch, so a branch is always reviewed work. */
  async lend<Result>(
    name: string,
    commit: string,
    use: (worktree: Worktree) => Promise<Result>,
  ): Promise<Result> {
    const folder = join(this.#home(), this.#owners.me(), `${name}.${randomBytes(2).toString('hex')}`);
    const root = resolve(folder, await this.#prefix());
    mkdirSync(dirname(folder), { recursive: true });

    try {
      await inTurn(() => this.#git.run(['worktree', 'add', '--quiet', '--detach', folder, commit]));
      return await use({
        root,
        git: new Git(root),
        snapshot: () => this.#snapshot(folder, commit),
        keepEditsUnder(ref) {
          writeFileSync(`${folder}.new`, `${ref} ${commit}`, { flush: true });
          renameSync(`${folder}.new`, folder + KEEP);
        },
        dropEdits: () => rmSync(folder + KEEP, { force: true }),
      });
    } finally {
      await this.#remove(folder);
    }
  }

  /** Removes the worktrees of dead processes, and keeps the edits that they hold. */
  sweep(): Promise<void> {
    const home = this.#home();
    const me = this.#owners.me();

    return inTurn(async () => {
      const dead = readdirSync(home).filter((owner) => owner !== me && !this.#owners.isAlive(owner));

      for (const owner of dead) {
        const kept = readdirSync(join(home, owner)).filter((name) => name.endsWith(KEEP));
        for (const name of kept) await this.#rescue(join(home, owner, basename(name, KEEP)));

        for (const folder of await this.#registered()) {
          if (dirname(folder) === join(home, owner)) await this.#discard(folder);
        }
        await rm(join(home, owner), { recursive: true, force: true, maxRetries: 5 });
      }
    });
  }

  /** Once no worktree is lent. One whose edits could not be kept stays, for the next sweep. */
  close(): void {
    const home = join(this.#project.dataDir, 'work', 'trees');
    const mine = existsSync(home) ? join(home, this.#owners.me()) : undefined;

    if (mine && existsSync(mine) && readdirSync(mine).length === 0) rmSync(mine, { recursive: true });
    this.#owners.leave();
  }

  async #remove(folder: string): Promise<void> {
    await this.#rescue(folder);
    await inTurn(() => this.#discard(folder));
  }

  async #rescue(folder: string): Promise<void> {
    if (existsSync(folder + KEEP) && existsSync(folder)) {
      const [ref = '', base = ''] = readFileSync(folder + KEEP, 'utf8').split(' ');
      const parent = (await commitAt(this.#git, ref)) ?? base;
      const tree = await this.#snapshot(folder, base);

      const isNew = tree !== (await this.#git.run(['rev-parse', `${parent}^{tree}`]));
      if (isNew)
        await commitUnder(this.#git, ref, {
          tree,
          parent,
          message: 'Keep the edits of an unfinished attempt',
        });
    }
    rmSync(folder + KEEP, { force: true });
  }

  /** Not `git worktree prune`, which would also forget the user's worktrees on a drive that is not mounted. */
  async #discard(folder: string): Promise<void> {
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    await this.#git.attempt(['worktree', 'remove', '--force', '--force', folder]);
  }

  async #snapshot(folder: string, base: string): Promise<string> {
    const prefix = await this.#prefix();
    return treeOf(
      this.#git,
      folder,
      base,
      this.#copies.map((path) => prefix + path),
    );
  }

  async #registered(): Promise<string[]> {
    const lines = await this.#git.lines('worktree', 'list', '--porcelain');
    return lines.flatMap((line) =>
      line.startsWith('worktree ') ? [resolve(line.slice('worktree '.length))] : [],
    );
  }

  #prefix(): Promise<string> {
    return this.#git.run(['rev-parse', '--show-prefix']);
  }

  /** As git spells it, with no symbolic link. */
  #home(): string {
    const home = join(ensureDataDir(this.#project), 'work', 'trees');
    mkdirSync(home, { recursive: true });
    return realpathSync(home);
  }
}

let queue: Promise<unknown> = Promise.resolve();

/** Git reads every worktree's record when it adds or removes one, and trips over one that is half made. */
function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  const result = queue.then(work);
  queue = result.catch(() => undefined);
  return result;
}

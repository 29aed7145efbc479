import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../system/git.js';

/** Git holds the lock of a ref for milliseconds. An older one was left by a process that was killed. */
const STALE_LOCK_MS = 10_000;

export interface Tips {
  /** The end of what was recorded in this clone. Empty where there is no such ref. */
  local: string;
  /** The end of the remote's journal, as last seen. */
  shared: string;
}

/** The two refs under which a clone keeps a journal. */
export class JournalRefs {
  readonly local: string;
  readonly #shared: string;
  readonly #git: Git;
  readonly #gitFolder: string;
  /** Where the remote's journal ends, while the ref that should say so is locked at an older commit. */
  #unwritten?: { refAt: string; tip: string };

  constructor(git: Git, gitFolder: string, namespace: string) {
    this.#git = git;
    this.#gitFolder = gitFolder;
    this.local = `${namespace}/journal`;
    this.#shared = `${namespace}/shared`;
  }

  async tips(): Promise<Tips> {
    const lines = await this.#git.lines(
      'for-each-ref',
      '--format=%(refname) %(objectname)',
      this.local,
      this.#shared,
    );
    const tipOf = (ref: string) => lines.find((line) => line.startsWith(`${ref} `))?.split(' ')[1] ?? '';

    const shared = tipOf(this.#shared);
    if (this.#unwritten?.refAt !== shared) this.#unwritten = undefined;
    return { local: tipOf(this.local), shared: this.#unwritten?.tip ?? shared };
  }

  /** False if another process was faster. */
  moveLocal(expected: string, commit: string): Promise<boolean> {
    return this.#swap(this.local, expected, commit);
  }

  async moveShared(expected: string, tip: string): Promise<void> {
    const refAt = this.#unwritten?.refAt ?? expected;
    this.#unwritten = (await this.#swap(this.#shared, refAt, tip)) ? undefined : { refAt, tip };
  }

  /** Moves both to a commit that the remote has taken, in one step where nothing else has moved them. */
  async moveBoth({ local, shared }: Tips, commit: string): Promise<void> {
    const update = (ref: string, from: string) =>
      from ? `update ${ref} ${commit} ${from}\n` : `create ${ref} ${commit}\n`;
    const input = update(this.#shared, shared) + update(this.local, local);
    if ((await this.#git.attempt(['update-ref', '--stdin'], { input })).ok) return;

    await this.moveShared(shared, commit);
    await this.moveLocal(local, commit);
  }

  async #swap(ref: string, expected: string, commit: string): Promise<boolean> {
    const lock = join(this.#gitFolder, `${ref}.lock`);
    const lockedAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - lockedAt) > STALE_LOCK_MS) rmSync(lock, { force: true });

    return (await this.#git.attempt(['update-ref', ref, commit, expected])).ok;
  }
}

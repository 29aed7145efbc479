import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, lstat, readFile, rm, stat, utimes } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { diffLines } from 'diff';
import { Git } from '../system/git.js';

/** What changed in a checkout between two moments, as git trees. */
export interface Edits {
  before: string;
  after: string;
}

/** Reads what has changed in a person's checkout. Nothing here changes its files, its index or its refs. */
export class CheckoutEdits {
  readonly #git: Git;
  readonly #index: string;

  private constructor(top: string, index: string) {
    this.#git = new Git(top);
    this.#index = index;
  }

  /** Nothing outside a git repository. */
  static async at(folder: string): Promise<CheckoutEdits | undefined> {
    const places = ['--path-format=absolute', '--show-toplevel', '--git-path', 'index'];
    const [top, index] = await new Git(folder).lines('rev-parse', ...places);
    return top && index ? new CheckoutEdits(top, index) : undefined;
  }

  /** The tree of all files that are not ignored, as they are now. */
  async snapshot(): Promise<string> {
    const env = { GIT_INDEX_FILE: join(tmpdir(), `formicary-${randomUUID()}.index`) };

    try {
      // With a copy of the index, git reads only the files that changed. It needs the date to tell which.
      if (existsSync(this.#index)) {
        const { atime, mtime } = await stat(this.#index);
        await copyFile(this.#index, env.GIT_INDEX_FILE);
        await utimes(env.GIT_INDEX_FILE, atime, mtime);
      }
      await this.#git.attempt(['add', '--all', '--ignore-errors'], { env });
      return await this.#git.run(['write-tree'], { env });
    } finally {
      await rm(env.GIT_INDEX_FILE, { force: true });
    }
  }

  async changedFiles({ before, after }: Edits): Promise<string[]> {
    const names = await this.#git.ask('diff-tree', '-r', '-z', '--name-only', before, after);
    return (names ?? '').split('\0').filter(Boolean);
  }

  /**
   * The files of the tree `now` that still hold some of `edits`. A file that was written again since `sinceMs`, and
   * came out the same, is its later writer's own.
   */
  async stillHolding(edits: Edits, now: string, sinceMs: number): Promise<string[]> {
    const notUndone = new Set(await this.changedFiles({ before: edits.before, after: now }));
    const changedAgain = new Set(await this.changedFiles({ before: edits.after, after: now }));
    const holding: string[] = [];

    for (const file of (await this.changedFiles(edits)).filter((each) => notUndone.has(each))) {
      const holds = changedAgain.has(file)
        ? await this.#holdsAPart(file, edits)
        : !(await this.#wasWritten(file, sinceMs));
      if (holds) holding.push(file);
    }
    return holding;
  }

  async #wasWritten(file: string, sinceMs: number): Promise<boolean> {
    const stats = await lstat(join(this.#git.folder, file)).catch(() => undefined);
    return stats !== undefined && stats.mtimeMs >= sinceMs;
  }

  /** Whether a block of lines that was added still stands, or one that was only removed is still gone. */
  async #holdsAPart(file: string, { before, after }: Edits): Promise<boolean> {
    const lined = (text = '') => `\n${text.replaceAll('\r', '').trimEnd()}\n`;
    const old = lined(await this.#git.ask('cat-file', 'blob', `${before}:${file}`));
    const edited = lined(await this.#git.ask('cat-file', 'blob', `${after}:${file}`));
    const current = lined(await readFile(join(this.#git.folder, file), 'utf8').catch(() => ''));

    const parts = diffLines(old, edited, { timeout: 2000 });
    if (!parts) return true;

    const count = (text: string, block: string) => text.split(`\n${block}`).length;
    return parts.some(({ added, removed, value }, index) => {
      if (!value.trim()) return false;
      if (added) return count(current, value) > count(old, value);
      return removed && !parts[index + 1]?.added && count(current, value) < count(old, value);
    });
  }
}

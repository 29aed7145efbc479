import { hash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { messageOf } from '../../base/errors.js';
import { Checkout, type GitPlace } from '../../system/checkout.js';
import { runToEnd } from '../../system/process-group.js';
import type { Items } from '../items.js';
import type { AttemptPlace, Snapshot, Workspace, Workspaces } from '../ports/ports.js';
import type { Repository } from '../ports/repository.js';
import { type DraftNote, Drafts } from './drafts.js';
import type { Preparer } from './preparer.js';
import { withRoom } from './room.js';

/** All folders have names of this length, so that a path in what a set-up has made can be replaced in place. */
export const NAME_LENGTH = 12;
export const NOTE = '.draft';

export interface WorkspacesOptions {
  /** Outside the project, so that nothing resolves upward into it and its test runners find nothing here. */
  home: string;
  place: GitPlace;
  items: Items;
  repository: Repository;
  preparer: Preparer;
  note(text: string): void;
}

/** Each workspace is a repository that borrows the project's objects, and shares no refs, stash, hooks or remote. */
export class GitWorkspaces implements Workspaces {
  readonly #options: WorkspacesOptions;
  readonly #drafts: Drafts;
  #config: Promise<string> | undefined;

  constructor(options: WorkspacesOptions) {
    this.#options = options;
    this.#drafts = new Drafts({ ...options, copies: options.preparer.copies });
    mkdirSync(options.home, { recursive: true, mode: 0o700 });
  }

  lend<Result>(
    commit: string,
    { prepare, isMain = false, signal }: { prepare: boolean; isMain?: boolean; signal: AbortSignal },
    use: (workspace: Workspace, snapshot: () => Promise<Snapshot>) => Promise<Result>,
  ): Promise<Result> {
    return this.#inFolder(undefined, commit, async (checkout, requireRoom) => {
      if (prepare) await this.#options.preparer.prepare(checkout, { mayShare: isMain, signal });

      const result = await use(this.#workspaceOf(checkout), () => this.#drafts.snapshot(checkout, commit));
      requireRoom();
      return result;
    });
  }

  lendForAttempt<Result>(
    { item, head, files, draft, signal }: AttemptPlace,
    use: (
      workspace: Workspace,
      snapshot: () => Promise<Snapshot>,
      share?: () => Promise<void>,
    ) => Promise<Result>,
  ): Promise<Result> {
    return this.#inFolder(item, head, async (checkout) => {
      // It is prepared before the edits go in, as those may hold conflict markers.
      const hasRun = await this.#options.preparer.prepare(checkout, { mayShare: true, signal });
      if (files !== `${head}^{tree}`) await checkout.fill(files);

      const submodules: DraftNote['submodules'] = {};
      const isFilled = hasRun && existsSync(join(checkout.folder, '.gitmodules'));
      for (const path of isFilled ? await checkout.stage() : [])
        submodules[path] = await checkout.treeIn(path);

      const note: DraftNote = { item, files, draft, submodules };
      const noteFile = checkout.folder + NOTE;
      writeFileSync(`${noteFile}.new`, JSON.stringify(note), { flush: true });
      renameSync(`${noteFile}.new`, noteFile);

      const sharing = this.#options.items.cluster && this.#drafts.share(checkout, note);
      const snapshot = async () => {
        await sharing?.stop();
        return this.#drafts.snapshot(checkout, files, submodules);
      };

      const result = await use(this.#workspaceOf(checkout), snapshot, sharing?.finish).finally(sharing?.stop);
      rmSync(noteFile);
      return result;
    });
  }

  async sweep(): Promise<void> {
    const { home, items, note } = this.#options;

    for (const name of readdirSync(home).filter((each) => each.length === NAME_LENGTH)) {
      const unlock = items.store.lock(`folder.${name}`);
      try {
        if (unlock) await this.#clear(this.#checkoutAt(name));
      } catch (error) {
        note(`${join(home, name)} could not be cleared, and stays: ${messageOf(error)}`);
      } finally {
        unlock?.();
      }
    }
  }

  /** An item's attempts all have one folder, since some agents resume a conversation only where it began. */
  async #inFolder<Result>(
    item: string | undefined,
    commit: string,
    use: (checkout: Checkout, requireRoom: () => void) => Promise<Result>,
  ): Promise<Result> {
    const { name, unlock } = this.#takeFolder(item);
    const checkout = this.#checkoutAt(name);

    try {
      await this.#clear(checkout);
      return await withRoom(this.#options.home, async (requireRoom) => {
        await this.#create(checkout, commit);
        return use(checkout, requireRoom);
      });
    } finally {
      await this.#clear(checkout).finally(unlock);
    }
  }

  #takeFolder(item: string | undefined): { name: string; unlock(): void } {
    for (let number = 0; ; number++) {
      const name = hash('sha256', `${item ?? ''} ${number}`).slice(0, NAME_LENGTH);
      const unlock = this.#options.items.store.lock(`folder.${name}`);
      if (unlock) return { name, unlock };
    }
  }

  /** The layout is that of gitrepository-layout(5). Writing it starts no process. */
  async #create(checkout: Checkout, commit: string): Promise<void> {
    const { gitDir } = this.#options.place;
    const own = join(checkout.folder, '.git');

    for (const folder of ['objects/info', 'refs/heads', 'info'])
      mkdirSync(join(own, folder), { recursive: true });
    writeFileSync(join(own, 'objects/info/alternates'), `${join(gitDir, 'objects')}\n`);
    writeFileSync(join(own, 'HEAD'), `${commit}\n`);
    writeFileSync(join(own, 'config'), await this.#configText());
    for (const file of ['shallow', 'info/exclude'].filter((each) => existsSync(join(gitDir, each)))) {
      copyFileSync(join(gitDir, file), join(own, file));
    }

    await checkout.fill(commit);
    copyFileSync(checkout.index, join(own, 'index'));
  }

  /** Who commits, and where the submodules come from, since there is no remote for them to be relative to. */
  #configText(): Promise<string> {
    const { git, objectFormat } = this.#options.place;

    this.#config ??= git
      .lines('config', '--get-regexp', String.raw`^(user\.(name|email)|submodule\..*\.url)$`)
      .then((lines) => {
        const kept = lines.flatMap((line) => {
          const [, section, name, key, value] = /^(\w+)\.(?:(.*?)\.)?(name|email|url) (.*)$/.exec(line) ?? [];
          const header = name ? `${section} ${JSON.stringify(name)}` : section;
          return value && !/\/\/[^/]*:[^/]*@/.test(value)
            ? [`[${header}]\n${key} = ${JSON.stringify(value)}\n`]
            : [];
        });
        const format = objectFormat === 'sha1' ? '0\n' : `1\n[extensions]\nobjectFormat = ${objectFormat}\n`;
        return [`[core]\nrepositoryFormatVersion = ${format}`, ...kept].join('');
      });
    return this.#config;
  }

  /** Removes a folder, after keeping the edits of an attempt that did not end. If they cannot be kept, it stays. */
  async #clear(checkout: Checkout): Promise<void> {
    const noteFile = checkout.folder + NOTE;
    rmSync(`${checkout.index}.lock`, { force: true });

    if (existsSync(noteFile) && existsSync(checkout.folder)) {
      await this.#drafts.keep(checkout, JSON.parse(readFileSync(noteFile, 'utf8')));
    }
    for (const file of [noteFile, checkout.index]) rmSync(file, { force: true });
    await removeFolder(checkout.folder);
  }

  #checkoutAt(name: string): Checkout {
    return new Checkout(this.#options.place.gitDir, join(this.#options.home, name));
  }

  #workspaceOf({ folder }: Checkout): Workspace {
    return { folder, root: resolve(folder, this.#options.place.prefix) };
  }
}

/** Some toolchains leave folders that are read-only. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
  await remove().catch(() => runToEnd(['chmod', '-R', 'u+rwX', folder]).then(remove));
}

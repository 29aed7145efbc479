import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Checkout } from '../../system/checkout.js';
import type { Items } from '../items.js';
import type { AttemptPlace, Snapshot } from '../ports/ports.js';
import type { Repository } from '../ports/repository.js';

const SHORTEST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 60_000;
/** Between the two, a project spends about a twentieth of its time on it. */
const PAUSE_PER_MS = 20;

/** Written beside an attempt's folder before its agent starts, so that any process can keep the edits. */
export interface DraftNote extends Pick<AttemptPlace, 'item' | 'files' | 'draft'> {
  /** The tree in each submodule's folder after the set-up. */
  submodules: Record<string, string>;
}

interface DraftsOptions {
  items: Items;
  repository: Repository;
  /** The files that are copied into each workspace, and never committed. */
  copies: readonly string[];
  note(text: string): void;
}

/** Reads the edits in a workspace, and keeps those of an attempt that has not ended. */
export class Drafts {
  readonly #options: DraftsOptions;

  constructor(options: DraftsOptions) {
    this.#options = options;
  }

  /** What was copied in may hold secrets, so it stays as `files` has it. */
  async snapshot(checkout: Checkout, files: string, before?: DraftNote['submodules']): Promise<Snapshot> {
    const { copies } = this.#options;
    const submodules: string[] = [];

    const linked = await checkout.stage();
    if (copies.length > 0)
      await checkout.run('--literal-pathspecs', 'reset', '--quiet', files, '--', ...copies);

    for (const path of before ? linked : []) {
      const folder = join(checkout.folder, path);
      if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() || readdirSync(folder).length === 0)
        continue;

      const tree = await checkout.treeIn(path);
      if (tree === before?.[path]) continue;

      await checkout.run('update-index', '--force-remove', '--', path);
      await checkout.run('read-tree', `--prefix=${path}/`, tree);
      submodules.push(path);
    }
    return { tree: await checkout.run('write-tree'), submodules };
  }

  /** Keeps the edits as an interim draft every few seconds until `stop`, and a last time at `finish`. */
  share(checkout: Checkout, note: DraftNote): { stop(): Promise<void>; finish(): Promise<void> } {
    let files = note.files;
    const share = async () => {
      files = await this.keep(checkout, { ...note, files }, true);
    };

    // Staging moves a nested repository aside for a moment, which an agent at work must not see.
    const hasNested = async () =>
      (await checkout.list('--others', '--exclude-standard')).some((path) => path.endsWith('/'));
    const stop = nowAndThen(async () => (await hasNested()) || share());

    return { stop, finish: () => stop().then(share) };
  }

  /** Returns the tree that it kept. */
  async keep(checkout: Checkout, note: DraftNote, isInterim?: true): Promise<string> {
    const { items, repository } = this.#options;
    const { item, files, draft, submodules } = note;
    const { tree } = await this.snapshot(checkout, files, submodules);
    if ((await repository.changedFiles(files, tree)).length === 0) return tree;

    const commit = await commitDraft(repository, { tree, ...draft });
    const machine = items.cluster?.machine;
    const after = await items.give(item, { type: 'drafted', commit, ref: draft.ref, machine, isInterim });

    // The machine that has taken the item over keeps its own edits under that ref.
    if (after.machine && after.machine !== machine && !isInterim) {
      const ref = `${draft.ref}-${commit.slice(0, 12)}`;
      await repository.keep(ref, commit);
      this.#options.note(
        `${item} went on at ${after.machine}. The edits that were left here are kept as ${ref}.`,
      );
    }
    return tree;
  }
}

/** Commits the edits of an unfinished attempt on `parent`, and keeps them under `ref`. */
export async function commitDraft(
  repository: Repository,
  { tree, parent, ref }: { tree: string; parent: string; ref: string },
): Promise<string> {
  const message = 'Keep the edits of an unfinished attempt';
  const commit = await repository.commit({ tree, parents: [parent], message, isScratch: true });

  await repository.keep(ref, commit);
  return commit;
}

/** Repeats `work`, whose failure the next turn makes up for. What it returns stops that, and awaits the last turn. */
function nowAndThen(work: () => Promise<unknown>): () => Promise<void> {
  const stopped = new AbortController();
  const pause = (ms: number) => sleep(ms, true, { signal: stopped.signal }).catch(() => false);

  const repeating = (async () => {
    for (
      let tookMs = 0;
      await pause(Math.min(SHORTEST_PAUSE_MS + tookMs * PAUSE_PER_MS, LONGEST_PAUSE_MS));
    ) {
      const began = performance.now();
      await work().catch(() => undefined);
      tookMs = performance.now() - began;
    }
  })();

  return () => {
    stopped.abort();
    return repeating;
  };
}

// Commits pass between machines as git bundles in the cluster's database, so that nothing unchecked reaches the remote.
import { randomUUID } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ClusterWorkStore } from '../../../stores/cluster/work-store.js';
import type { Git } from '../../../system/git.js';
import { attemptRef, type ItemEvent } from '../../../work/item.js';
import { contains } from '../../../work/ports/repository.js';
import type { Sources } from '../sources.js';

/** A commit, and the ref that keeps it in each clone. */
export interface Kept {
  ref: string;
  commit: string;
}

/** The commits that another machine needs in order to go on from these events. Of a ref's, only the latest counts. */
export function commitsIn(events: readonly ItemEvent[]): Kept[] {
  const byRef = new Map(events.flatMap(namedBy).map((kept) => [kept.ref, kept]));
  return [...byRef.values()];
}

function namedBy(event: ItemEvent): Kept[] {
  const unnamed = (commit: string) => [{ ref: `refs/formicary/commits/${commit}`, commit }];

  switch (event.type) {
    case 'started': {
      const { commit, base, onto } = event.start;
      return commit === base && onto.length === 0 ? [] : unnamed(commit);
    }
    case 'drafted':
      return [{ ref: event.ref, commit: event.commit }];
    case 'attempted':
      return [{ ref: attemptRef(event.taskId, event.number), commit: event.commit }];
    case 'moved':
      return unnamed(event.tip);
    default:
      return [];
  }
}

/** A bundle leaves out what main has. */
export async function sendCommit(
  store: ClusterWorkStore,
  sources: Sources,
  id: string,
  kept: Kept,
): Promise<void> {
  const { place, repository } = sources;
  if (await store.hasBundle(id, kept.commit)) return;

  const { main } = await repository.refs();
  if (await contains(repository, main.commit, kept.commit)) return;

  // Git bundles only refs, and another process may move the commit's own.
  const ref = `refs/formicary/sending/${randomUUID()}`;
  await repository.keep(ref, kept.commit);

  try {
    const bundle = await withFile(async (file) => {
      await place.git.run(['bundle', 'create', '--quiet', file, ref, `^${main.commit}`]);
      return readFile(file);
    });
    await store.putBundle(id, kept, bundle);
  } finally {
    await place.git.attempt(['update-ref', '-d', ref]);
  }
}

export async function receiveCommits(store: ClusterWorkStore, sources: Sources, id: string): Promise<void> {
  const { place, repository } = sources;
  const wanted = commitsIn(await store.history(id));
  const here = await tipsOf(
    place.git,
    wanted.map(({ ref }) => ref),
  );

  for (const { ref, commit } of wanted.filter((each) => here.get(each.ref) !== each.commit)) {
    const bundle = await store.bundle(id, commit);
    if (!bundle) continue;

    await withFile(async (file) => {
      const unbundle = () => place.git.run(['bundle', 'unbundle', file]);
      await writeFile(file, bundle);
      // Its sender may have had a newer main.
      await unbundle().catch(() => repository.fetch().then(unbundle));
    });
    await repository.keep(ref, commit);
  }
}

/** The commit of each of `refs` that exists. */
export async function tipsOf(git: Git, refs: readonly string[]): Promise<Map<string, string>> {
  const listed =
    refs.length > 0 ? await git.run(['for-each-ref', '--format=%(refname) %(objectname)', ...refs]) : '';
  return new Map(listed.split('\n').map((line) => line.split(' ') as [string, string]));
}

async function withFile<Result>(use: (file: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'formicary-bundle-'));
  return use(join(folder, 'bundle')).finally(() => rm(folder, { recursive: true, force: true }));
}

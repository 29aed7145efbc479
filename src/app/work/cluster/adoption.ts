import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ClusterWorkStore } from '../../../stores/cluster/work-store.js';
import type { ItemEvent } from '../../../work/item.js';
import type { WorkStore } from '../../../work/ports/store.js';
import type { ProjectWork } from '../project-work.js';
import { commitsIn, sendCommit } from './commits.js';

/**
 * Gives the cluster the items that this clone had before it joined. Its own store stays as it is. The file `adopted`
 * says how far that was read, so that this costs one query from then on.
 */
export async function adoptItems(
  work: ProjectWork,
  local: WorkStore,
  store: ClusterWorkStore,
): Promise<void> {
  const mark = join(work.project.dataDir, 'adopted');
  const [project, position] = existsSync(mark) ? readFileSync(mark, 'utf8').split(' ') : [];
  const unread = await local.readSince(project === store.projectId ? Number(position) : 0);
  const last = unread.at(-1);
  if (!last) return;

  const sources = await work.openSources();
  const exists = (commit: string) => sources.place.git.attempt(['cat-file', '-e', commit]);

  for (const id of new Set(unread.map((each) => each.id))) {
    const events = await local.history(id);
    const adopted: ItemEvent = { type: 'adopted', place: sources.backlog.ownPlace, at: Date.now() };

    for (const kept of commitsIn(events)) {
      if ((await exists(kept.commit)).ok) await sendCommit(store, sources, id, kept);
    }

    if (await store.append(id, 0, [...events, adopted])) {
      const entries = await local.transcript(id, 0, Number.MAX_SAFE_INTEGER);
      await store.copyTranscript(
        id,
        entries.map(({ position: _, ...entry }) => entry),
      );
    } else if ((await store.history(id))[events.length]?.type !== 'adopted') {
      work.note(`${id}: the cluster has a log of it already, which counts in place of this clone's.`);
    }
  }
  writeFileSync(mark, `${store.projectId} ${last.position}`);
}

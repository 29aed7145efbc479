import { hash } from 'node:crypto';
import { hostname } from 'node:os';
import { FormicaryError } from '../../../base/errors.js';
import { pulseSettingsSchema } from '../../../pulse/settings.js';
import type { ClusterOptions } from '../../../stores/cluster/cluster.js';
import { openClusterWorkStore } from '../../../stores/cluster/work-store.js';
import { Git } from '../../../system/git.js';
import type { Project } from '../../../system/locate.js';
import { readSection } from '../../../system/yaml-file.js';
import { Items } from '../../../work/items.js';
import type { Cluster } from '../../../work/ports/cluster.js';
import { cloneName } from '../clone-name.js';
import type { ProjectWork, WorkOptions } from '../project-work.js';
import { openSources, type Sources } from '../sources.js';
import { adoptItems } from './adoption.js';
import { followBranch } from './branches.js';
import { commitsIn, receiveCommits, sendCommit } from './commits.js';

/** Puts a clone's work on the cluster. Without a remote it shares main and claims with nobody, and so stays as it is. */
export async function onCluster(
  own: ProjectWork,
  options: ClusterOptions,
  { isAgent, onEntry }: WorkOptions,
): Promise<ProjectWork> {
  const { project } = own;
  const name = await sharedNameOf(project);
  if (!name) return own;

  const local = own.items.store;
  const machine = `${hostname()}-${hash('sha256', `${cloneName(project)} ${project.dataDir}`).slice(0, 6)}`;
  const store = await openClusterWorkStore(options, { project: name, machine, local, onEntry });

  let latest: Sources | undefined;
  const sources = async () => latest ?? work.openSources();

  const cluster: Cluster = {
    machine,
    lock: (lock) => store.lockAmongMachines(lock),
    isLockedElsewhere: (lock) => store.isLockedElsewhere(lock),

    async send(id, events) {
      for (const kept of commitsIn(events)) await sendCommit(store, await sources(), id, kept);
    },

    // One process at a time, or one with older news could move the branch back.
    receive: (id) =>
      items.whileLockedHere(`receiving.${id}`, async () => {
        const item = await items.get(id);
        await receiveCommits(store, await sources(), id);
        await followBranch(await sources(), item);
      }),
  };

  const items = new Items(store, Date.now, cluster);
  const placeOf = (id: string) => items.lastRead(id)?.place ?? `${store.projectId}/work`;

  const work: ProjectWork = {
    ...own,
    items,
    sharedId: store.projectId,
    close: () => store.close(),
    openSources: async () => (latest = await openSources(project, { agent: isAgent, placeOf })),
  };

  await adoptItems(work, local, store).catch((error) => store.close().then(() => Promise.reject(error)));
  return work;
}

/** The repository's first commit and the project's folder, which are the same in every clone. */
async function sharedNameOf(project: Project): Promise<string | undefined> {
  const { remote = 'origin' } = readSection(project, 'pulse', pulseSettingsSchema);
  const git = new Git(project.root);
  if (!remote || !(await git.lines('remote')).includes(remote)) return undefined;

  const [isShallow, prefix = ''] = await git.lines('rev-parse', '--is-shallow-repository', '--show-prefix');
  if (isShallow === 'true') {
    const cause = 'This clone is shallow, and the cluster knows a project by its first commit.';
    throw new FormicaryError('shallow_clone', cause, 'Run git fetch --unshallow.');
  }

  const first = await git.ask('rev-list', '--max-parents=0', '--first-parent', 'HEAD');
  return first && `${first}:${prefix}`;
}

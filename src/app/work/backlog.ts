import { openDelegate } from '../../pulse/delegation/delegate.js';
import type { Project } from '../../system/locate.js';
import type { Backlog } from '../../work/ports/backlog.js';

const ISSUE = /^https?:\/\/\S+\/issues\/\d+$/;

export interface ProjectBacklog extends Backlog {
  /** The name of the remote whose main branch counts. The clone may not have it. */
  remote: string;
  /** The full name of main's ref: the remote's where there is one. */
  mainRef(): Promise<string | undefined>;
}

/** Work's backlog, kept by pulse. `agent` says whether the caller is one, where the environment does not. */
export async function openBacklog(
  project: Project,
  options: { agent?: boolean; now?: () => number } = {},
): Promise<ProjectBacklog> {
  const pulse = await openDelegate({ dir: project.root, ...options });

  return {
    remote: pulse.remote,
    mainRef: () => pulse.mainRef(),
    refresh: () => pulse.refresh(),
    resolve: (mention) => pulse.resolve(mention),
    add: (text) => pulse.add(text),
    brief: (id) => pulse.brief(id),
    uncovered: (id, root) => pulse.uncovered(id, root),
    claim: (id) => pulse.claim(id),
    tell: (id, standing) => pulse.tell(id, standing),

    async items() {
      const items = await pulse.items();
      return items.map(({ source = '', ...item }) =>
        ISSUE.test(source) ? { ...item, issueUrl: source } : item,
      );
    },
  };
}

import { isWork } from '../../pulse/artifacts/ids.js';
import { isFinal, mayStart, rankOf, type Status } from '../../pulse/artifacts/statuses.js';
import { type DelegatedItem, type DelegateOptions, openDelegate } from '../../pulse/delegation/delegate.js';
import type { Project } from '../../system/locate.js';
import type { Backlog, BacklogItem } from '../../work/ports/backlog.js';

const ISSUE = /^https?:\/\/\S+\/issues\/\d+$/;

export type BacklogOptions = Pick<DelegateOptions, 'agent' | 'now' | 'placeOf'>;

export interface ProjectBacklog extends Backlog {
  /** What this clone's claims are known by, outside a cluster. */
  ownPlace: string;
  /** The name of the remote whose main branch counts. The clone may not have it. */
  remote: string;
  /** The full name of main's ref: the remote's where there is one. */
  mainRef(): Promise<string | undefined>;
}

/** Work's backlog, kept by pulse. `agent` says whether the caller is one, where the environment does not. */
export async function openBacklog(project: Project, options: BacklogOptions = {}): Promise<ProjectBacklog> {
  const pulse = await openDelegate({ dir: project.root, ...options });

  return {
    ownPlace: pulse.place,
    remote: pulse.remote,
    mainRef: () => pulse.mainRef(),
    refresh: () => pulse.refresh(),
    resolve: (mention) => pulse.resolve(mention),
    add: (text) => pulse.add(text),
    brief: (id) => pulse.brief(id),
    uncovered: (id, root) => pulse.uncovered(id, root),
    claim: (id) => pulse.claim(id),
    tell: (id, standing) => pulse.tell(id, standing),
    items: async () => (await pulse.items()).map(backlogItemOf),
  };
}

function backlogItemOf(item: DelegatedItem): BacklogItem {
  const { id, title, priority, files, waitingFor, whyNot, wasDropped, claim, isOurs, landing, source } = item;

  return {
    id,
    title,
    priority,
    rank: rankOf(priority),
    files,
    waitingFor,
    status: stageOf(item.status),
    isWork: isWork(id),
    whyNot,
    wasDropped,
    claim: claim && { by: claim.by, isOurs },
    landed: landing?.sha,
    reverted: landing?.revert && { commit: landing.revert.sha, message: landing.revert.message.trim() },
    issueUrl: ISSUE.exec(source ?? '')?.[0],
  };
}

function stageOf(status: Status): BacklogItem['status'] {
  if (status === 'in progress' || status === 'in review' || status === 'done') return status;
  if (isFinal(status)) return 'closed';
  return mayStart(status) ? 'open' : 'on hold';
}

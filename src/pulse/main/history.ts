import { daysBefore } from '../../base/time.js';
import type { Git } from '../../system/git.js';
import { isFinal, statusOf } from '../artifacts/statuses.js';
import type { EventOf, PulseEvent } from '../journal/events.js';
import { type Commit, commitsOf, TRAILER } from './commits.js';
import type { MainBranch, Tips } from './main-branch.js';
import { type Patch, patchesOf } from './patches.js';

/** As much of main's history as can bear on a status. */
export interface History {
  /** The commits with a trailer, and the reverts, newest first. */
  marked: readonly Commit[];
  /** What has reached main since the oldest open review began. */
  recent: readonly Commit[];
  /** What that did to the files under review. */
  patches: readonly Patch[];
  /** The parents of every commit, children first. Empty where the order of `marked` tells all. */
  parents: ReadonlyMap<string, readonly string[]>;
}

export const NO_HISTORY: History = { marked: [], recent: [], patches: [], parents: new Map() };

const MARKS = [`${TRAILER}:`, 'This reverts commit', '^Revert "'];
/** How long before its review a change may have been merged, or a clock have been wrong. */
const DAYS_BEFORE_REVIEW = 30;

export async function readHistory(
  branch: MainBranch,
  { main }: Tips,
  events: readonly PulseEvent[],
): Promise<History> {
  const { git } = branch;
  if (!git || !main) return NO_HISTORY;

  const tip = main.commit;
  const reviews = openReviews(events).filter(({ review }) => review?.base !== tip);
  const [marked, { recent, patches }] = await Promise.all([
    branch.remembered('marked', tip, () =>
      commitsOf(git, '--topo-order', '-i', ...MARKS.map((mark) => `--grep=${mark}`), tip, '--'),
    ),
    branch.remembered('recent', [tip, ...reviews.map(({ nonce }) => nonce)].join(), () =>
      sinceReviews(git, tip, reviews),
    ),
  ]);

  const trailed = new Set(marked.filter(({ finishes }) => finishes.length).map(({ sha }) => sha));
  const needsOrder =
    recent.length > 0 ||
    (trailed.size > 0 && marked.some(isRevert)) ||
    (marked.length > 0 && events.some((event) => event.kind === 'set' && !isAmong(trailed, event.landed)));

  const parents = needsOrder ? await branch.remembered('parents', tip, () => parentsOf(git, tip)) : new Map();
  return { marked, recent, patches, parents };
}

/** The last review of each item that has not ended since. Its branch may be merged while it is reworked. */
export function openReviews(events: readonly PulseEvent[]): EventOf<'set'>[] {
  const reviews = new Map<string, EventOf<'set'>>();

  for (const event of events) {
    if (event.kind !== 'set' || !event.facts.status) continue;

    const status = statusOf(event.facts.status);
    if (status === 'in review' || isFinal(status)) reviews.delete(event.id);
    if (status === 'in review') reviews.set(event.id, event);
  }
  return [...reviews.values()];
}

export function isRevert({ message }: Commit): boolean {
  return /^Revert "|This reverts commit [0-9a-f]{7}/.test(message);
}

function isAmong(shas: ReadonlySet<string>, sha: string | undefined): boolean {
  return sha === undefined || shas.has(sha);
}

async function sinceReviews(git: Git, tip: string, reviews: readonly EventOf<'set'>[]) {
  const [oldest] = reviews;
  if (!oldest) return { recent: [], patches: [] };

  const since = `--since=${daysBefore(Date.parse(oldest.at), DAYS_BEFORE_REVIEW)}`;
  const range = ['--ignore-missing', since, tip, ...(oldest.review ? [`^${oldest.review.base}`] : [])];
  const paths = new Set(reviews.flatMap(({ review }) => review?.change.map(({ path }) => path) ?? []));

  const [recent, patches] = await Promise.all([
    commitsOf(git, '--first-parent', ...range, '--'),
    patchesOf(git, range, [...paths]),
  ]);
  return { recent, patches };
}

async function parentsOf(git: Git, tip: string): Promise<Map<string, string[]>> {
  const lines = await git.lines('rev-list', '--topo-order', '--parents', tip, '--');

  return new Map(
    lines.map((line) => {
      const [sha = '', ...parents] = line.split(' ');
      return [sha, parents];
    }),
  );
}

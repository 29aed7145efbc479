import { join } from 'node:path';
import { DAY_MS, HOUR_MS } from '../../base/time.js';
import { isFinal } from '../artifacts/statuses.js';
import { syncStateFile } from '../artifacts/sync-state.js';
import { commitsOf, pathsOfWork, TRAILER } from '../main/commits.js';
import type { PulseSettings } from '../settings.js';
import type { Board } from '../work/board.js';
import type { Item } from '../work/item.js';
import { writtenStatus } from '../work/written-status.js';
import type { Workspace } from '../workspace.js';
import { error, type Finding, warning } from './finding.js';

const RECENT_MS = 14 * DAY_MS;

/** What is wrong in how the team works: in claims, reviews and the history. */
export async function teamFindings(workspace: Workspace, board: Board): Promise<Finding[]> {
  return [
    ...(await rewrittenLogs(workspace, board)),
    ...(await commitsWithoutItem(workspace, board)),
    ...claimFindings(board),
    ...slowReviews(board, workspace.settings).map((item) =>
      warning('slow-review', item.id, item, `${item.id} has waited ${item.hours} hours for its review.`),
    ),
    ...unconfirmedWork(board),
  ];
}

export function slowReviews(board: Board, { reviewHours }: PulseSettings): (Item & { hours: number })[] {
  return board.items().flatMap((item) => {
    const hours = (board.now - Date.parse(item.inReviewSince ?? '')) / HOUR_MS;
    return hours > reviewHours ? [{ ...item, hours: Math.floor(hours) }] : [];
  });
}

function claimFindings(board: Board): Finding[] {
  const openItem = (id: string) => {
    const entry = board.find(id);
    return entry && !isFinal(writtenStatus(entry)) ? [board.listing(entry)] : [];
  };

  const conflicts = board.leases.lost.flatMap(({ id, by, to }) =>
    openItem(id).map((item) =>
      error(
        'claim-conflict',
        id,
        item,
        `${by} claimed ${id} offline while ${to} held it. Agree who goes on; ${by} withdraws with formicary pulse release ${id}.`,
      ),
    ),
  );
  const expired = [...board.leases.byItem.values()]
    .filter(({ expiresAt }) => Date.parse(expiresAt) <= board.now)
    .flatMap(({ id, by, expiresAt }) =>
      openItem(id).map((item) =>
        warning(
          'expired-claim',
          id,
          item,
          `The claim of ${by} on ${id} expired at ${expiresAt}. Renew or release it.`,
        ),
      ),
    );
  return [...conflicts, ...expired];
}

function unconfirmedWork({ events }: Board): Finding[] {
  const count = events.filter(({ unconfirmed }) => unconfirmed).length;
  return count
    ? [
        warning(
          'unconfirmed',
          '',
          {},
          `Changes that only this clone knows: ${count}. The next command that reaches the remote publishes them.`,
        ),
      ]
    : [];
}

/** An append-only file never loses a line, in any commit or in the working tree. */
async function rewrittenLogs({ contextGit: git }: Workspace, { tree, syncState }: Board): Promise<Finding[]> {
  if (!git) return [];

  const findings: Finding[] = [];
  const diff = [
    '--unified=0',
    '--no-color',
    '--no-ext-diff',
    '--ignore-space-at-eol',
    '--ignore-blank-lines',
  ];
  const since = syncState.adoptedAt ? [`--since=${syncState.adoptedAt}`] : [];
  const files = tree.all('handoffs').map(({ file }) => file);

  for (const file of files.length ? files : [tree.pathOf('context/30_handoffs.md')]) {
    const path = join(tree.root, file);
    const committed = (await git.ask('log', '--format=%x00%h', ...diff, ...since, '--', path)) ?? '';
    const uncommitted = `\n${(await git.ask('diff', ...diff, 'HEAD', '--', path)) ?? ''}`;

    for (const patch of [...committed.split('\0'), uncommitted]) {
      const line = firstLostLine(patch);
      const commit = patch.slice(0, patch.indexOf('\n'));
      const message = `${commit ? `Commit ${commit}` : 'An uncommitted edit'} changes or removes an entry of the handoff log, which only grows.`;
      if (line !== undefined) findings.push(error('rewritten-log', commit, { file, line }, message));
    }
  }
  return findings;
}

function firstLostLine(patch: string): number | undefined {
  const lost = patch
    .split(/^(?=@@ )/m)
    .slice(1)
    .find((hunk) => {
      const lines = hunk.replaceAll('\uFEFF', '').split(/\r?\n/);
      return lines.some((line) => /^-.*\S/.test(line) && !lines.includes(`+${line.slice(1)}`));
    });
  return lost === undefined ? undefined : Math.max(1, Number(/\+(\d+)/.exec(lost)?.[1]));
}

/** A commit that is already on main cannot be reworded, so it is a warning, and for two weeks only. */
async function commitsWithoutItem(workspace: Workspace, board: Board): Promise<Finding[]> {
  const { git } = workspace;
  const { adoptedAt } = board.syncState;
  if (!git || !adoptedAt) return [];

  const [adoption] = await git.lines(
    'log',
    '--diff-filter=A',
    '--format=%H',
    '--',
    syncStateFile(board.tree),
  );
  if (!adoption && git === workspace.contextGit) return [];

  const paths = pathsOfWork(board.tree);
  const range = adoption ? [`${adoption}..HEAD`] : [`--since=${adoptedAt}`];
  const commits = await commitsOf(git, '--no-merges', '--max-count=1000', ...range, '--', ...paths);

  const main = await workspace.main.ref();
  const unmerged = new Set(main ? await git.lines('rev-list', `${main}..HEAD`) : []);
  // A squash that lost its trailer is known by its change.
  const landed = new Set([...board.landings.values()].map(({ sha }) => sha));

  return commits
    .filter(({ sha, message }) => !landed.has(sha) && board.namedIn(message).length === 0)
    .filter(({ sha, at }) => unmerged.has(sha) || board.now - Date.parse(at) < RECENT_MS)
    .map(({ sha, subject }) => {
      const message = `Commit ${sha.slice(0, 7)} "${subject}" names no backlog item.`;
      return unmerged.has(sha)
        ? error('commit-without-item', sha, {}, `${message} Add its id, or a ${TRAILER} trailer.`)
        : warning('commit-without-item', sha, {}, message);
    });
}

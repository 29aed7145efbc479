import { HOUR_MS } from '../../base/time.js';
import { isFinal, mayStart } from '../artifacts/statuses.js';
import { skippedBefore } from '../gates/gate.js';
import type { Change, Review } from '../journal/events.js';
import { singleLine } from '../markdown/inline.js';
import type { Board } from '../work/board.js';
import { overlapsWith } from '../work/claims.js';
import type { Entry } from '../work/entries.js';
import type { Halt } from '../work/reports.js';
import { writtenStatus } from '../work/written-status.js';
import type { Workspace } from '../workspace.js';

/** What a delegate tells the team of an item. */
export type Standing =
  | Pick<Halt, 'state' | 'text'>
  | { state: 'in review'; review: Review; account: string }
  | { state: 'merged'; commit: string }
  | { state: 'dropped' | 'released' };

/** The changes that give an item to the delegate at `place`, or why it cannot have it. */
export function taking({ place, settings }: Workspace, board: Board, entry: Entry): Change[] | string {
  const { id, claim, files, halt } = board.item(entry);
  const status = writtenStatus(entry);
  const isOurs = board.leases.byItem.get(id)?.place === place;

  if (claim && !(isOurs && claim.since)) return `${claim.by} has claimed it`;

  // Only the clone that delivered an item takes it back. Another would pay for it again.
  const mayTake =
    status === 'in review' ? board.leases.lastPlace.get(id) === place : isOurs || mayStart(status);
  if (isFinal(status) || !mayTake) return `it is ${status}`;
  if (!board.isAccepted(id)) return 'nobody has accepted it';

  // A live claim keeps its files, whoever has claimed some of them since. So does a change in review: what is
  // stacked on it may hold those files, and be waiting for this very revision.
  const rival = claim || status === 'in review' ? undefined : overlapsWith(board, files)[0];
  if (rival) return `${rival.id} is changing the same files`;

  const held: Change = isOurs
    ? { kind: 'renew', id, place }
    : { kind: 'claim', id, files, place, leaseMs: settings.claimHours * HOUR_MS };
  const resumed: Change[] = isOurs && halt ? [{ kind: 'standing', id, state: 'resumed', text: '' }] : [];
  return [...reopening(board, entry), held, ...resumed];
}

/** The changes that record a standing. None if it is known already, or if the item has passed to someone else. */
export function telling({ place }: Workspace, board: Board, entry: Entry, standing: Standing): Change[] {
  const { id } = entry;
  const status = writtenStatus(entry);
  const report = board.reports.get(id);
  const isOurs = board.leases.byItem.get(id)?.place === place;
  const release: Change[] = isOurs ? [{ kind: 'release', id, force: false, place }] : [];

  if (standing.state === 'merged') return merging(board, entry, standing.commit);
  if (isFinal(status) || (board.leases.lastPlace.get(id) ?? place) !== place) return release;

  if ('text' in standing) {
    const isKnown = report?.halt?.state === standing.state && report.halt.text === standing.text;
    return isKnown ? [] : [{ kind: 'standing', id, state: standing.state, text: standing.text }];
  }

  if (standing.state === 'in review') {
    const { review, account } = standing;
    const { commit, pullRequest = report?.review?.pullRequest } = review;
    const isSame = report?.review?.commit === commit && report.review.pullRequest === pullRequest;
    const isKnown = isSame && status === 'in review' && !report?.halt;
    const inReview = { ...board.statusChange(entry, 'in review'), review: { ...review, pullRequest } };

    return [...handoffs(board, id, review, account), ...(isKnown ? [] : [inReview]), ...release];
  }

  const state = standing.state === 'dropped' ? 'dropped' : 'resumed';
  const isNews = report?.halt || (state === 'dropped' && !report?.wasDropped);
  const told: Change[] = isNews ? [{ kind: 'standing', id, state, text: '' }] : [];
  return [...reopening(board, entry), ...release, ...told];
}

function reopening(board: Board, entry: Entry): Change[] {
  const reopens = writtenStatus(entry) === 'in review' || board.fromMain.reopened.has(entry.id);
  return reopens ? [board.statusChange(entry, 'ready')] : [];
}

function merging(board: Board, entry: Entry, commit: string): Change[] {
  const { id } = entry;
  const isKnown = board.events.some(
    (event) => event.kind === 'set' && event.id === id && event.landed === commit,
  );
  // Word of a merge that comes late does not overrule its revert.
  const landing = board.landings.get(id);
  if (isKnown || (landing?.revert && landing.sha === commit)) return [];

  const release: Change[] = board.leases.byItem.has(id) ? [{ kind: 'release', id, force: true }] : [];
  return [{ ...board.statusChange(entry, 'done'), landed: commit }, ...release];
}

/** The delegate has checked the change where it was made. The gates would check the person's checkout. */
function handoffs(board: Board, item: string, { branch, commit }: Review, account: string): Change[] {
  const source = `Branch ${branch} at ${commit.slice(0, 12)}.`;
  const isLogged = board.events.some(
    (event) => event.kind === 'handoff' && event.item === item && event.note?.startsWith(source),
  );
  if (isLogged) return [];

  return [
    { kind: 'handoff', phase: 'coding', item, skipped: skippedBefore(board, 'coding', item) },
    { kind: 'handoff', phase: 'testing', item, skipped: [], note: singleLine(`${source} ${account}`) },
  ];
}

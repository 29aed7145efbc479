import { FormicaryError } from '../../base/errors.js';
import { mayOverlap } from '../../base/globs.js';
import { HOUR_MS } from '../../base/time.js';
import { idsIn, isWork } from '../artifacts/ids.js';
import { isFinal, mayStart, rankOf, type Status } from '../artifacts/statuses.js';
import type { Change, Review } from '../journal/events.js';
import { TRAILER } from '../main/commits.js';
import type { Tips } from '../main/main-branch.js';
import { changeOf } from '../main/patches.js';
import { requirePerson, type Workspace } from '../workspace.js';
import type { Board } from './board.js';
import type { Entry } from './entries.js';
import type { Item } from './item.js';
import { type Claim, isSamePerson } from './leases.js';
import { type Recorded, readBoard, record, SHORT } from './record.js';
import { writtenStatus } from './written-status.js';

export interface Overlap {
  id: string;
  by: string;
  files: string[];
}

type Held = { kind: 'held'; id: string; by: string; expiresAt?: string };
type NotClaimed = { kind: 'unclaimed'; id: string };
type Closed = { kind: 'closed'; id: string; status: Status };

export type ClaimResult =
  | {
      kind: 'won';
      id: string;
      by: string;
      expiresAt: string;
      overlaps: Overlap[];
      waitingFor: string[];
      /** Someone else's claim that had run out, by the clocks, and was never released. */
      expired?: { by: string; at: string };
    }
  | Held
  | Closed;
export type RenewResult = { kind: 'renewed'; id: string; expiresAt: string } | Held | NotClaimed;
export type ReleaseResult = { kind: 'released'; id: string } | Held | NotClaimed;
export type DoneResult =
  | { kind: 'in review'; id: string; title: string; trailer: string }
  | { kind: 'done'; id: string }
  | Held
  | Closed;

/** Accepted work that nobody holds and that waits for nothing, most urgent first. */
export function readyItems(board: Board): Item[] {
  return board.distinct
    .filter((entry) => isWork(entry.id) && board.isAccepted(entry.id) && mayStart(writtenStatus(entry)))
    .map((entry) => board.item(entry))
    .filter(({ claim, waitingFor }) => !claim && waitingFor.length === 0)
    .sort((a, b) => rankOf(a.priority) - rankOf(b.priority));
}

/** A second claim loses even under the holder's own name, because two agents may share one. */
export async function claim(
  workspace: Workspace,
  mention: string,
  options: { files?: string[]; hours?: number },
): Promise<Recorded<ClaimResult>> {
  await workspace.main.requireWholeHistory();

  return record<ClaimResult>(
    workspace,
    (board) => {
      const item = board.item(board.get(mention));
      const { id, status, waitingFor } = item;

      if (isFinal(status) || status === 'in review')
        return { changes: [], result: { kind: 'closed', id, status } };
      if (item.claim) return { changes: [], result: held(item.claim) };
      if (!board.isAccepted(id)) {
        throw new FormicaryError(
          'not_accepted',
          `Nobody has accepted ${id}.`,
          `A person can, with formicary pulse accept ${id}.`,
        );
      }

      const last = board.leases.byItem.get(id);
      const isTakenOver = last && (last.place !== workspace.place || !isSamePerson(last.by, workspace.actor));
      const files = options.files?.length ? options.files : item.files;
      const leaseMs = (options.hours ?? workspace.settings.claimHours) * HOUR_MS;
      const expiresAt = new Date(board.now + leaseMs).toISOString();
      return {
        changes: [{ kind: 'claim', id, files, place: workspace.place, leaseMs }],
        result: {
          kind: 'won',
          id,
          by: workspace.actor,
          expiresAt,
          overlaps: overlapsWith(board, files),
          waitingFor,
          expired: isTakenOver ? { by: last.by, at: last.expiresAt } : undefined,
        },
      };
    },
    SHORT,
  );
}

/** An expired claim can be renewed as long as nobody else has taken the item. */
export function renew(workspace: Workspace, mention: string): Promise<Recorded<RenewResult>> {
  return record<RenewResult>(
    workspace,
    (board) => {
      const entry = board.get(mention);
      const { id } = entry;
      const other = heldByAnother(workspace, board, entry);
      if (other) return { changes: [], result: other };

      const lease = board.leases.byItem.get(id);
      if (!lease || !isSamePerson(lease.by, workspace.actor))
        return { changes: [], result: { kind: 'unclaimed', id } };

      const expiresAt = new Date(board.now + lease.leaseMs).toISOString();
      return { changes: [{ kind: 'renew', id }], result: { kind: 'renewed', id, expiresAt } };
    },
    SHORT,
  );
}

export function release(
  workspace: Workspace,
  mention: string,
  force: boolean,
): Promise<Recorded<ReleaseResult>> {
  if (force) requirePerson(workspace, "release someone else's claim");

  return record<ReleaseResult>(
    workspace,
    (board) => {
      const entry = board.get(mention);
      const { id } = entry;
      const hasLost = board.leases.lost.some(
        (lost) => lost.id === id && isSamePerson(lost.by, workspace.actor),
      );
      if (hasLost && !force)
        return { changes: [{ kind: 'release', id, force }], result: { kind: 'released', id } };

      const other = heldByAnother(workspace, board, entry);
      if (other && !force) return { changes: [], result: other };

      const changes = releaseOf(board, entry, force);
      return { changes, result: { kind: changes.length ? 'released' : 'unclaimed', id } };
    },
    SHORT,
  );
}

/** Puts an item in review, where it stays unclaimable until its trailer reaches main. */
export async function markDone(workspace: Workspace, mention: string): Promise<Recorded<DoneResult>> {
  const tips = await workspace.main.tips();
  const hasMain = tips.main !== undefined;
  const review = await reviewOf(workspace, tips);

  return record<DoneResult>(
    workspace,
    (board) => {
      const entry = board.get(mention);
      const { id, title, status } = board.listing(entry);
      if (status === 'done') return { changes: [], result: { kind: 'done', id } };
      if (isFinal(status) || !entry.backlog) return { changes: [], result: { kind: 'closed', id, status } };

      const other = heldByAnother(workspace, board, entry);
      if (other) return { changes: [], result: other };

      // Without a main branch no trailer could ever finish the item.
      const change = { ...board.statusChange(entry, hasMain ? 'in review' : 'done'), review };
      return {
        changes: [change, ...releaseOf(board, entry, false)],
        result: hasMain
          ? { kind: 'in review', id, title, trailer: `${TRAILER}: ${id}` }
          : { kind: 'done', id },
      };
    },
    SHORT,
  );
}

/** The branch that is checked out, by which its squash is known later. */
async function reviewOf({ git }: Workspace, { main, head }: Tips): Promise<Review | undefined> {
  const base = main && head && (await git?.ask('merge-base', main.commit, head.commit));
  if (!git || !head || !base || base === head.commit) return undefined;

  return { ...head, base, change: await changeOf(git, base, head.commit) };
}

/** Someone who gives no name acts as the holder of a claim that was made in this very checkout. */
export async function asHolder(workspace: Workspace, mention: string): Promise<Workspace> {
  if (workspace.isNamed) return workspace;

  const board = await readBoard(workspace, SHORT);
  const lease = board.leases.byItem.get(board.find(mention)?.id ?? '');
  return lease?.place === workspace.place ? { ...workspace, actor: lease.by } : workspace;
}

export function claimsOf(board: Board): Claim[] {
  return board.distinct.flatMap((entry) => board.claimOf(entry) ?? []);
}

/** The live claims that were made in this checkout, or under this actor's name. */
export function ownClaims(workspace: Workspace, board: Board): Claim[] {
  const here = madeHere(workspace, board);
  return here.length ? here : claimsOf(board).filter(({ by }) => isSamePerson(by, workspace.actor));
}

/** The claim that the branch is named for, whoever made it and wherever, or else those made in this checkout. */
export async function claimsOfCheckout(workspace: Workspace, board: Board): Promise<Claim[]> {
  const branch = (await workspace.git?.ask('branch', '--show-current')) ?? '';
  const named = idsIn(branch).map((id) => board.find(id)?.id);
  const ofBranch = claimsOf(board).filter(({ id }) => named.includes(id));

  return ofBranch.length ? ofBranch : madeHere(workspace, board);
}

/** As `claimsOfCheckout`, or else the claims under this actor's name. */
export async function claimsAtWork(workspace: Workspace, board: Board): Promise<Claim[]> {
  const claims = await claimsOfCheckout(workspace, board);
  return claims.length ? claims : ownClaims(workspace, board);
}

export function overlapsWith(board: Board, files: readonly string[]): Overlap[] {
  return claimsOf(board)
    .map(({ id, by, files: theirs }) => ({
      id,
      by,
      files: theirs.filter((their) => files.some((file) => mayOverlap(file, their))),
    }))
    .filter((overlap) => overlap.files.length > 0);
}

function madeHere({ place }: Workspace, board: Board): Claim[] {
  return claimsOf(board).filter(({ id }) => board.leases.byItem.get(id)?.place === place);
}

export function heldByAnother({ actor }: Workspace, board: Board, entry: Entry): Held | undefined {
  const current = board.claimOf(entry);
  return current && !isSamePerson(current.by, actor) ? held(current) : undefined;
}

function held({ id, by, expiresAt }: Claim): Held {
  return { kind: 'held', id, by, expiresAt };
}

function releaseOf(board: Board, entry: Entry, force: boolean): Change[] {
  const { id } = entry;
  const current = board.claimOf(entry);

  if (current && !current.since) return [{ kind: 'set', id, facts: { claim: '' }, wasOpen: true }];
  // An expired claim is anyone's to clear.
  return board.leases.byItem.has(id) ? [{ kind: 'release', id, force: force || !current }] : [];
}

import { FormicaryError } from '../../base/errors.js';
import { because } from '../../base/phrases.js';
import { dayOf } from '../../base/time.js';
import { nextId, resolverOf, spelled, typeOf } from '../artifacts/ids.js';
import type { Change } from '../journal/events.js';
import type { Board } from '../work/board.js';
import { type ItemType, mintId } from '../work/mint.js';
import { checkedFacts, type Planning } from '../work/planning.js';
import { type Recorded, record } from '../work/record.js';
import { writtenStatus } from '../work/written-status.js';
import { requirePerson, type Workspace } from '../workspace.js';
import { type Assessment, assessorOf } from './assess.js';
import { withItemsForIdeas } from './dependents.js';
import { type Idea, type IdeaAnswer, ideasOf } from './ideas.js';
import { proposalsOf } from './proposals.js';

export interface PostedIdea extends Assessment {
  id: string;
  text: string;
  /** Whether it repeats something or runs into an exclusion. It is recorded either way. */
  flagged: boolean;
}

/** With the status that its maker saw, a decision is refused if someone else has decided since. */
export interface Seen {
  seen?: Idea['status'];
}

export interface Acceptance extends Planning, Seen {
  reason?: string;
  type?: ItemType;
  title?: string;
}

export interface DecidedIdea {
  id: string;
  verdict: IdeaAnswer;
  /** The backlog item, after acceptance. */
  item?: string;
}

export function postIdea(
  workspace: Workspace,
  text: string,
  proposal?: { body: string } & Pick<Planning, 'dependsOn' | 'files'>,
): Promise<Recorded<PostedIdea>> {
  return record(workspace, (board) => {
    const id = nextId('IDEA-001', board.knownIds());
    const assessment = assessorOf(board)(text);
    const flagged = assessment.repeats.length + assessment.exclusions.length > 0;
    const details = proposal && { body: proposal.body, facts: checkedFacts(board, proposal) };

    return {
      changes: [{ kind: 'idea', id, text, ...details }],
      result: { id, text, flagged, ...assessment },
    };
  });
}

/** Makes an idea a backlog item, or approves a row that someone typed into the backlog. */
export async function accept(
  workspace: Workspace,
  mention: string,
  acceptance: Acceptance,
): Promise<Recorded<DecidedIdea>> {
  const { accepted, confirmed } = await acceptAll(workspace, [mention], acceptance);
  return { ...(accepted[0] as DecidedIdea), confirmed };
}

export function acceptAll(
  workspace: Workspace,
  mentions: readonly string[],
  acceptance: Acceptance,
): Promise<Recorded<{ accepted: DecidedIdea[] }>> {
  requirePerson(workspace, 'accept an idea');
  const { reason = '', type, title, seen, ...planning } = acceptance;
  const verdict = 'accepted';
  if (title && mentions.length > 1) {
    throw new FormicaryError('invalid_input', 'Several items cannot have one title.', 'Leave it out.');
  }

  return record(workspace, (board) => {
    const facts = { ...checkedFacts(board, planning), ...(title && { title }) };
    const proposals = proposalsOf(board);
    const taken = board.knownIds();
    const accepted = new Map<string, DecidedIdea>();
    const changes: Change[] = [];

    for (const mention of mentions) {
      const row = typedRow(board, mention);
      const { id, text } = row ?? undecidedIdea(board, mention, seen);
      if (accepted.has(id)) continue;

      const proposal = proposals.get(id);
      const item = row ? id : mintId(board, type ?? (proposal ? 'task' : 'feature'), facts.epic, taken);
      taken.push(item);
      accepted.set(id, { id, verdict, item });

      if (row) {
        const isProposed = ['proposed', 'pending'].includes(writtenStatus(board.get(id)));
        changes.push(
          { kind: 'decide', id, verdict, reason },
          { kind: 'set', id, facts: { ...facts, ...(isProposed && { status: 'ready' }) }, wasOpen: true },
        );
      } else {
        const added = { title: text, status: 'ready', ...(proposal?.facts ?? { priority: 'P2' }), ...facts };
        changes.push(
          { kind: 'add', id: item, facts: added, idea: id, body: proposal?.body },
          { kind: 'decide', id, verdict, reason, item },
        );
      }
    }
    return { changes: withItemsForIdeas(board, changes), result: { accepted: [...accepted.values()] } };
  });
}

function typedRow(board: Board, mention: string): { id: string; text?: string } | undefined {
  const id = board.find(mention)?.id;
  if (!id || typeOf(id) !== 'adr') return id ? { id } : undefined;

  const remedy = `Use formicary pulse set ${id} status accepted.`;
  throw new FormicaryError('invalid_input', `${id} is a decision record, and no idea.`, remedy);
}

export function decline(
  workspace: Workspace,
  mention: string,
  { seen, ...decision }: { verdict: 'rejected' | 'deferred'; reason: string; until?: string } & Seen,
): Promise<Recorded<DecidedIdea>> {
  requirePerson(workspace, 'decide on an idea');

  return record(workspace, (board) => {
    const { id } = undecidedIdea(board, mention, seen);
    if (decision.until && decision.until < dayOf(board.now))
      throw new FormicaryError(
        'invalid_input',
        `${decision.until} has passed.`,
        'Give a day that is still to come.',
      );

    return { changes: [{ kind: 'decide', id, ...decision }], result: { id, verdict: decision.verdict } };
  });
}

export function reopen(
  workspace: Workspace,
  mention: string,
  { seen, reason = '' }: { reason?: string } & Seen,
): Promise<Recorded<DecidedIdea>> {
  requirePerson(workspace, 'reopen an idea');
  const verdict = 'reopened';

  return record(workspace, (board) => {
    const { id, status } = undecidedIdea(board, mention, seen);
    return {
      changes: status === 'open' ? [] : [{ kind: 'decide', id, verdict, reason }],
      result: { id, verdict },
    };
  });
}

export function findIdea(board: Board, mention: string): Idea | undefined {
  const ideas = ideasOf(board);
  const id = resolverOf(ideas.map((idea) => idea.id))(spelled(mention));
  return ideas.find((idea) => idea.id === id);
}

/** A team may change its mind about a rejection. An accepted idea has become an item. */
function undecidedIdea(board: Board, mention: string, seen: Seen['seen']): Idea {
  const idea = findIdea(board, mention);
  if (!idea) {
    throw new FormicaryError(
      'no_such_idea',
      `There is no idea ${mention}.`,
      'See the open ones with formicary pulse triage.',
    );
  }
  if (idea.fault) {
    const cause = `${idea.file} cannot be read. ${idea.fault}`;
    throw new FormicaryError('unreadable_file', cause, 'Then decide again.', { file: idea.file });
  }
  if (idea.status === 'accepted') {
    const item = idea.decision?.item ?? 'its item';
    throw new FormicaryError(
      'already_accepted',
      `${idea.id} is already accepted.`,
      `Change ${item} with formicary pulse set.`,
    );
  }
  if (seen && seen !== idea.status) {
    const { by = 'Someone', reason } = idea.decision ?? {};
    const cause = `${because(`${by} has ${idea.status === 'open' ? 'reopened' : idea.status} ${idea.id} since you saw it`, reason)}.`;
    throw new FormicaryError('stale_ruling', cause, 'Look at it again, and then decide.');
  }
  return idea;
}

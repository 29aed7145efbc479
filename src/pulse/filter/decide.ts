import { FormicaryError } from '../../base/errors.js';
import { nextId, resolverOf, spelled, typeOf } from '../artifacts/ids.js';
import type { Change } from '../journal/events.js';
import type { Board } from '../work/board.js';
import { type ItemType, mintId } from '../work/mint.js';
import { checkedFacts, type Planning } from '../work/planning.js';
import { type Recorded, record } from '../work/record.js';
import { requirePerson, type Workspace } from '../workspace.js';
import { type Assessment, assessorOf } from './assess.js';
import { type Idea, type IdeaAnswer, ideasOf } from './ideas.js';

export interface PostedIdea extends Assessment {
  id: string;
  text: string;
  /** Whether it repeats something or runs into an exclusion. It is recorded either way. */
  flagged: boolean;
}

export interface Acceptance extends Planning {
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

export function postIdea(workspace: Workspace, text: string): Promise<Recorded<PostedIdea>> {
  return record(workspace, (board) => {
    const id = nextId('IDEA-001', board.knownIds());
    const assessment = assessorOf(board)(text);
    const flagged = assessment.repeats.length + assessment.exclusions.length > 0;

    return { changes: [{ kind: 'idea', id, text }], result: { id, text, flagged, ...assessment } };
  });
}

/** Makes an idea a backlog item, or approves a row that someone typed into the backlog. */
export function accept(
  workspace: Workspace,
  mention: string,
  acceptance: Acceptance,
): Promise<Recorded<DecidedIdea>> {
  requirePerson(workspace, 'accept an idea');
  const { reason = '', type = 'feature', title, ...planning } = acceptance;
  const verdict = 'accepted';

  return record<DecidedIdea>(workspace, (board) => {
    const facts = checkedFacts(board, planning);
    const typed = board.find(mention);
    if (typed) {
      const { id } = typed;
      if (typeOf(id) === 'adr') {
        const remedy = `Use formicary pulse set ${id} status accepted.`;
        throw new FormicaryError('invalid_input', `${id} is a decision record, and no idea.`, remedy);
      }

      const changes: Change[] = [
        { kind: 'decide', id, verdict, reason },
        { kind: 'set', id, facts: title ? { ...facts, title } : facts, wasOpen: true },
      ];
      return { changes, result: { id, verdict, item: id } };
    }

    const { id, text } = undecidedIdea(board, mention);
    const item = mintId(board, type, facts.epic);
    const added = { title: title ?? text, status: 'ready', priority: 'P2', ...facts };
    return {
      changes: [
        { kind: 'add', id: item, facts: added, idea: id },
        { kind: 'decide', id, verdict, reason, item },
      ],
      result: { id, verdict, item },
    };
  });
}

export function decline(
  workspace: Workspace,
  mention: string,
  decision: { verdict: 'rejected' | 'deferred'; reason: string; until?: string },
): Promise<Recorded<DecidedIdea>> {
  requirePerson(workspace, 'decide on an idea');

  return record(workspace, (board) => {
    const { id } = undecidedIdea(board, mention);
    return { changes: [{ kind: 'decide', id, ...decision }], result: { id, verdict: decision.verdict } };
  });
}

export function findIdea(board: Board, mention: string): Idea | undefined {
  const ideas = ideasOf(board);
  const id = resolverOf(ideas.map((idea) => idea.id))(spelled(mention));
  return ideas.find((idea) => idea.id === id);
}

/** A team may change its mind about a rejection. An accepted idea has become an item. */
function undecidedIdea(board: Board, mention: string): Idea {
  const idea = findIdea(board, mention);
  if (!idea) {
    throw new FormicaryError(
      'no_such_idea',
      `There is no idea ${mention}.`,
      'See the open ones with formicary pulse triage.',
    );
  }
  if (idea.status === 'accepted') {
    const item = idea.decision?.item ?? 'its item';
    throw new FormicaryError(
      'already_accepted',
      `${idea.id} is already accepted.`,
      `Change ${item} with formicary pulse set.`,
    );
  }
  return idea;
}

/** What each record of a source has become here, and what the source said when it was last imported. */

import type { Facts } from '../artifacts/backlog-edits.js';
import { type Idea, ideasOf } from '../filter/ideas.js';
import { proposalsOf } from '../filter/proposals.js';
import type { EventOf } from '../journal/events.js';
import type { Board } from '../work/board.js';
import type { Entry } from '../work/entries.js';
import { bodyOf, sourceIn } from '../work/item-text.js';
import { writtenStatus } from '../work/written-status.js';
import type { Incoming } from './incoming.js';

export type Counterpart = { id: string; last?: EventOf<'import'> } & (
  | { kind: 'item'; entry: Entry; body: string }
  | { kind: 'idea'; idea: Idea; body: string; facts: Facts }
  /** Someone has deleted it here. */
  | { kind: 'removed' }
);

export function counterpartsOn(board: Board) {
  const ideas = new Map(ideasOf(board).map((idea) => [idea.id, idea]));
  const proposals = proposalsOf(board);
  const lastImports = new Map(
    board.events.flatMap((event) => (event.kind === 'import' ? [[event.key, event]] : [])),
  );

  // Of two items with one source, the one that was not dropped comes last, and so counts.
  const isDropped = (entry: Entry) => Number(writtenStatus(entry) === 'dropped');
  const entries = board.entries.toSorted((a, b) => isDropped(b) - isDropped(a));

  // The files outlast the journal in a fork, and follow an item that was given another id.
  const bySource = new Map([
    ...[...proposals].map(([id, { body }]) => [sourceIn(body), id] as const),
    ...entries.map(({ id, document }) => [sourceIn(bodyOf(document?.text ?? '')), id] as const),
  ]);

  /** An accepted idea lives on as its item. */
  const currentId = (id: string) => ideas.get(id)?.decision?.item ?? id;

  function at(mention: string | undefined): Counterpart | undefined {
    if (!mention) return undefined;

    const id = currentId(mention);
    const entry = board.find(id);
    if (entry) return { kind: 'item', id: entry.id, entry, body: bodyOf(entry.document?.text ?? '') };

    const idea = ideas.get(id);
    return idea && { kind: 'idea', id, idea, body: '', facts: {}, ...proposals.get(id) };
  }

  return {
    currentId,
    at,

    of({ key, source }: Pick<Incoming, 'key' | 'source'>): Counterpart | undefined {
      const last = lastImports.get(key);
      const found = at(bySource.get(source)) ?? at(last?.id);
      return found ? { ...found, last } : last && { kind: 'removed', id: last.id, last };
    },
  };
}

import { dayOf } from '../../base/time.js';
import { exclusionsIn, type Goal, goalsIn, outcomesIn, type Statement } from '../artifacts/direction.js';
import { partsOf, typeOf } from '../artifacts/ids.js';
import type { Board } from '../work/board.js';
import { type Idea, ideasOf } from './ideas.js';
import { likenessWithin } from './likeness.js';

/** An idea, item or decision that resembles an idea. */
export interface Neighbour extends Statement {
  id: string;
  status: string;
  /** Why it was rejected or deferred. */
  reason?: string;
  /** Its file does not hold it yet. */
  unsynced: boolean;
  likeness: number;
}

/** What the team has already written that bears on an idea. It informs a person, and decides nothing. */
export interface Assessment {
  /** What it seems to say again. */
  repeats: Neighbour[];
  /** The exclusions that it runs into. */
  exclusions: Statement[];
  /** What is close, short of a repeat. */
  near: Neighbour[];
  goals: Statement[];
  outcomes: Goal[];
}

export type AssessedIdea = Idea & Assessment;

/** Set low, because a wrong flag costs a glance and a missed one costs a feature. */
const REPEATS = 0.4;
const NEAR = 0.2;
const EXCLUDED = 0.45;
const SERVES = 0.25;
const SHOWN = 3;

/** Reads what the team has written once, to assess any number of texts. */
export function assessorOf(board: Board): (text: string, ownId?: string) => Assessment {
  const neighbours = neighboursOn(board);
  const exclusions = exclusionsIn(board.tree);
  const goals = goalsIn(board.tree);
  const outcomes = outcomesIn(board.tree);
  const { between, touching } = likenessWithin(
    [...neighbours, ...exclusions, ...goals, ...outcomes].map(({ text }) => text),
  );

  return (text, ownId) => {
    const ranked = neighbours
      .filter(({ id }) => id !== ownId)
      .map((neighbour) => ({ ...neighbour, likeness: Number(between(text, neighbour.text).toFixed(2)) }))
      .sort((a, b) => b.likeness - a.likeness);
    const serves = (statement: Statement) => between(text, statement.text) >= SERVES;

    // Of two open ideas that say the same, the later is the repeat.
    const isCopy = ({ id, status }: Neighbour) =>
      ownId !== undefined &&
      typeOf(id) === 'idea' &&
      status === 'open' &&
      partsOf(id).number > partsOf(ownId).number;
    const isRepeated = (other: Neighbour) => other.likeness >= REPEATS && !isCopy(other);

    return {
      repeats: ranked.filter(isRepeated).slice(0, SHOWN),
      exclusions: exclusions.filter((exclusion) => touching(text, exclusion.text) >= EXCLUDED),
      near: ranked.filter((other) => other.likeness >= NEAR && !isRepeated(other)).slice(0, SHOWN),
      goals: goals.filter(serves),
      outcomes: outcomes.filter(serves),
    };
  };
}

/** The open ideas, and the deferred ones whose day has come. */
export function triage(board: Board): AssessedIdea[] {
  const assess = assessorOf(board);
  const isDue = ({ status, decision }: Idea) =>
    status === 'deferred' && (decision?.until ?? '9') <= dayOf(board.now);

  return ideasOf(board)
    .filter((idea) => idea.status === 'open' || isDue(idea))
    .map((idea) => ({ ...idea, ...assess(idea.text, idea.id) }));
}

function neighboursOn(board: Board): Omit<Neighbour, 'likeness'>[] {
  const ideas = ideasOf(board).map(({ id, text, status, decision, file, line, unsynced }) => {
    return { id, text, status, reason: decision?.reason, file, line, unsynced };
  });
  const items = board.entries.map((entry) => {
    const { id, title, status, file, line } = board.listing(entry);
    return { id, text: title, status, file, line, unsynced: Boolean(entry.backlog && !entry.row) };
  });

  // An accepted idea lives on as its item.
  const titles = new Set(items.map(({ text }) => text));
  return [...ideas.filter(({ status, text }) => status !== 'accepted' || !titles.has(text)), ...items];
}

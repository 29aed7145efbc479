import { GOOD_ENOUGH, keyOf, type LedgerEntry } from '../ledger/entries.js';
import { contender } from './contenders.js';
import { spentOn } from './spending.js';
import { type Attempt, answersTo, type Deliberation, findPart, type Part, roundsUsed } from './state.js';

/** The ledger entries that the deliberation supports now, less those that it has made already. */
export function newLessons(state: Deliberation): LedgerEntry[] {
  const made = new Map(state.learned.map((entry) => [keyOf(entry), entry]));

  const lessons = state.parts.flatMap((part) =>
    part.attempts.flatMap((attempt) => lessonsFrom(state, part, attempt)),
  );
  return [...lessons, ...faultsIn(state)].filter((entry) => gist(entry) !== gist(made.get(keyOf(entry))));
}

/** A fault in a turn of talk is filed under the first subtask. */
function faultsIn(state: Deliberation): LedgerEntry[] {
  const entries = new Map<string, LedgerEntry>();

  for (const { absences } of [state, ...state.parts]) {
    for (const { agent, fault, subtask: id, round = 0 } of absences) {
      const subtask = (findPart(state, id) ?? state.parts[0])?.subtask;
      if (!agent || !fault || !subtask) continue;

      const subject = { at: state.now, agent, capability: subtask.capability, taskId: state.task.id };
      const entry: LedgerEntry = { kind: 'fault', ...subject, subtaskId: subtask.id, attempt: round, fault };
      entries.set(keyOf(entry), entry);
    }
  }
  return [...entries.values()];
}

/** The truth if it is known, and otherwise the verdict. An answer to a question has no verdict to go by. */
function qualityOf(state: Deliberation, { truth, verdict }: Attempt): number | undefined {
  if (truth !== undefined) return truth;
  if (!verdict || verdict.kind === 'unjudged' || state.task.kind === 'question') return undefined;
  return verdict.kind === 'accepted' ? 1 : 0;
}

/** A dissent that was never vindicated is the same as none. */
function gist(entry: LedgerEntry | undefined): string | boolean {
  if (entry?.kind === 'outcome') return `${entry.source} ${entry.quality}`;
  return entry?.kind === 'fault' || (entry?.vindicated ?? false);
}

function lessonsFrom(state: Deliberation, part: Part, attempt: Attempt): LedgerEntry[] {
  const quality = qualityOf(state, attempt);
  if (quality === undefined) return [];

  const { agent } = attempt;
  const { position } = contender(state, part, agent);
  const subject = {
    at: state.now,
    capability: part.subtask.capability,
    taskId: state.task.id,
    subtaskId: part.subtask.id,
    attempt: attempt.attempt,
  };
  const others = answersTo(part, 'argue').filter((argument) => argument.agent !== agent);

  const round = roundsUsed(part, attempt.attempt) + 1;

  const outcome: LedgerEntry = {
    kind: 'outcome',
    ...subject,
    agent,
    quality,
    source: attempt.truth === undefined ? 'verdict' : 'truth',
    wasAccepted: attempt.truth === undefined ? undefined : attempt.verdict?.kind === 'accepted',
    round: round === attempt.attempt ? undefined : round,
    confidence: position.confidence,
    quotedUsd: position.costUsd,
    ...spentOn(part, attempt),
    endorsed: others.some((other) =>
      contender(state, part, other.agent ?? '').position.supports.includes(agent),
    ),
  };

  const wasGood = quality >= GOOD_ENOUGH;
  const dissents = [...dissentersOn(part, attempt)].map(([dissenter, expectedGood]): LedgerEntry => {
    return { kind: 'dissent', ...subject, agent: dissenter, vindicated: expectedGood === wasGood };
  });
  return [outcome, ...dissents];
}

/** Those who voted or reviewed against the majority, and whether each expected a good result. */
function dissentersOn(part: Part, { agent, attempt }: Attempt): Map<string, boolean> {
  const dissenters = new Map<string, boolean>();

  const { election } = part;
  const votesCast = answersTo(part, 'vote').filter(({ reply }) => reply?.for).length;
  if (attempt === 1 && election?.leader === agent && 2 * election.dissent.length < votesCast) {
    for (const { voter } of election.dissent) dissenters.set(voter, false);
  }

  const reviews = answersTo(part, 'review', attempt);
  for (const { agent: reviewer = '', reply } of reviews) {
    const likeMinded = reviews.filter((other) => other.reply.approved === reply.approved);
    if (2 * likeMinded.length < reviews.length) dissenters.set(reviewer, reply.approved);
  }
  return dissenters;
}

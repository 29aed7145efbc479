import { basename } from 'node:path';
import { dayOf, daysBefore } from '../../base/time.js';
import { statementsUnder } from '../artifacts/direction.js';
import type { Document } from '../artifacts/document.js';
import { statusOf } from '../artifacts/statuses.js';
import { slowReviews } from '../check/team-rules.js';
import { triage } from '../filter/assess.js';
import { type IdeaAnswer, ideasOf } from '../filter/ideas.js';
import { arrivalsSince, type Commit } from '../main/commits.js';
import { plain } from '../markdown/inline.js';
import type { Phase } from '../settings.js';
import type { Board } from '../work/board.js';
import type { Item } from '../work/item.js';
import { isSamePerson } from '../work/leases.js';
import type { Workspace } from '../workspace.js';

export interface DailyStatus {
  by: string;
  date: string;
  done: string;
  next: string;
  blocked: string;
}

export interface Digest {
  since: string;
  /** What each person said on the last day on which they posted. */
  statuses: DailyStatus[];
  /** The members of the team who have posted none. */
  silent: string[];
  finished: Item[];
  inProgress: Item[];
  inReview: (Item & { overdue: boolean })[];
  /** Those that are marked as blocked, and those whose work has halted. */
  blocked: Item[];
  /** The commits that reached main. */
  commits: { sha: string; author: string; subject: string }[];
  /** The ideas that wait for a decision. */
  ideas: { id: string; text: string }[];
  decisions: { id: string; text: string; verdict: IdeaAnswer; by: string; reason: string }[];
  signatures: { phase: Phase; item?: string; by: string }[];
}

export async function digestOf(workspace: Workspace, board: Board, days: number): Promise<Digest> {
  const since = daysBefore(board.now, days);
  const arrivals = await arrivalsSince(workspace.main, since);
  const commits = arrivals.filter(({ isMerge }) => !isMerge);

  const items = board.items();
  const recent = board.events.filter(({ at }) => at >= since);
  const texts = new Map([
    ...ideasOf(board).map(({ id, text }) => [id, text] as const),
    ...items.map(({ id, title }) => [id, title] as const),
  ]);
  const statuses = statusesSince(board, since);
  const overdue = new Set(slowReviews(board, workspace.settings).map(({ id }) => id));

  return {
    since,
    statuses,
    silent: workspace.settings.team.filter((name) => !statuses.some(({ by }) => isSamePerson(by, name))),
    finished: finishedSince(board, since, arrivals),
    inProgress: items.filter(
      ({ status, type, halt }) => status === 'in progress' && type !== 'epic' && !halt,
    ),
    inReview: items
      .filter(({ status }) => status === 'in review')
      .map((item) => ({ ...item, overdue: overdue.has(item.id) })),
    blocked: items.filter(({ status, halt }) => status === 'blocked' || halt),
    commits: commits.map(({ sha, author, subject }) => ({ sha, author, subject })),
    ideas: triage(board).map(({ id, text }) => ({ id, text })),
    decisions: recent
      .filter((event) => event.kind === 'decide')
      .map(({ id, verdict, by, reason }) => ({ id, text: texts.get(id) ?? '', verdict, by, reason })),
    signatures: recent
      .filter((event) => event.kind === 'sign')
      .map(({ phase, item, by }) => ({ phase, item, by })),
  };
}

/** What was finished since the last release was logged. */
export async function releaseNotes(
  workspace: Workspace,
  board: Board,
): Promise<{ since?: string; items: Item[] }> {
  const since = board.events.findLast(
    (event) => event.kind === 'handoff' && event.phase === 'release' && !event.item,
  )?.at;
  const arrivals = since ? await arrivalsSince(workspace.main, since) : [];

  return { since, items: finishedSince(board, since ?? '', arrivals) };
}

/** `arrivals` adds the items whose commits are older than `since`, and were merged after it. */
export function finishedSince(board: Board, since: string, arrivals: readonly Commit[] = []): Item[] {
  const finishedAt = new Map([...board.landings].map(([id, { at }]) => [id, at]));
  const merged = new Set(arrivals.flatMap(({ finishes }) => finishes.map((id) => board.find(id)?.id)));

  for (const event of board.events) {
    const isByHand = event.kind === 'set' && !event.landed && statusOf(event.facts.status ?? '') === 'done';
    if (isByHand) finishedAt.set(event.id, event.at);
  }

  const isRecent = (id: string) => merged.has(id) || (finishedAt.get(id) ?? '') > since;
  return board.items().filter(({ id, status }) => status === 'done' && isRecent(id));
}

/** Those in the journal, and those that someone typed into a file named `<date>-<name>.md`. */
export function statusesSince({ tree, events }: Board, since: string): DailyStatus[] {
  // A file with a mark of `sync` repeats the journal.
  const typed = tree
    .all('status')
    .filter(({ file, text }) => basename(file) >= dayOf(since) && !text.includes('<!--'))
    .flatMap(typedStatus);
  const posted = events.flatMap((event) => {
    if (event.kind !== 'status' || event.at < since) return [];
    return [
      { by: event.by, date: dayOf(event.at), done: event.done, next: event.next, blocked: event.blocked },
    ];
  });

  const oldestFirst = [...typed, ...posted].sort((a, b) => a.date.localeCompare(b.date));
  const byPerson = new Map<string, DailyStatus>();

  for (const status of oldestFirst) {
    const earlier = byPerson.get(status.by.toLowerCase());
    byPerson.set(status.by.toLowerCase(), earlier?.date === status.date ? together(earlier, status) : status);
  }
  return [...byPerson.values()];
}

function together(first: DailyStatus, second: DailyStatus): DailyStatus {
  const both = (part: 'done' | 'next' | 'blocked') =>
    [...new Set([...first[part].split('; '), ...second[part].split('; ')])].filter(Boolean).join('; ');

  return { ...second, done: both('done'), next: both('next'), blocked: both('blocked') };
}

function typedStatus(document: Document): DailyStatus[] {
  const [, date, by] = /^(\d{4}-\d\d-\d\d)-(.+)\.md$/i.exec(basename(document.file)) ?? [];
  const part = (name: RegExp) =>
    statementsUnder(document, name)
      .map(({ text }) => plain(text.replace(/^\w+:/, '')))
      .join('; ');
  const said = (key: string) => document.field(key)?.value || part(new RegExp(`^${key}`, 'i'));

  return date && by ? [{ by, date, done: said('done'), next: said('next'), blocked: said('blocked') }] : [];
}

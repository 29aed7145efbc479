import type { ItemStatus } from '../../../src/app/work/shapes.js';
import type { Output } from '../../../src/entries/client.js';
import { mayStart, rankOf } from '../../../src/pulse/artifacts/statuses.js';

type Backlog = Pick<Output<'board'>, 'items' | 'ready' | 'unaccepted'>;

export const COLUMNS = ['Waiting', 'Ready', 'In progress', 'In review', 'Done'] as const;
export type ColumnName = (typeof COLUMNS)[number];

/** An item as the backlog has it, with what `work` knows of it. Either may be missing. */
export interface Card {
  id: string;
  title: string;
  column: ColumnName;
  state: string;
  /** The agent at work on it, or whoever holds its claim. */
  holder?: string;
  row?: Backlog['items'][number];
  work?: ItemStatus;
}

const COLUMN_OF: Record<string, ColumnName> = {
  ready: 'Ready',
  queued: 'Ready',
  'in progress': 'In progress',
  running: 'In progress',
  asking: 'In progress',
  paused: 'In progress',
  stuck: 'In progress',
  'in review': 'In review',
  done: 'Done',
  merged: 'Done',
};

export const UNACCEPTED = 'not accepted';

/** Shown only when they are searched for, or their state is chosen. */
export const ENDED = ['dropped', 'rejected', 'deprecated', 'superseded'];

/** These lead their column, and are never behind "Show more". */
export const HELD_UP = ['blocked', 'asking', 'stuck'];

/** Most urgent first, and of those that are done the latest first. */
export function cardsOf({ items, ready, unaccepted }: Backlog, touched: readonly ItemStatus[]): Card[] {
  const works = new Map(touched.map((work) => [work.id, work]));
  const rows = new Map(items.filter(({ type }) => type !== 'adr').map((row) => [row.id, row]));
  const strangers = new Set(unaccepted);
  const places = new Map(ready.map((id, place) => [id, place]));

  const cards = [...new Set([...rows.keys(), ...works.keys()])].map((id): Card => {
    const [row, work] = [rows.get(id), works.get(id)];
    const state = strangers.has(id) && !work ? UNACCEPTED : stateOf(row, work, places.has(id));
    const column = ENDED.includes(state) ? 'Done' : (COLUMN_OF[state] ?? 'Waiting');
    const holder = state === work?.state ? work.agent : row?.claim?.by;

    return { id, title: row?.title ?? work?.title ?? id, column, state, holder, row, work };
  });

  const priorityOf = ({ row }: Card) => rankOf(row?.priority);
  const isHeldUp = ({ state }: Card) => Number(HELD_UP.includes(state));
  const byUrgency = (a: Card, b: Card) =>
    isHeldUp(b) - isHeldUp(a) ||
    (places.get(a.id) ?? -1) - (places.get(b.id) ?? -1) ||
    priorityOf(a) - priorityOf(b);

  const done = cards.filter(({ column }) => column === 'Done').reverse();
  const open = cards.filter(({ column }) => column !== 'Done');
  return [...open.sort(byUrgency), ...done.sort((a, b) => (b.work?.since ?? 0) - (a.work?.since ?? 0))];
}

function stateOf(row: Card['row'], work: Card['work'], isReady: boolean): string {
  // Work has let go of a dropped item, and a person may have taken it up since.
  const isTakenUp = work?.state === 'dropped' && row && COLUMN_OF[row.status] && !isReady;
  if (work && !isTakenUp) return work.state;

  if (isReady) return 'ready';
  // What an agent of another clone is held up by.
  if (row?.halt) return row.halt.state;

  return !row || mayStart(row.status) ? 'waiting' : row.status;
}

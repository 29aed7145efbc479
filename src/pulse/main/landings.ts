import { entryIn } from '../../base/collections.js';
import { leadingId } from '../artifacts/ids.js';
import type { EventOf, PulseEvent } from '../journal/events.js';
import type { Commit } from './commits.js';
import { type History, isRevert, openReviews } from './history.js';
import { copiesOf } from './patches.js';

/** What main says of an item. */
export interface Landing {
  /** The newest commit that finished it. */
  sha: string;
  at: string;
  /** The commit that has undone it since. */
  revert?: Commit;
}

interface Items {
  resolve(mention: string): string;
  titleOf(id: string): string;
}

/** What a forge adds to the title of a pull request when it squashes it. */
const NUMBER = /\s*\([#!](\d+)\)$/;

/**
 * Goes through main from its oldest commit. A commit finishes an item by its trailer, as the squash or the copy of
 * a change under review, or on the journal's word. A revert of any of these undoes the item, and a revert of that
 * finishes it again.
 */
export function landingsIn(
  history: History,
  events: readonly PulseEvent[],
  items: Items,
): Map<string, Landing> {
  const finishers = finishersIn(history, events, items);
  const reverts = new Map(history.marked.filter(isRevert).map((commit) => [commit.sha, commit]));

  const newestFirst = history.parents.size
    ? [...history.parents.keys()]
    : history.marked.map(({ sha }) => sha);
  const onMain = new Set(newestFirst);
  const order = [...[...finishers.keys()].filter((sha) => !onMain.has(sha)), ...newestFirst.toReversed()];

  const landings = new Map<string, Landing>();
  /** For each commit so far that bears on items: whether it put each in, or took it out. */
  const effects = new Map<string, Map<string, boolean>>();

  for (const sha of order) {
    const finisher = finishers.get(sha);
    const revert = effects.size > 0 ? reverts.get(sha) : undefined;
    if (!finisher && !revert) continue;

    const effect = new Map<string, boolean>();
    const undone = revert ? undoneBy(revert, history, landings, items) : () => false;
    for (const [earlier, did] of revert ? effects : []) {
      if (undone(earlier)) for (const [id, wasIn] of did) effect.set(id, !wasIn);
    }
    // A revert that bears an item's trailer, and leaves some of it in, is a step in the work on that item.
    const isPartlyIn = (id: string) => [...effects].some(([earlier, did]) => did.get(id) && !undone(earlier));
    for (const id of finisher?.ids ?? []) effect.set(id, effect.get(id) !== false || isPartlyIn(id));

    for (const [id, isIn] of effect) {
      const last = landings.get(id);
      if (isIn) landings.set(id, { sha, at: revert?.at ?? finisher?.at ?? '' });
      else if (last) landings.set(id, { ...last, revert });
    }
    effects.set(sha, effect);
  }
  return landings;
}

function finishersIn({ marked, recent, patches }: History, events: readonly PulseEvent[], items: Items) {
  const finishers = new Map<string, { at: string; ids: Set<string> }>();
  const add = (id: string, sha: string, at: string) =>
    entryIn(finishers, sha, () => ({ at, ids: new Set<string>() })).ids.add(id);

  const told = new Set<string>();
  const sets = events.flatMap((event) => (event.kind === 'set' && event.landed ? [event] : []));
  for (const { id, landed } of sets) told.add(`${id} ${landed}`);

  const newlyTrailed = new Set<string>();
  const seen = new Set<string>();
  for (const { sha, at, finishes } of marked) {
    for (const id of finishes.map(items.resolve)) {
      add(id, sha, at);
      if (!seen.has(id) && !told.has(`${id} ${sha}`)) newlyTrailed.add(id);
      seen.add(id);
    }
  }

  for (const review of recent.length ? openReviews(events) : []) {
    if (newlyTrailed.has(review.id)) continue;

    const copies = copiesOf(review.review?.change ?? [], patches);
    const title = items.titleOf(review.id);
    for (const commit of recent) {
      if (copies.includes(commit.sha) || isSquashOf(review, title, commit))
        add(review.id, commit.sha, commit.at);
    }
  }

  for (const { id, landed = '', at } of sets) add(id, landed, at);
  return finishers;
}

/** By its subject, for a squash whose content was edited. To mention an item is not to finish it. */
function isSquashOf({ id, review }: EventOf<'set'>, title: string, { subject }: Commit): boolean {
  const number = NUMBER.exec(subject)?.[1] ?? /^Merge pull request #(\d+) /.exec(subject)?.[1];
  const own = /\/(\d+)$/.exec(review?.pullRequest ?? '')?.[1];
  if (number && own) return number === own;

  return number ? subject.startsWith(`${id}: `) : subject === `${id}: ${title}`;
}

/** Tells the commits that a revert takes back. */
function undoneBy(
  { message, subject }: Commit,
  { parents, marked }: History,
  landings: ReadonlyMap<string, Landing>,
  items: Items,
): (sha: string) => boolean {
  const inFull = (sha: string) =>
    sha.length >= 40 ? sha : ([...parents.keys()].find((each) => each.startsWith(sha)) ?? sha);

  const named = [
    ...message.matchAll(/This reverts commit (\w{7,})(?:.{0,200}reversing\s+changes made to (\w{7,}))?/g),
  ];
  const undone = new Set(
    named.flatMap(([, sha = '', kept]) => broughtBy(inFull(sha), kept && inFull(kept), parents)),
  );
  if (undone.size > 0) return (sha) => undone.has(sha);

  // A squashed revert names no commit, and the revert of a squashed branch names one that main never had.
  const quoted = /^Revert "(.*)"$/.exec(subject.replace(NUMBER, ''))?.[1]?.replace(NUMBER, '') ?? '';
  const same = marked.filter((commit) => commit.subject.replace(NUMBER, '') === quoted).map(({ sha }) => sha);

  const id = leadingId(quoted, { anyPrefix: true });
  const last = id && landings.get(items.resolve(id))?.sha;
  return (sha) => same.includes(sha) || sha === last;
}

/** A commit of main. For a merge, also all that it brought in beside the parent that is kept. */
function broughtBy(sha: string, kept: string | undefined, parents: History['parents']): string[] {
  const own = parents.get(sha);
  if (!own || own.length < 2) return own ? [sha] : [];

  const before = ancestorsOf(kept ?? own[0] ?? '', parents, new Set());
  return [...ancestorsOf(sha, parents, before)];
}

function ancestorsOf(sha: string, parents: History['parents'], except: ReadonlySet<string>): Set<string> {
  const found = new Set([sha]);

  // A set's iterator also visits what is added on the way.
  for (const each of found) {
    for (const parent of parents.get(each) ?? []) if (!except.has(parent)) found.add(parent);
  }
  return found;
}

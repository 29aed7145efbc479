import { looseForm, nextId, typeOf, withIdsReplaced } from '../artifacts/ids.js';
import type { EventOf, PulseEvent } from './events.js';

export type Mint = EventOf<'idea' | 'add' | 'reserve'>;

export function isMint(event: PulseEvent): event is Mint {
  return event.kind === 'idea' || event.kind === 'add' || event.kind === 'reserve';
}

/**
 * Puts what was recorded offline after what the remote has confirmed. A record that both have imported, or an idea
 * that both have accepted, is one item, under the remote's id. Any other id that someone else took meanwhile gives
 * way to the next free one.
 */
export function settle(confirmed: readonly PulseEvent[], local: readonly PulseEvent[]): PulseEvent[] {
  const published = new Set(confirmed.map(({ nonce }) => nonce));
  // All are known before any is applied, since an imported item may depend on one that follows it.
  const { moves, repeated } = movesFor(confirmed, local);
  const isRepeat = (event: PulseEvent) =>
    (isMint(event) || event.kind === 'import' || event.kind === 'rewrite') && repeated.has(event.id);

  return local
    .filter((event) => !published.has(event.nonce) && !isRepeat(event))
    .map((event) => ({
      ...moved(event, moves),
      ...(isMint(event) && moves.has(event.id) && { was: event.was ?? event.id }),
      unconfirmed: true,
    }));
}

/** The ids that were given out here and must change. Those in `repeated` stand for something that the remote has. */
function movesFor(confirmed: readonly PulseEvent[], local: readonly PulseEvent[]) {
  const theirs = confirmed.filter(isMint);
  const byNonce = new Map(theirs.map(({ nonce, id }) => [nonce, id]));
  const byOrigin = idsByOrigin(confirmed);
  const forms = new Set(theirs.map(({ id }) => looseForm(id)));
  const taken = [...theirs, ...local.filter(isMint)].map(({ id }) => id);
  const keys = new Map(local.flatMap((event) => (event.kind === 'import' ? [[event.id, event.key]] : [])));

  const moves = new Map<string, string>();
  const repeated = new Set<string>();

  for (const mint of local.filter(isMint)) {
    const { id, nonce } = mint;
    const idea = mint.kind === 'add' && mint.idea && (moves.get(mint.idea) ?? mint.idea);
    const original = byOrigin.get(originOf(id, idea)) ?? byOrigin.get(originOf(id, keys.get(id)));
    if (original && !byNonce.has(nonce)) repeated.add(id);

    const settled = byNonce.get(nonce) ?? original ?? (forms.has(looseForm(id)) ? nextId(id, taken) : id);
    if (settled === id) continue;

    taken.push(settled);
    moves.set(id, settled);
  }
  return { moves, repeated };
}

function idsByOrigin(events: readonly PulseEvent[]): Map<string, string> {
  return new Map(
    events.flatMap((event) => {
      const from = event.kind === 'import' ? event.key : event.kind === 'add' && event.idea;
      return from && 'id' in event ? [[originOf(event.id, from), event.id]] : [];
    }),
  );
}

/** `from` is a record's key or an idea's id. One record may become an idea first, and then an item. */
function originOf(id: string, from: string | false | undefined): string {
  return from ? `${typeOf(id) === 'idea' ? 'idea' : 'item'} ${from}` : '';
}

function moved(event: PulseEvent, moves: ReadonlyMap<string, string>): PulseEvent {
  const entries = Object.entries(event).map(([key, value]) => {
    if (['id', 'item', 'idea'].includes(key)) return [key, moves.get(String(value)) ?? value];
    if (key !== 'facts') return [key, value];

    const facts = Object.entries(value).map(([fact, text]) => [fact, withIdsReplaced(String(text), moves)]);
    return [key, Object.fromEntries(facts)];
  });
  return Object.fromEntries(entries);
}

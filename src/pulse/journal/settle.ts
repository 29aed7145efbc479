import { looseForm, nextId, withIdReplaced } from '../artifacts/ids.js';
import type { EventOf, PulseEvent } from './events.js';

export type Mint = EventOf<'idea' | 'add' | 'reserve'>;

export function isMint(event: PulseEvent): event is Mint {
  return event.kind === 'idea' || event.kind === 'add' || event.kind === 'reserve';
}

/**
 * Puts what was recorded offline after what the remote has confirmed. An id that someone else took
 * meanwhile gives way to the next free one, in its own event and in all that follow it.
 */
export function settle(confirmed: readonly PulseEvent[], local: readonly PulseEvent[]): PulseEvent[] {
  const published = new Map(confirmed.map((event) => [event.nonce, event]));
  const theirs = new Set(confirmed.filter(isMint).map(({ id }) => looseForm(id)));
  const taken = [...confirmed, ...local].filter(isMint).map(({ id }) => id);
  const moves = new Map<string, string>();

  return local.flatMap((event): PulseEvent[] => {
    const twin = published.get(event.nonce);
    if (twin) {
      if (isMint(event) && isMint(twin) && twin.id !== event.id) moves.set(event.id, twin.id);
      return [];
    }
    if (!isMint(event) || !theirs.has(looseForm(event.id)))
      return [{ ...moved(event, moves), unconfirmed: true }];

    const free = nextId(event.id, taken);
    taken.push(free);
    moves.set(event.id, free);
    return [{ ...moved(event, moves), was: event.was ?? event.id, unconfirmed: true }];
  });
}

function moved<Event extends PulseEvent>(event: Event, moves: ReadonlyMap<string, string>): Event {
  const inText = (text: string) =>
    [...moves].reduce((result, [from, to]) => withIdReplaced(result, from, to), text);

  const entries = Object.entries(event).map(([key, value]) => {
    if (['id', 'item', 'idea'].includes(key)) return [key, moves.get(String(value)) ?? value];
    if (key !== 'facts') return [key, value];
    return [
      key,
      Object.fromEntries(Object.entries(value).map(([fact, text]) => [fact, inText(String(text))])),
    ];
  });
  return Object.fromEntries(entries);
}

import type { PulseEvent } from '../journal/events.js';

export interface Claim {
  id: string;
  by: string;
  /** Paths or globs that the work will touch. */
  files: string[];
  /** A claim that is written by hand into the backlog has no times, and lasts until it is removed. */
  since?: string;
  expiresAt?: string;
  /** False while only this clone knows of it. */
  confirmed: boolean;
}

export interface Lease extends Claim {
  expiresAt: string;
  place: string;
  leaseMs: number;
}

export interface Leases {
  /** The last claim of each item that was not released. It may have expired. */
  byItem: Map<string, Lease>;
  /** Claims made offline that met another when they were published. */
  lost: { id: string; by: string; to: string }[];
  /** Where each item was last claimed, also after its release. */
  lastPlace: Map<string, string>;
}

export function isSamePerson(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/**
 * Judges each event by its own time, so every clone comes to the same holders. `ignored` holds the nonces of the
 * claims and releases that changed none.
 */
export function leasesOf(events: readonly PulseEvent[], before?: Leases): Leases & { ignored: Set<string> } {
  const byItem = new Map(before?.byItem);
  const lastPlace = new Map(before?.lastPlace);
  const ignored = new Set<string>();
  let lost = [...(before?.lost ?? [])];

  for (const event of events) {
    const id = event.kind === 'handoff' ? event.item : 'id' in event ? event.id : undefined;
    if (!id) continue;

    const held = byItem.get(id);
    // Two clones may go by one name.
    const isByHolder =
      held &&
      ('place' in event && event.place ? event.place === held.place : isSamePerson(held.by, event.by));
    const after = (ms: number) => new Date(Date.parse(event.at) + ms).toISOString();

    if (event.kind === 'claim') {
      const { by, files, place, leaseMs, at, unconfirmed } = event;
      if (held && held.expiresAt > at) {
        lost.push({ id, by, to: held.by });
        ignored.add(event.nonce);
      } else {
        lastPlace.set(id, place);
        byItem.set(id, {
          id,
          by,
          files,
          place,
          leaseMs,
          since: at,
          expiresAt: after(leaseMs),
          confirmed: !unconfirmed,
        });
      }
    } else if (event.kind === 'release') {
      const ends = event.force || isByHolder;
      if (ends) byItem.delete(id);
      else ignored.add(event.nonce);
      lost = lost.filter((each) => each.id !== id || !(ends || isSamePerson(each.by, event.by)));
    } else if (held && isByHolder) {
      // Any work on an item renews its holder's claim.
      byItem.set(id, { ...held, expiresAt: after(held.leaseMs) });
    }
  }
  return { byItem, lost, lastPlace, ignored };
}

/**
 * A remote that is reached over SSH tells no time, so the dates of two machines cannot be compared. Lengths of time
 * can: a claim has surely run out once this clone has seen it go unrenewed for as long as it was made for.
 */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { jsonIn } from '../../base/json.js';
import { DAY_MS } from '../../base/time.js';
import type { Lease, Leases } from './leases.js';

/** Without this bound, no claim would ever run out for a job that starts from a new clone each time. */
const WORST_CLOCK_MS = 3 * DAY_MS;

/** When this clone first saw each claim, by its item and the end of its last renewal. */
const sightingsSchema = z.record(z.string(), z.number()).catch({});
type Sightings = z.output<typeof sightingsSchema>;

/** Until when each claim that was made elsewhere must be taken to hold, by item. It notes the new ones in `file`. */
export function safeExpiries(
  file: string,
  { byItem }: Leases,
  { place, now }: { place: string; now: number },
): Map<string, string> {
  const earlier = read(file);
  const sightings: Sightings = {};
  const expiries = new Map<string, string>();

  for (const lease of byItem.values()) {
    if (checkoutOf(lease.place) === checkoutOf(place)) continue;

    const key = `${lease.id} ${lease.expiresAt}`;
    sightings[key] = earlier[key] ?? now;
    expiries.set(lease.id, safeExpiry(lease, sightings[key]));
  }

  if (JSON.stringify(sightings) !== JSON.stringify(earlier)) write(file, sightings);
  return expiries;
}

function safeExpiry({ expiresAt, leaseMs }: Lease, firstSeen: number): string {
  const stated = Date.parse(expiresAt);
  return new Date(Math.max(stated, Math.min(firstSeen + leaseMs, stated + WORST_CLOCK_MS))).toISOString();
}

/** `work` claims from a place of its own within the checkout, by the same clock. */
function checkoutOf(place: string): string {
  return place.replace(/\/.*/, '');
}

/** A file that is missing, half written or cannot be written only makes a claim last longer. */
function read(file: string): Sightings {
  try {
    return sightingsSchema.parse(jsonIn(readFileSync(file, 'utf8')));
  } catch {
    return {};
  }
}

function write(file: string, sightings: Sightings): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify(sightings));
  } catch {}
}

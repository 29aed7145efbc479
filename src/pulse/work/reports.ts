import { entryIn } from '../../base/collections.js';
import { isFinal, statusOf } from '../artifacts/statuses.js';
import type { PulseEvent, Review } from '../journal/events.js';

/** Why the work on an item has stopped for now. */
export interface Halt {
  state: 'asking' | 'stuck' | 'paused';
  text: string;
  by: string;
  since: string;
}

/** What those who worked on an item have told the team. */
export interface Report {
  halt?: Halt;
  /** Its change was given up, and nobody has claimed it since. */
  wasDropped?: boolean;
  /** The change that was last put in review, unless it was given up. */
  review?: Review;
  reviewedAt?: string;
}

/** `ignored` holds the nonces of the claims and releases that had no effect. */
export function reportsOf(
  events: readonly PulseEvent[],
  ignored: ReadonlySet<string>,
  before: ReadonlyMap<string, Report> = new Map(),
): Map<string, Report> {
  const reports = new Map([...before].map(([id, report]) => [id, { ...report }]));
  const reportOn = (id: string) => entryIn(reports, id, (): Report => ({}));

  for (const event of events) {
    if (event.kind === 'standing') {
      const { id, state, text, by, at } = event;
      if (state === 'dropped') reports.set(id, { wasDropped: true });
      else reportOn(id).halt = state === 'resumed' ? undefined : { state, text, by, since: at };
    } else if (event.kind === 'claim' && !ignored.has(event.nonce)) {
      Object.assign(reportOn(event.id), { halt: undefined, wasDropped: false });
    } else if (event.kind === 'release' && !ignored.has(event.nonce)) {
      reportOn(event.id).halt = undefined;
    } else if (event.kind === 'set' && event.facts.status) {
      const status = statusOf(event.facts.status);
      if (status === 'in review') reports.set(event.id, { review: event.review, reviewedAt: event.at });
      else if (isFinal(status)) reportOn(event.id).halt = undefined;
    }
  }
  return reports;
}

export function describeHalt({ state, text, by }: Halt): string {
  return `${by} ${state === 'asking' ? 'asks' : `is ${state}`}: ${text}`;
}

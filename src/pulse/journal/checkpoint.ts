import { isFinal, statusOf } from '../artifacts/statuses.js';
import { type Leases, leasesOf } from '../work/leases.js';
import { type Report, reportsOf } from '../work/reports.js';
import type { PulseEvent } from './events.js';

/** The journal's events, all of them or as few as tell the items' facts, statuses and holders. */
export interface Log {
  events: readonly PulseEvent[];
  /** Stands for the older events, of which `events` starts with those that still count. */
  checkpoint?: Checkpoint;
}

export interface Checkpoint {
  leases: Leases;
  reports: ReadonlyMap<string, Report>;
  /** The nonce of every event that it stands for, each between line breaks. */
  nonces: string;
  /** For each event that is kept, where `nonces` has it. */
  offsets: number[];
}

/** What follows from an event of these kinds is in the leases and reports, or bears on no item. */
const FOLDED: readonly PulseEvent['kind'][] = [
  'claim',
  'renew',
  'release',
  'standing',
  'handoff',
  'sign',
  'status',
  'idea',
];

export function stateOf({ events, checkpoint }: Log): Pick<Checkpoint, 'leases' | 'reports'> {
  const newer = events.slice(checkpoint?.offsets.length ?? 0);
  const { ignored, ...leases } = leasesOf(newer, checkpoint?.leases);

  return { leases, reports: reportsOf(newer, ignored, checkpoint?.reports) };
}

/** The events after the one with this nonce. Undefined if the journal has none such. */
export function eventsAfter({ events, checkpoint }: Log, nonce: string): readonly PulseEvent[] | undefined {
  const index = events.findIndex((event) => event.nonce === nonce);
  if (index >= 0) return events.slice(index + 1);

  const offset = checkpoint?.nonces.indexOf(`\n${nonce}\n`) ?? -1;
  return offset < 0 ? undefined : events.slice(checkpoint?.offsets.filter((each) => each < offset).length);
}

/** The same log, with a checkpoint at its end. */
export function shortened(log: Log): Log {
  const { events, checkpoint } = log;
  const offsets = [...(checkpoint?.offsets ?? [])];
  let nonces = checkpoint?.nonces ?? '\n';

  for (const { nonce } of events.slice(offsets.length)) {
    offsets.push(nonces.length - 1);
    nonces += `${nonce}\n`;
  }

  const lastOfItsKind = new Set(
    new Map(events.flatMap((event) => topicsOf(event).map((topic) => [topic, event]))).values(),
  );
  const isKept = (event: PulseEvent | undefined) =>
    event?.kind === 'set' ? lastOfItsKind.has(event) : event !== undefined && !isFolded(event);

  return {
    events: events.filter(isKept),
    checkpoint: { ...stateOf(log), nonces, offsets: offsets.filter((_, index) => isKept(events[index])) },
  };
}

function isFolded(event: PulseEvent): boolean {
  return FOLDED.includes(event.kind) || (event.kind === 'decide' && event.verdict !== 'accepted');
}

/** What a change of facts speaks of. It counts until later ones have spoken of all the same. */
function topicsOf(event: PulseEvent): string[] {
  if (event.kind !== 'set') return [];

  const { id, facts, wasOpen, landed, reverted } = event;
  const status = statusOf(facts.status ?? '');
  const topics = [
    ...Object.keys(facts),
    facts.status !== undefined && !wasOpen && 'reopening',
    status === 'in review' && 'review',
    isFinal(status) && 'end',
    landed,
    reverted,
  ];
  return topics.flatMap((topic) => (topic ? [`${id} ${topic}`] : []));
}

import { minuteOf } from '../../base/time.js';
import type { EventOf } from '../journal/events.js';
import { literal } from '../markdown/inline.js';
import { PHASES } from '../settings.js';

export function handoffEntry({
  at,
  by,
  phase,
  item,
  note,
  skipped,
  skipReason,
  signedBy,
}: EventOf<'handoff'>): string {
  const next = PHASES[PHASES.indexOf(phase) + 1];

  return entry(`${minuteOf(at)} ${phase}${next ? ` → ${next}` : ''}${item ? ` (${item})` : ''}`, {
    By: by,
    Gate: skipReason ? `skipped: ${skipReason}` : 'passed',
    'Signed by': signedBy,
    'Skipped phases': skipped.join(', '),
    Note: note,
  });
}

export function bugEntry({ id, facts, at, by, note }: EventOf<'add'>): string {
  return entry(`${id}: ${literal(facts.title ?? '')}`, { Reported: minuteOf(at), By: by, Note: note });
}

export function statusEntry({ at, by, done, next, blocked }: EventOf<'status'>): string {
  return entry(`${literal(by)}, ${minuteOf(at)}`, { Done: done, Next: next, Blocked: blocked });
}

function entry(heading: string, facts: Record<string, string | undefined>): string {
  const lines = Object.entries(facts).flatMap(([name, value]) =>
    value ? [`- ${name}: ${literal(value)}`] : [],
  );
  return [`## ${heading}`, '', ...lines].join('\n');
}

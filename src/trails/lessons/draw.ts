import { addTo, compareText, entryIn } from '../../base/collections.js';
import { DAY_MS } from '../../base/time.js';
import type { Cause, Observation } from './observations.js';

/**
 * A lesson is read with every request of a session, and a failure costs about one request. It pays where about
 * one session in twenty would fail, so two failures must fall within this many.
 */
export const RECENT_SESSIONS = 40;
/** An agent that heeds a lesson never sees the command work again, so a lesson must also lapse. */
const RECENT_MS = 60 * DAY_MS;
const MIN_SESSIONS = 2;
/** Of the sessions that found a fix, this share must agree on it. */
const AGREEMENT = 2 / 3;

/** A command or path that keeps failing in this project. */
export interface Lesson {
  /** A path, or a program with its subcommand and the option at fault. */
  subject: string;
  cause: Cause;
  /** What worked in its place, where the sessions agree. */
  fix: string | undefined;
  /** The recent sessions in which it failed, all since it last worked. */
  sessions: number;
  lastFailedAt: number;
}

export interface Observed {
  session: string;
  at: number;
  observations: readonly Observation[];
}

interface Streak {
  cause: Cause;
  lastFailedAt: number;
  /** Each session that failed, with the fix that it found. */
  fixes: Map<string, string | undefined>;
}

/** The lessons that hold at `now`, the most often met first. */
export function drawLessons(log: readonly Observed[], now: number): Lesson[] {
  const recent = ofLatestSessions(
    log.filter(({ at }) => Math.abs(now - at) <= RECENT_MS),
    RECENT_SESSIONS,
  );
  const streaks = streaksIn(recent);

  return [...streaks]
    .filter(([, { fixes }]) => fixes.size >= MIN_SESSIONS)
    .map(([subject, { cause, fixes, lastFailedAt }]) => {
      const agreed = agreedAmong([...fixes.values()]);
      const fix = agreed && !streaks.has(agreed) ? agreed : undefined;
      return { subject, cause, fix, sessions: fixes.size, lastFailedAt };
    })
    .sort(
      (a, b) =>
        b.sessions - a.sessions || b.lastFailedAt - a.lastFailedAt || compareText(a.subject, b.subject),
    );
}

/** What the latest `count` sessions observed, oldest first. An import may have added older ones last. */
export function ofLatestSessions(log: readonly Observed[], count: number): Observed[] {
  const ordered = log.toSorted((a, b) => a.at - b.at);
  const newestFirst = new Set(ordered.map(({ session }) => session).reverse());
  const latest = new Set([...newestFirst].slice(0, count));

  return ordered.filter(({ session }) => latest.has(session));
}

/** By subject: its failures of one cause since it last worked. */
function streaksIn(log: readonly Observed[]): Map<string, Streak> {
  const streaks = new Map<string, Streak>();

  for (const { session, at, observations } of log) {
    for (const observation of observations) {
      const { subject } = observation;

      if (observation.kind === 'worked') streaks.delete(subject);
      if (observation.kind === 'fixed' && streaks.get(subject)?.fixes.has(session)) {
        streaks.get(subject)?.fixes.set(session, observation.fix);
      }
      if (observation.kind === 'failed') {
        const { cause } = observation;
        if (streaks.get(subject)?.cause !== cause) streaks.delete(subject);

        const streak = entryIn(streaks, subject, () => ({ cause, lastFailedAt: at, fixes: new Map() }));
        streak.lastFailedAt = at;
        streak.fixes.set(session, streak.fixes.get(session));
      }
    }
  }
  return streaks;
}

function agreedAmong(fixes: readonly (string | undefined)[]): string | undefined {
  const found = fixes.filter((fix) => fix !== undefined);
  const counts = new Map<string, number>();
  for (const fix of found) addTo(counts, fix, 1);

  return [...counts].find(([, count]) => count >= Math.max(MIN_SESSIONS, AGREEMENT * found.length))?.[0];
}

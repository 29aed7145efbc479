import type { z } from 'zod';
import { streams } from '../facts.js';
import type { Scoped } from '../inputs.js';
import type { Scope } from '../scope.js';
import type { Entry, Selection } from '../store.js';
import { drawLessons, type Lesson, type Observed, ofLatestSessions, RECENT_SESSIONS } from './draw.js';
import type { dismissalSchema, learningSchema, Observation, SessionReport } from './observations.js';

/** Learns which shell commands and paths keep failing in a project, and what works in their place. */
export interface Lessons {
  /** Keeps failures and their fixes. What worked is kept only where it has also failed. A pause stops it. */
  learn(what: Scoped & { reports: SessionReport[] }): Promise<void>;
  /** The lessons that hold now, the most often met first. None is to be shown while `isSilent`. */
  list(where?: Scoped): Promise<LessonList>;
  /** It is never given again. False if there is no such lesson. */
  dismiss(what: Scoped & { subject: string }): Promise<boolean>;
  /** Undoes `dismiss`. False if it was not dismissed. */
  restore(what: Scoped & { subject: string }): Promise<boolean>;
}

export interface LessonList {
  lessons: Lesson[];
  /** The subjects that a person has dismissed. */
  dismissed: string[];
  /** Trails are paused, or `hints.lessons` is off. */
  isSilent: boolean;
}

/** Past twice this many sessions, the log is cut back to it. */
const KEPT_SESSIONS = 2 * RECENT_SESSIONS;

type Logged = Observed & { task: string | undefined };
type Dismissal = z.output<typeof dismissalSchema>;

export async function learn(scope: Scope, { reports }: z.output<typeof learningSchema>): Promise<void> {
  if (await scope.isPaused()) return;

  const { store, now } = scope.around;
  const stream = streams.lessons(scope.name);
  const log = await logOf(scope);
  const sessions = new Set(log.map(({ session }) => session));
  const troubled = new Set(
    [...log, ...reports].flatMap(({ observations }) => observations.filter(isFailure).map(subjectOf)),
  );

  const append: Entry[] = [];
  for (const { session, taskId: task, user, key, at = now(), ...report } of reports) {
    const observations = report.observations.filter(({ subject }) => troubled.has(subject));

    // A session with nothing to tell still counts, as one in which nothing failed.
    if (observations.length === 0 && sessions.has(session)) continue;

    sessions.add(session);
    append.push({ stream, key, task, user, at, fact: { type: 'observed', session, observations } });
  }
  if (append.length === 0) return;

  await store.write({ append });
  if (sessions.size > 2 * KEPT_SESSIONS) await cutBack(scope);
}

export async function list(scope: Scope): Promise<LessonList> {
  const { store, settings, now } = scope.around;
  const dismissals = await store.read({ stream: streams.dismissals(scope.name) });
  const dismissed = dismissals.flatMap(({ fact }) => (fact.type === 'dismissed' ? [fact.subject] : []));

  return {
    lessons: drawLessons(await logOf(scope), now()).filter(({ subject }) => !dismissed.includes(subject)),
    dismissed,
    isSilent: !settings.hints.lessons || (await scope.isPaused()),
  };
}

/** A dismissal is found by its subject, which stands where other entries have their task. */
export async function dismiss(scope: Scope, { subject }: Dismissal): Promise<boolean> {
  const { lessons, dismissed } = await list(scope);
  if (!lessons.some((lesson) => lesson.subject === subject)) return dismissed.includes(subject);

  const { store, now } = scope.around;
  const stream = streams.dismissals(scope.name);
  const fact = { type: 'dismissed', subject } as const;
  await store.write({ append: [{ stream, key: subject, task: subject, at: now(), fact }] });
  return true;
}

export async function restore({ name, around }: Scope, { subject }: Dismissal): Promise<boolean> {
  const written = await around.store.write({ erase: [{ stream: streams.dismissals(name), task: subject }] });
  return written.kind === 'written' && written.erased > 0;
}

/** What to erase so that no lesson names `id`: the observations of each task that named it. */
export async function mentionsOf(scope: Scope, id: string): Promise<Selection[]> {
  const isNamed = (name: string) => `${name} `.startsWith(`${id} `);
  const mentions = (observation: Observation) =>
    isNamed(observation.subject) || (observation.kind === 'fixed' && isNamed(observation.fix));

  return (await logOf(scope))
    .filter(({ observations }) => observations.some(mentions))
    .map(({ task }) => ({ stream: streams.lessons(scope.name), task }));
}

async function logOf({ name, around }: Scope): Promise<Logged[]> {
  const entries = await around.store.read({ stream: streams.lessons(name) });
  return entries.flatMap(({ fact, at, task }) => (fact.type === 'observed' ? [{ ...fact, at, task }] : []));
}

/** By the count of sessions and not by the clock, which may be wrong. */
async function cutBack(scope: Scope): Promise<void> {
  const [oldest] = ofLatestSessions(await logOf(scope), KEPT_SESSIONS);
  if (!oldest) return;

  await scope.around.store.write({ erase: [{ stream: streams.lessons(scope.name), before: oldest.at }] });
}

const isFailure = ({ kind }: Observation) => kind === 'failed';
const subjectOf = ({ subject }: Observation) => subject;

import { DAY_MS, HOUR_MS } from '../../base/time.js';
import { streams } from '../facts.js';
import type { Scope } from '../scope.js';
import { rewrite, streamsOfTasks } from './forgetting.js';
import { textsKeptSince } from './history.js';

/** A time is believed once the clock has shown it or a later one on this many days of use, without going back. */
const WITNESSES = 3;

/**
 * Applies the retention settings, at most once an hour. What the clock calls expired is hidden at once, and erased
 * only when the clock is believed, so that a wrong one erases nothing.
 */
export async function expire(scope: Scope): Promise<void> {
  const { store, settings, now } = scope.around;
  if (Math.abs(now() - scope.sweptAt.expired) < HOUR_MS) return;
  scope.sweptAt.expired = now();

  const texts = { stream: streams.texts(scope.name), before: textsKeptSince(scope, now()) };
  const runs = { stream: streams.runs(scope.name), before: runsKeptSince(scope, now()) };
  const expiredRuns = settings.privacy.runDays ? (await store.read(runs)).filter(({ task }) => task) : [];
  const expiredTexts = await store.read(texts);

  scope.runsSince = expiredRuns.length ? runs.before : -Infinity;

  const believed = await believedTime(scope, expiredRuns.length + expiredTexts.length > 0);
  const textsBefore = textsKeptSince(scope, believed);
  if (expiredTexts.some(({ at }) => at < textsBefore)) {
    await store.write({ erase: [{ ...texts, before: textsBefore }], scrub: true });
  }

  const before = runsKeptSince(scope, believed);
  if (expiredRuns.some(({ at }) => at < before)) {
    const erase = (await streamsOfTasks(scope)).map((stream) => ({ stream, before }));
    await rewrite(scope, { erase });
  }
}

/** The earliest of the latest readings of the clock. One is noted a day, while anything `isDue` to be erased. */
async function believedTime({ name, around }: Scope, isDue: boolean): Promise<number> {
  const stream = streams.clock(name);
  const now = around.now();
  const noted = (await around.store.read({ stream })).map(({ at }) => at);

  const past = noted.filter((at) => at <= now);
  const isNewDay = isDue && past.every((at) => at <= now - DAY_MS);
  const readings = isNewDay ? [...past, now].slice(-WITNESSES) : past;

  if (isNewDay || past.length < noted.length) {
    const append = readings.map((at) => ({ stream, at, fact: { type: 'clock' } }) as const);
    await around.store.write({ erase: [{ stream }], append });
  }
  return readings.at(-WITNESSES) ?? -Infinity;
}

/** Losing the oldest run means folding all the others again, so runs go a whole day at a time. */
function runsKeptSince({ around }: Scope, time: number): number {
  return Math.floor(time / DAY_MS - (around.settings.privacy.runDays ?? Infinity)) * DAY_MS;
}

import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/base/time.js';

const SECOND_MS = 1000;

/** An unknown figure is never shown as zero. */
export const figure = (value: number | undefined) => value?.toFixed(2) ?? '–';

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
}

/** "no_majority" as "no majority". */
export const spaced = (code: string) => code.replaceAll('_', ' ');

export function duration(ms: number): string {
  if (ms < SECOND_MS) return `${Math.round(ms)} ms`;
  if (ms < MINUTE_MS) return `${(ms / SECOND_MS).toFixed(1)} s`;
  if (ms < HOUR_MS) return `${Math.round(ms / MINUTE_MS)} min`;
  if (ms < 2 * DAY_MS) return `${Math.round(ms / HOUR_MS)} h`;
  return `${Math.round(ms / DAY_MS)} days`;
}

export function fromNow(at: number, now: number): string {
  const distance = Math.abs(at - now);
  if (distance < MINUTE_MS) return 'just now';
  return at < now ? `${duration(distance)} ago` : `in ${duration(distance)}`;
}

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export const percent = (share: number) => `${Math.round(100 * share)}%`;

/** An unknown figure is never shown as zero. */
export const figure = (value: number | undefined) => value?.toFixed(2) ?? '–';

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
}

/** "no_majority" as "no majority". */
export const spaced = (code: string) => code.replaceAll('_', ' ');

export function duration(ms: number): string {
  if (ms < SECOND) return `${Math.round(ms)} ms`;
  if (ms < MINUTE) return `${(ms / SECOND).toFixed(1)} s`;
  if (ms < HOUR) return `${Math.round(ms / MINUTE)} min`;
  if (ms < 2 * DAY) return `${Math.round(ms / HOUR)} h`;
  return `${Math.round(ms / DAY)} days`;
}

export function fromNow(at: number, now: number): string {
  const distance = Math.abs(at - now);
  if (distance < MINUTE) return 'just now';
  return at < now ? `${duration(distance)} ago` : `in ${duration(distance)}`;
}

export function shortened(text: string, length: number): string {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join('')}…` : text;
}

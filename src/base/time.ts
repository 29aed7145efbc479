export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** Days are UTC days, so that every clone agrees. */
export function dayOf(time: string | number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function minuteOf(time: string | number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

export function daysBefore(now: number, days: number): string {
  return new Date(now - days * DAY_MS).toISOString();
}

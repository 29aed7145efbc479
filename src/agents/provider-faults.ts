import { DAY_MS, HOUR_MS, MINUTE_MS } from '../base/time.js';
import type { ProviderFault } from '../council/agent.js';

type Kind = ProviderFault['kind'];

/** Providers answer an empty account with 400 or 429, and a bad key with 400. Only their words tell those apart. */
const WORDS: [Kind, RegExp][] = [
  [
    'usage_limit',
    /usage[ _]limit|hit your [\w -]{0,20}limit|(daily|insufficient)[ _]quota|quota exceeded|current quota|credit balance|out of credits|billing[ _]error/i,
  ],
  ['rate_limit', /rate[ _-]?limit|too many requests|resource[ _]exhausted/i],
  [
    'unauthorized',
    /not logged in|unauthori[sz]ed|authentication[ _](failed|required|error)|(invalid|incorrect) (x-)?api[ _-]key|api key (not valid|expired)/i,
  ],
  ['unavailable', /overloaded_error|cannot connect to api/i],
];

const UNIT_MS: Record<string, number> = { d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: 1000, ms: 1 };

/**
 * The fault in a provider's refusal, by its HTTP status where that is known and by its message. Nothing where
 * the request itself was at fault. Never give this an agent's own words, which may speak of anything.
 */
export function faultIn(
  message: string,
  status?: number | null,
  now = Date.now(),
): ProviderFault | undefined {
  const byStatus = kindOfStatus(status ?? 0);
  const byWords = WORDS.find(([, words]) => words.test(message))?.[0];
  const kind = byWords === 'usage_limit' ? byWords : (byStatus ?? byWords);
  if (!kind) return undefined;

  const resetsAt = resetIn(message, now);
  return resetsAt && resetsAt > now ? { kind, resetsAt } : { kind };
}

function kindOfStatus(status: number): Kind | undefined {
  // A model that the account may not use is answered with 404.
  if ([401, 403, 404].includes(status)) return 'unauthorized';
  if (status === 402) return 'usage_limit';
  if (status === 429) return 'rate_limit';
  return status === 408 || status >= 500 ? 'unavailable' : undefined;
}

/** For hosts that have no field for it. A time of day is cut to the minute, so the reset is a minute later. */
function resetIn(message: string, now: number): number | undefined {
  const span = /(?:again in|retry in|reset after) ((?:[\d.]+ ?[a-z]+ ?)+)/i.exec(message)?.[1];
  if (span) {
    const parts = [...span.matchAll(/([\d.]+) ?(ms|[dhms])/g)];
    return Math.ceil(
      parts.reduce((at, [, count, unit = '']) => at + Number(count) * (UNIT_MS[unit] ?? 0), now),
    );
  }

  // Codex writes the local time, after the date if that is not today's.
  const local = /again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)/.exec(message);
  if (local) {
    const day = local[1] ? local[1] + local[2] : new Date(now).toDateString();
    return Date.parse(`${day} ${local[3]}`) + MINUTE_MS;
  }

  const [, hour, minute = 0, half, zone] =
    /resets (\d+)(?::(\d\d))?([ap])m \(([\w/+-]+)\)/.exec(message) ?? [];
  if (!zone) return undefined;

  const minuteOfDay = ((Number(hour) % 12) + (half === 'p' ? 12 : 0)) * 60 + Number(minute);
  return nextTimeIn(zone, minuteOfDay, now);
}

function nextTimeIn(timeZone: string, minuteOfDay: number, now: number): number | undefined {
  try {
    const [hour = 0, minute = 0] = new Date(now)
      .toLocaleTimeString('en-GB', { timeZone })
      .split(':')
      .map(Number);
    const minutes = (minuteOfDay - hour * 60 - minute + 1440) % 1440;
    return (Math.floor(now / MINUTE_MS) + minutes + 1) * MINUTE_MS;
  } catch {
    return undefined;
  }
}

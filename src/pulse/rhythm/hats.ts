import { DAY_MS, dayOf } from '../../base/time.js';
import type { PulseSettings } from '../settings.js';

export interface Hat {
  hat: string;
  wearer: string;
  /** The Monday on which it passes to `next`. */
  until: string;
  next: string;
}

const WEEK_MS = 7 * DAY_MS;
const A_MONDAY = Date.UTC(2024, 0, 1);

/** The calendar decides, so every clone agrees and nothing is stored. Empty until the settings name a team. */
export function hatsAt(now: number, { team, hats, hatWeeks }: PulseSettings): Hat[] {
  const turnMs = hatWeeks * WEEK_MS;
  const turn = Math.floor((now - A_MONDAY) / turnMs);
  const until = dayOf(A_MONDAY + (turn + 1) * turnMs);
  const member = (position: number) => team.at(position % team.length) ?? '';

  if (team.length === 0) return [];
  return hats.map((hat, index) => ({
    hat,
    wearer: member(turn + index),
    until,
    next: member(turn + index + 1),
  }));
}

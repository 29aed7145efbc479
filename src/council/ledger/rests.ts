import { HOUR_MS, MINUTE_MS } from '../../base/time.js';
import { nameKey } from '../names.js';
import type { LedgerEntry } from './entries.js';

const FIRST_REST_MS = MINUTE_MS;
const LONGEST_REST_MS = HOUR_MS;

export interface Rest {
  since: number;
  until: number;
  refusals: number;
}

/** Which agents their providers have refused. A rest lasts until the reset, or doubles with each refusal in a row. */
export class Rests {
  readonly #byAgent: Map<string, Rest>;

  constructor(rests: [string, Rest][] = []) {
    this.#byAgent = new Map(rests);
  }

  all(): [string, Rest][] {
    return [...this.#byAgent];
  }

  add(entry: LedgerEntry): void {
    const agent = nameKey(entry.agent);
    const rest = this.#byAgent.get(agent);

    // A late report on earlier work does not show that the provider is back.
    if (entry.kind === 'outcome' && entry.source === 'verdict' && rest && entry.at > rest.since)
      this.#byAgent.delete(agent);
    if (entry.kind !== 'fault') return;

    // Tasks that run side by side meet one outage, not several.
    const refusals = rest && entry.at < rest.until ? rest.refusals : (rest?.refusals ?? 0) + 1;
    const backOff = Math.min(LONGEST_REST_MS, FIRST_REST_MS * 2 ** (refusals - 1));
    const until = Math.max(entry.fault.resetsAt ?? entry.at + backOff, rest?.until ?? 0);
    this.#byAgent.set(agent, { since: entry.at, until, refusals });
  }

  until(agent: string, now: number): number | undefined {
    const until = this.#byAgent.get(nameKey(agent))?.until;
    return until !== undefined && until > now ? until : undefined;
  }
}

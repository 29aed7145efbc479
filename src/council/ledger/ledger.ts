import { nameKey } from '../names.js';
import { type AttemptEntry, keyOf, type LedgerEntry } from './entries.js';
import { Rests } from './rests.js';
import { type CalibrationBin, Tally } from './tally.js';
import { type TrackRecord, trackRecords } from './track-record.js';

const DISSENTS_BEFORE_REVIEW = 3;

/** A figure is missing until there is an outcome to take it from. */
export interface Reputation {
  agent: string;
  /** Missing in the view over all capabilities. */
  capability?: string;
  score: number;
  attempts: number;
  successes: number;
  vindicatedDissents: number;
  /** Over all its attempts that told a cost. */
  meanCostUsd?: number;
  calibration?: number;
  /** Mean confidence less mean quality. Below zero, the agent is underconfident. */
  overconfidence?: number;
  brier?: number;
  expectedCalibrationError?: number;
  /** Mean quality against mean confidence, by tenth of confidence. */
  calibrationCurve: CalibrationBin[];
  /** Its provider refused it. Until this time it leads only where nobody else can. */
  restsUntil?: number;
}

/** One view's entries in the order they were first made, with their fold. */
class Track {
  readonly #entries = new Map<string, LedgerEntry>();
  #tally: Tally | undefined;

  add(entry: LedgerEntry): void {
    const key = keyOf(entry);

    // A moving average cannot take back a value, so a superseded entry means folding again.
    const superseded = this.#entries.get(key);
    if (superseded) this.#tally = undefined;

    // It keeps the time of the work, or a late report would make an idle agent look active.
    this.#entries.set(key, superseded ? { ...entry, at: superseded.at } : entry);
    this.#tally?.add(entry);
  }

  get tally(): Tally {
    if (this.#tally) return this.#tally;

    const tally = new Tally();
    for (const entry of this.#entries.values()) tally.add(entry);
    this.#tally = tally;
    return tally;
  }

  trend(): { at: number; score: number }[] {
    const tally = new Tally();
    return [...this.#entries.values()].map((entry) => {
      tally.add(entry);
      return { at: entry.at, score: tally.score(entry.at) };
    });
  }
}

interface Account {
  agent: string;
  overall: Track;
  byCapability: Map<string, Track>;
}

const EMPTY = new Track();

/** Reputation, as a fold over the ledger's entries that lives in memory. */
export class Ledger {
  readonly #accounts = new Map<string, Account>();
  readonly #rests = new Rests();

  add(entry: LedgerEntry): void {
    this.#rests.add(entry);
    if (entry.kind === 'fault') return;

    const { agent } = entry;
    const account = this.#accounts.get(nameKey(agent)) ?? {
      agent,
      overall: new Track(),
      byCapability: new Map(),
    };
    const local = account.byCapability.get(nameKey(entry.capability)) ?? new Track();

    this.#accounts.set(nameKey(agent), account);
    account.byCapability.set(nameKey(entry.capability), local);
    account.overall.add(entry);
    local.add(entry);
  }

  /** In the order of `agents`, who are also the team that each is compared with. */
  trackRecords(agents: readonly string[], capability: string, now: number): TrackRecord[] {
    const team = agents.map((agent) => {
      return { agent, overall: this.#track(agent).tally, local: this.#track(agent, capability).tally };
    });
    return trackRecords(team, now).map((record) => ({
      ...record,
      restsUntil: this.#rests.until(record.agent, now),
    }));
  }

  reputation(agent: string, capability: string | undefined, now: number): Reputation {
    const { tally } = this.#track(agent, capability);
    const { attempts, successes, vindicatedDissents, overconfidence, expectedCalibrationError, paid } = tally;
    const bins = [...tally.bins].sort(([a], [b]) => a - b).map(([, bin]) => bin);

    return {
      agent,
      capability,
      score: tally.score(now),
      attempts,
      successes,
      vindicatedDissents,
      meanCostUsd: paid.attempts > 0 ? paid.usd / paid.attempts : undefined,
      calibration: overconfidence === undefined ? undefined : 1 - Math.abs(overconfidence),
      overconfidence,
      brier: tally.squaredError.value,
      expectedCalibrationError,
      calibrationCurve: bins.map(({ count, confidence, quality }) => ({
        count,
        confidence: confidence / count,
        quality: quality / count,
      })),
      restsUntil: this.#rests.until(agent, now),
    };
  }

  /** For every agent with a record: its overall view, then one per capability. */
  reputations(now: number): Reputation[] {
    return [...this.#accounts.values()].flatMap(({ agent, byCapability }) =>
      [undefined, ...byCapability.keys()].map((capability) => this.reputation(agent, capability, now)),
    );
  }

  trend(agent: string, capability?: string): { at: number; score: number }[] {
    return this.#track(agent, capability).trend();
  }

  /** Capabilities where the majority was wrong so often that the operator should look at the rules. */
  rulesToReview(): string[] {
    const dissents = new Map<string, number>();
    for (const { byCapability } of this.#accounts.values()) {
      for (const [capability, { tally }] of byCapability) {
        dissents.set(capability, (dissents.get(capability) ?? 0) + tally.vindicatedDissents);
      }
    }
    return [...dissents]
      .filter(([, count]) => count >= DISSENTS_BEFORE_REVIEW)
      .map(([capability]) => capability);
  }

  #track(agent: string, capability?: string): Track {
    const account = this.#accounts.get(nameKey(agent));
    return (
      (capability === undefined ? account?.overall : account?.byCapability.get(nameKey(capability))) ?? EMPTY
    );
  }
}

/** Our entries and our teammates' in the order of their times. An attempt that we have too is counted as we have it. */
export function ledgerOf(
  own: readonly LedgerEntry[],
  teammates: readonly AttemptEntry[],
  now: number,
): Ledger {
  const ours = new Set(teammates.length > 0 ? own.map(keyOf) : []);
  const theirs = teammates
    .filter((entry) => !ours.has(keyOf(entry)))
    // A clock that runs ahead must not keep a record fresh.
    .map((entry) => ({ ...entry, at: Math.min(entry.at, now) }))
    .sort((a, b) => b.at - a.at);

  const ledger = new Ledger();
  for (const entry of own) {
    while ((theirs.at(-1)?.at ?? Infinity) < entry.at) ledger.add(theirs.pop() as AttemptEntry);
    ledger.add(entry);
  }
  for (const entry of theirs.reverse()) ledger.add(entry);
  return ledger;
}

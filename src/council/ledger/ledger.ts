import { entryIn, sumOf } from '../../base/collections.js';
import { nameKey } from '../names.js';
import { type AttemptEntry, keyOf, type LedgerEntry } from './entries.js';
import { type Rest, Rests } from './rests.js';
import { type CalibrationBin, Tally } from './tally.js';
import { Track } from './track.js';
import { type TrackRecord, trackRecords } from './track-record.js';

const DISSENTS_BEFORE_REVIEW = 3;

/** A figure is missing until there is an outcome to take it from. */
export interface Reputation {
  agent: string;
  /** Missing in the view over all capabilities. */
  capability?: string;
  /** `0.85 × old + 0.15 × quality`, from 0.5. It weighs reviews, and positions on a question. */
  score: number;
  attempts: number;
  successes: number;
  /** Reviews and votes against the majority that proved right. Each counts as 1.5 successes in the score. */
  vindicatedDissents: number;
  /** Over all its attempts that told a cost. */
  meanCostUsd?: number;
  /** One less the distance between mean confidence and mean quality. */
  calibration?: number;
  /** Mean confidence less mean quality. Below zero, the agent is underconfident. */
  overconfidence?: number;
  /** The recent mean of the squared gap between confidence and quality. What exceeds 0.3 is taken off its chance. */
  brier?: number;
  expectedCalibrationError?: number;
  /** Mean quality against mean confidence, by tenth of confidence. */
  calibrationCurve: CalibrationBin[];
  /** Its provider refused it. Until this time it leads only where nobody else can. */
  restsUntil?: number;
}

/** Plain data. An entry is in two tracks, so each names it by its place in `entries`. */
export interface LedgerSnapshot {
  entries: LedgerEntry[];
  tracks: { agent: string; capability?: string; settled: Tally; recent: number[] }[];
  rests: [string, Rest][];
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
  readonly #rests: Rests;

  constructor(rests = new Rests()) {
    this.#rests = rests;
  }

  static from({ entries, tracks, rests }: LedgerSnapshot): Ledger {
    const ledger = new Ledger(new Rests(rests));
    const keyed = entries.map((entry): [string, LedgerEntry] => [keyOf(entry), entry]);

    for (const { agent, capability, settled, recent } of tracks) {
      const account = ledger.#accountOf(agent);
      const track = new Track(
        Tally.from(settled),
        recent.map((place) => keyed[place] as [string, LedgerEntry]),
      );

      if (capability === undefined) account.overall = track;
      else account.byCapability.set(capability, track);
    }
    return ledger;
  }

  snapshot(): LedgerSnapshot {
    const entries: LedgerEntry[] = [];
    const places = new Map<string, number>();
    const save = (agent: string, capability: string | undefined, track: Track) => {
      const recent = [...track.recent].map(([key, entry]) =>
        entryIn(places, key, () => entries.push(entry) - 1),
      );
      return { agent, capability, settled: track.settled, recent };
    };

    const tracks = [...this.#accounts.values()].flatMap(({ agent, overall, byCapability }) => [
      save(agent, undefined, overall),
      ...[...byCapability].map(([capability, track]) => save(agent, capability, track)),
    ]);
    return { entries, tracks, rests: this.#rests.all() };
  }

  /** How many entries it holds whole. */
  get size(): number {
    const tracks = [...this.#accounts.values()].flatMap(({ byCapability }) => [...byCapability.values()]);
    return sumOf(tracks, ({ recent }) => recent.size);
  }

  /** Whether the entry that this one supersedes, if there is one, must be given to `add`. */
  mayHaveSettled(entry: LedgerEntry): boolean {
    const key = keyOf(entry);
    return this.#tracksOf(entry).some((track) => track.mayHaveSettled(key));
  }

  add(entry: LedgerEntry, earlier?: LedgerEntry): void {
    this.#rests.add(entry);
    if (entry.kind === 'fault') return;

    const key = keyOf(entry);
    for (const track of this.#tracksOf(entry)) track.add(key, entry, earlier);
  }

  /** A copy that also holds other installations' outcomes, in the order of their times. */
  joinedWith(outcomes: readonly AttemptEntry[]): Ledger {
    const joined = Ledger.from(this.snapshot());
    const byTrack = new Map<Track, AttemptEntry[]>();

    for (const entry of outcomes.toSorted((a, b) => a.at - b.at)) {
      joined.#rests.add(entry);
      for (const track of joined.#tracksOf(entry)) entryIn(byTrack, track, () => []).push(entry);
    }
    for (const [track, entries] of byTrack) track.mergeIn(entries);
    return joined;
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
      calibrationCurve: Object.values(tally.bins).map(({ count, confidence, quality }) => ({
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

  #accountOf(agent: string): Account {
    return entryIn(this.#accounts, nameKey(agent), () => ({
      agent,
      overall: new Track(),
      byCapability: new Map(),
    }));
  }

  #tracksOf({ agent, capability }: LedgerEntry): Track[] {
    const { overall, byCapability } = this.#accountOf(agent);
    return [overall, entryIn(byCapability, nameKey(capability), () => new Track())];
  }

  #track(agent: string, capability?: string): Track {
    const account = this.#accounts.get(nameKey(agent));
    return (
      (capability === undefined ? account?.overall : account?.byCapability.get(nameKey(capability))) ?? EMPTY
    );
  }
}

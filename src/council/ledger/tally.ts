import { DAY_MS } from '../../base/time.js';
import { copyOf } from '../copy.js';
import { type AttemptEntry, EVEN_ODDS, GOOD_ENOUGH, type LedgerEntry } from './entries.js';

const NEUTRAL = 0.5;
const SMOOTHING = 0.15;
const DISSENT_WEIGHT = 1.5;
const ENDORSEMENT = 0.01;
const IDLE_MS = 30 * DAY_MS;
const DRIFT_HALF_LIFE_MS = 30 * DAY_MS;
/** What an outcome keeps of its weight with each newer one, so that an agent that changes is noticed. */
const RETENTION = 0.99;
const BINS = 10;

/** A mean that favours recent values. */
export class RecentMean {
  weight = 0;
  total = 0;

  add(value: number, weight = 1): void {
    this.weight = this.weight * RETENTION + weight;
    this.total = this.total * RETENTION + value * weight;
  }

  get value(): number | undefined {
    return this.weight > 0 ? this.total / this.weight : undefined;
  }

  /** The mean, had there also been `priorWeight` values of `prior`. */
  shrunkTo(prior: number, priorWeight: number): number {
    return (this.total + prior * priorWeight) / (this.weight + priorWeight);
  }
}

export interface CalibrationBin {
  count: number;
  confidence: number;
  quality: number;
}

/** The fold of one agent's entries, on one capability or on all. */
export class Tally {
  attempts = 0;
  successes = 0;
  vindicatedDissents = 0;
  /** Over the attempts that told a cost. */
  readonly paid = { attempts: 0, usd: 0 };
  lastAt: number | undefined;

  /** Quality less confidence, on first attempts. */
  readonly surprise = new RecentMean();
  readonly retryQuality = new RecentMean();
  /** On first attempts. */
  readonly quality = new RecentMean();
  /** Of its work that was wrong, whether it was accepted all the same. */
  readonly leak = new RecentMean();
  readonly squaredError = new RecentMean();
  readonly costUsd = new RecentMean();
  /** Cost less quote. */
  readonly overrunUsd = new RecentMean();
  readonly tokens = new RecentMean();
  /** Sums over the outcomes that had a stated confidence, by its tenth. */
  readonly bins: Record<number, CalibrationBin> = {};
  /** As of `lastAt`. */
  lastScore = NEUTRAL;

  /** A copy of a tally, or of one that has been through JSON. */
  static from(source: Tally): Tally {
    const tally = new Tally();

    for (const [name, value] of Object.entries(copyOf(source))) {
      const blank: unknown = Reflect.get(tally, name);
      Reflect.set(tally, name, blank instanceof RecentMean ? Object.assign(blank, value) : value);
    }
    return tally;
  }

  add(entry: LedgerEntry): void {
    this.#count(entry, 1);

    if (entry.kind === 'outcome') {
      this.#move(entry.quality, SMOOTHING, entry.at);
      this.#average(entry);
    } else if (entry.kind === 'dissent' && entry.vindicated) {
      this.#move(1, SMOOTHING * DISSENT_WEIGHT, entry.at);
    }
  }

  /**
   * Puts `entry` in the place of one that was added long ago. The counts become exact, and the moving averages have
   * all but forgotten it. Only the leak has not, since good work does not move it.
   */
  correct(earlier: LedgerEntry, entry: LedgerEntry): void {
    this.#count(earlier, -1);
    this.#count(entry, 1);
    if (entry.kind === 'outcome' && earlier.kind === 'outcome' && earlier.quality === 1)
      this.#noteLeak(entry);
  }

  /** What is left of the record at `now`: all of it for 30 idle days, then half every 30 more. */
  freshness(now: number): number {
    const idle = Math.max(0, now - (this.lastAt ?? now) - IDLE_MS);
    return 0.5 ** (idle / DRIFT_HALF_LIFE_MS);
  }

  score(now: number): number {
    return NEUTRAL + (this.lastScore - NEUTRAL) * this.freshness(now);
  }

  /** Mean confidence less mean quality: above zero is overconfidence. */
  get overconfidence(): number | undefined {
    return this.#meanOverBins(({ confidence, quality }) => confidence - quality);
  }

  get expectedCalibrationError(): number | undefined {
    return this.#meanOverBins(({ confidence, quality }) => Math.abs(confidence - quality));
  }

  #meanOverBins(gap: (bin: CalibrationBin) => number): number | undefined {
    let total = 0;
    let count = 0;
    for (const bin of Object.values(this.bins)) {
      total += gap(bin);
      count += bin.count;
    }
    return count > 0 ? total / count : undefined;
  }

  #move(quality: number, share: number, at: number): void {
    this.lastScore = (1 - share) * this.score(at) + share * quality;
    this.lastAt = Math.max(at, this.lastAt ?? at);
  }

  /** With a `sign` of -1, takes the entry out of the counts and sums. */
  #count(entry: LedgerEntry, sign: 1 | -1): void {
    if (entry.kind === 'dissent' && entry.vindicated) this.vindicatedDissents += sign;
    if (entry.kind !== 'outcome') return;

    const { quality, confidence, costUsd } = entry;
    this.attempts += sign;
    if (quality >= GOOD_ENOUGH) this.successes += sign;

    if (costUsd !== undefined) {
      this.paid.attempts += sign;
      this.paid.usd += sign * costUsd;
    }
    if (confidence !== undefined) {
      const tenth = Math.min(BINS - 1, Math.floor(confidence * BINS));
      const bin = this.bins[tenth] ?? { count: 0, confidence: 0, quality: 0 };

      this.bins[tenth] = {
        count: bin.count + sign,
        confidence: bin.confidence + sign * confidence,
        quality: bin.quality + sign * quality,
      };
    }
  }

  #average(entry: AttemptEntry): void {
    const { quality, confidence, attempt, round = attempt, costUsd, quotedUsd, tokens, endorsed } = entry;

    // Only with a success, or two agents could raise each other for free.
    if (quality >= GOOD_ENOUGH && endorsed) this.lastScore = Math.min(1, this.lastScore + ENDORSEMENT);

    if (round === 1) {
      this.quality.add(quality);
      this.surprise.add(quality - (confidence ?? EVEN_ODDS));
    } else {
      this.retryQuality.add(quality);
    }
    this.#noteLeak(entry);

    if (tokens !== undefined) this.tokens.add(tokens);
    if (costUsd !== undefined) this.costUsd.add(costUsd);
    if (costUsd !== undefined && quotedUsd !== undefined) this.overrunUsd.add(costUsd - quotedUsd);
    if (confidence !== undefined) this.squaredError.add((confidence - quality) ** 2);
  }

  #noteLeak(entry: AttemptEntry): void {
    const { source, quality } = entry;
    const wasAccepted = source === 'verdict' ? quality >= GOOD_ENOUGH : entry.wasAccepted;
    if (wasAccepted !== undefined && quality < 1) this.leak.add(Number(wasAccepted), 1 - quality);
  }
}

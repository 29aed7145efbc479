import { SILENCE_MS, spanOf, toolEvent } from './events.js';
import { type Failure, limitReached, providerFailure } from './faults.js';
import { Lines } from './lines.js';
import { Meter } from './meter/meter.js';
import type { UsageLog } from './meter/session-files.js';
import type { Turn } from './program.js';

/** Under a limit, a host's log is read far more often than a model can answer. */
const POLL_MS = { limited: 20, free: 500 };

/** Some hosts show nothing of a response until it is whole, and a long one can outlast one spell of silence. */
const SPELLS_FOR_A_RESPONSE = 3;

/**
 * Is told what a coding agent does during one turn, and passes that on as events. It stops the agent when
 * another response would pass the limit, or when it falls silent with no tool running.
 */
export class Monitor {
  readonly meter: Meter;
  /** Aborted with the turn, and when the monitor stops the agent. */
  readonly signal: AbortSignal;
  /** Why the monitor stopped the agent, if it did. */
  failure: Failure | undefined;

  readonly #turn: Turn;
  readonly #stop = new AbortController();
  readonly #text = new Lines((text) => this.note(text));
  /** The names of the tools that are running, by the ids of their calls. */
  readonly #running = new Map<string, string>();
  readonly #silence: NodeJS.Timeout;
  readonly #poll: NodeJS.Timeout;
  #log: UsageLog | undefined;
  #isResponding = false;
  #responsesWhenFull = Number.POSITIVE_INFINITY;
  #silentSpells = 0;
  /** Whether its provider was serving it when it was last heard from. */
  #isServed = false;
  #isClosed = false;

  constructor(turn: Turn) {
    this.#turn = turn;
    this.meter = new Meter(turn);
    this.signal = AbortSignal.any([turn.signal, this.#stop.signal]);
    this.#silence = setInterval(() => this.#onSilence(), turn.silenceMs ?? SILENCE_MS);
    this.#poll = setInterval(
      () => this.#check(),
      turn.limitUsd === undefined ? POLL_MS.free : POLL_MS.limited,
    );
  }

  /** For a host whose output says too little of what it spends. */
  follow(log: UsageLog): void {
    this.#log ??= log;
  }

  /** The agent has done something. */
  isAlive(): void {
    this.#silence.refresh();
    this.#silentSpells = 0;
    this.#isServed = true;
  }

  /** It asks its provider again, which is no sign of life. */
  retries(text: string): void {
    this.#isServed = false;
    this.note(text);
  }

  /** The model is writing, and this may be its last response. */
  responds(piece = ''): void {
    this.#isResponding = true;
    this.#text.add(piece);
    this.isAlive();
  }

  calls(id: string, name: string, input: unknown): void {
    this.#text.flush();
    this.#turn.onEvent?.(toolEvent(name, input));
    this.#running.set(id, name);
    this.#goesOn();
  }

  returns(id: string): void {
    this.#running.delete(id);
    this.#goesOn();
  }

  /** Whether the agent may make the call that it asks to make. It is stopped here, before its next request, if not. */
  mayGoOn(): boolean {
    this.#goesOn();
    this.#stopIfFull();
    return !this.signal.aborted;
  }

  note(text: string): void {
    this.#turn.onEvent?.({ kind: 'text', text });
  }

  /** Call this once the agent has ended: it takes the last of its log. */
  close(): void {
    this.readLog();
    for (const charge of this.#log?.close?.() ?? []) this.meter.record(charge);
    this.#text.flush();
    this.#isClosed = true;
    clearInterval(this.#silence);
    clearInterval(this.#poll);
  }

  #goesOn(): void {
    this.#isResponding = false;
    this.isAlive();
    this.#check();
  }

  #check(): void {
    if (this.#isClosed) return;

    this.readLog();
    // Output that is waiting is read first, since it may show that the last response was the answer.
    setImmediate(() => this.#stopIfFull());
  }

  readLog(): void {
    for (const charge of this.#log?.read() ?? []) {
      this.meter.record(charge);
      this.isAlive();
    }
  }

  /** A response that is paid for may finish, so that an answer within the limit is never thrown away. */
  #stopIfFull(): void {
    const { meter } = this;
    if (this.#turn.limitUsd === undefined || meter.hasRoom) return;

    this.#responsesWhenFull = Math.min(this.#responsesWhenFull, meter.responses);
    if (this.#isResponding && meter.responses <= this.#responsesWhenFull) return;

    this.#stopWith(limitReached(this.#turn.program, this.#turn.limitUsd));
  }

  #onSilence(): void {
    const { program, silenceMs } = this.#turn;
    const span = spanOf(++this.#silentSpells * (silenceMs ?? SILENCE_MS));
    const tool = [...this.#running.values()].at(-1);
    const mayBeWriting = !silenceMs && this.#isServed && this.#silentSpells < SPELLS_FOR_A_RESPONSE;

    if (tool || mayBeWriting) {
      this.note(`Nothing for ${span}: ${tool ? `${tool} is still running` : 'waiting for its model'}.`);
      return;
    }

    const reason = `${program} did nothing for ${span}, with no tool running. Its provider may be out of reach.`;
    this.#stopWith(providerFailure(reason, { kind: 'unavailable' }));
  }

  #stopWith(failure: Failure): void {
    if (this.#isClosed || this.signal.aborted) return;

    this.failure = failure;
    this.#stop.abort();
  }
}

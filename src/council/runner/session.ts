import { setImmediate as nextTurn } from 'node:timers/promises';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { copyOf } from '../copy.js';
import { apply, fold } from '../deliberation/apply.js';
import { type DeliberationEvent, type Opened, requestKey } from '../deliberation/events.js';
import { intervene, type Wish } from '../deliberation/interventions.js';
import { type Cap, resumption } from '../deliberation/resumption.js';
import { type Deliberation, waitingIn } from '../deliberation/state.js';
import { open, step, type Transition } from '../deliberation/step.js';
import { refusePruned } from '../evidence/pruned.js';
import { forgedRuling, withRulingSigned } from '../evidence/rulings.js';
import { type Sealer, sealer } from '../evidence/seal.js';
import { type Append, type CouncilStore, isFull, isUnavailable, TITLE_LENGTH } from '../store.js';
import { perform, RETRY_MS, type Response, type Staff } from './perform.js';

interface Waiter {
  resolve(state: Deliberation): void;
  reject(error: unknown): void;
}

/**
 * One deliberation in this process. It stores each step, then makes the requests that the step left open,
 * unless another live process owns the deliberation; then it only follows.
 */
export class Session {
  readonly #id: string;
  readonly #store: CouncilStore;
  readonly #staff: Staff;

  #events: DeliberationEvent[] = [];
  #state: Deliberation | undefined;
  #owned = false;
  /** Claimed from another process, and that is not stored yet. Until it is, no request is made. */
  #isTakingOver = false;
  #cap: Cap = {};
  #isRefreshing = false;
  #hasMetFullDisk = false;
  #failure: { error: unknown } | undefined;

  #queue: Promise<unknown> = Promise.resolve();
  #replies: Response[] = [];
  #waiters: Waiter[] = [];
  /** Requests in flight, with the function that calls each off. */
  readonly #requests = new Map<string, () => void>();

  constructor(id: string, store: CouncilStore, staff: Staff) {
    this.#id = id;
    this.#store = store;
    this.#staff = staff;
  }

  get isOwned(): boolean {
    return this.#owned;
  }

  /** A full disk sent its callers away, and it carries the deliberation on without them. */
  get isUnattended(): boolean {
    return this.#hasMetFullDisk && this.#owned && !this.#failure;
  }

  /** Running, and in another process's hands. */
  get isFollowing(): boolean {
    return this.#state?.archived === false && !this.#owned;
  }

  /** The stored deliberation, opened on `terms` if there is none. */
  join(terms?: () => Opened): Promise<Deliberation | undefined> {
    return this.#inTurn(async () => {
      await this.#catchUp();
      if (terms && !this.#state) await this.#commit(open({ ...terms(), at: this.#staff.now() }));
      return this.#state;
    });
  }

  /** What governs the deliberation if this process comes to take it over. */
  capAt(cap: Cap): void {
    this.#cap = cap;
  }

  /** Resolves once the wish is stored. */
  grant(wish: Wish): Promise<void> {
    return this.#inTurn(() =>
      this.#change((state) => {
        const event = intervene(state, wish);
        return event ? step(state, { ...event, at: this.#staff.now() }) : { state, events: [] };
      }),
    );
  }

  /** Reads what other processes stored, and takes over if the owner is dead. */
  refresh(): void {
    if (this.#isRefreshing && !this.#owned) return;

    this.#isRefreshing = true;
    this.#inBackground(async () => {
      await this.#catchUp();
      await this.#takeOver();
      this.#isRefreshing = false;
    });
  }

  /** Carries the deliberation on, or follows its owner, until it is archived. */
  untilArchived(): Promise<Deliberation> {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure.error);

      this.#waiters.push({ resolve, reject });
      this.#inBackground(() => this.#takeOver());
    });
  }

  /** Calls off every request and stores nothing more, so the deliberation can be resumed. */
  async abandon(error: unknown): Promise<void> {
    this.#failure ??= { error };
    for (const callOff of this.#requests.values()) callOff();
    for (const { reject } of this.#waiters.splice(0)) reject(error);
    await this.#queue;
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(() => {
      if (this.#failure) throw this.#failure.error;
      return work();
    });
    this.#queue = result.catch(() => undefined);
    return result;
  }

  /**
   * Outlasts an outage of the store, so that what agents have done meanwhile is kept. So too with a full disk, or
   * whoever resumes tasks would pay for the same result again and again. That needs a person, so callers are told.
   */
  #inBackground(work: () => Promise<void>): void {
    this.#inTurn(work).catch((error) => {
      const needsRoom = isFull(error) && this.#owned;
      if (this.#failure || !(needsRoom || isUnavailable(error))) return void this.abandon(error);

      this.#hasMetFullDisk ||= needsRoom;
      if (needsRoom) for (const { reject } of this.#waiters.splice(0)) reject(error);
      setTimeout(() => this.#inBackground(work), RETRY_MS);
    });
  }

  /** Replies that arrive in one turn of the event loop are stored in one transaction. */
  #receive(reply: Response): void {
    if (this.#replies.push(reply) > 1) return;

    let replies: Response[] | undefined;

    this.#inBackground(async () => {
      await nextTurn();
      replies ??= this.#replies.splice(0);
      await this.#change((state) => stepAll(state, replies ?? [], this.#staff.now()), { asOwner: true });
    });
  }

  async #change(next: (state: Deliberation) => Transition, { asOwner = false } = {}): Promise<void> {
    while (this.#state && !this.#failure && (this.#owned || !asOwner)) {
      const taken = next(this.#state);
      if (taken.events.length === 0 || (await this.#commit(taken, asOwner))) return;
    }
  }

  /** False if another process stored something first, or took the deliberation over; that has then been read. */
  async #commit({ state, events: taken }: Transition, asOwner = false): Promise<boolean> {
    const events = withRulingSigned(this.#store, this.#events, taken);
    const startsRunning = this.#state?.archived ?? true;

    if (!(await this.#store.append({ ...this.#appendOf(state, events), asOwner }))) {
      await this.#confirmOwnership();
      await this.#catchUp();
      return false;
    }

    this.#owned ||= startsRunning;
    this.#adopt(state, events);
    return true;
  }

  #appendOf({ task, terms, status, archived, now }: Deliberation, events: DeliberationEvent[]): Append {
    const last = events.at(-1);
    const seal: Sealer = (previous) =>
      sealer(task.id, [...this.#events, ...events], this.#store.signingKey())(previous);

    return {
      summary: {
        id: task.id,
        kind: task.kind,
        title: task.description.slice(0, TITLE_LENGTH),
        status: archived && status ? status : 'running',
        openedAt: terms.at,
        updatedAt: now,
      },
      expectedSeq: this.#events.length,
      events,
      archive: last?.type === 'learned' ? { entries: last.entries, seal } : undefined,
    };
  }

  async #catchUp(): Promise<void> {
    const events = await this.#store.readSince(this.#id, this.#events.length);
    if (events.length === 0) return;

    refusePruned(this.#id, events);
    if (await forgedRuling(this.#store, [...this.#events, ...events])) throw forgeryIn(this.#id);

    // Archiving ends our ownership, even where another process has opened it again since.
    if (events.some(({ type }) => type === 'learned')) this.#owned = false;
    await this.#confirmOwnership();
    this.#adopt(this.#state ? events.reduce(apply, this.#state) : fold(events), events);
  }

  /** A process that was frozen or cut off may have lost its deliberation, and must then ask no agent. */
  async #confirmOwnership(): Promise<void> {
    if (!this.#owned || (await this.#store.claim(this.#id))) return;

    this.#owned = false;
    if (this.#state) this.#makeRequests(this.#state);
  }

  async #takeOver(): Promise<void> {
    if (this.isFollowing && this.#waiters.length > 0 && (await this.#store.claim(this.#id))) {
      await this.#catchUp();
      this.#owned = true;
      this.#isTakingOver = true;
    }
    if (this.#isTakingOver) {
      const resume = (state: Deliberation) => {
        const event = resumption(state, this.#cap);
        return event ? step(state, { ...event, at: this.#staff.now() }) : { state, events: [] };
      };
      await this.#change(resume, { asOwner: true });
      this.#isTakingOver = false;
    }
    if (this.#state) this.#adopt(this.#state, []);
  }

  #adopt(state: Deliberation, events: readonly DeliberationEvent[]): void {
    this.#state = state;
    this.#events.push(...events);
    if (this.#failure) return;

    if (state.archived) this.#owned = false;
    this.#tell(events);
    this.#makeRequests(state);
    if (state.archived) for (const { resolve } of this.#waiters.splice(0)) resolve(state);
  }

  /** Makes the open requests that are not in flight, and calls off those that are no longer open. */
  #makeRequests(state: Deliberation): void {
    const wanted = new Map(
      (this.#owned && !this.#isTakingOver ? waitingIn(state) : []).map((request) => [
        requestKey(request),
        request,
      ]),
    );

    for (const [key, callOff] of this.#requests) {
      if (wanted.has(key)) continue;
      callOff();
      this.#requests.delete(key);
    }
    for (const [key, request] of wanted) {
      if (this.#requests.has(key)) continue;
      const callOff = perform(this.#staff, state, request, (reply) => this.#receive(reply));
      this.#requests.set(key, callOff);
    }
  }

  #tell(events: readonly DeliberationEvent[]): void {
    for (const event of events) {
      try {
        this.#staff.onEvent?.(copyOf(event), this.#id);
      } catch (error) {
        process.emitWarning(`The council's onEvent threw: ${messageOf(error)}`);
      }
    }
  }
}

function forgeryIn(taskId: string): FormicaryError {
  const cause = `Task ${taskId} holds a ruling that this installation did not sign, so it cannot go on.`;
  const remedy = 'Restore the store from a backup, or submit the task again under another id.';
  return new FormicaryError('forged_ruling', cause, remedy, { taskId });
}

function stepAll(from: Deliberation, replies: readonly Response[], at: number): Transition {
  const all: Transition = { state: from, events: [] };

  for (const reply of replies) {
    const { state, events } = step(all.state, { ...reply, at });
    all.state = state;
    all.events.push(...events);
  }
  return all;
}

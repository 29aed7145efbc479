import { FormicaryError } from '../../base/errors.js';
import type { CouncilStore } from '../store.js';
import type { Staff } from './perform.js';
import { Session } from './session.js';

/** How soon a cancellation from another process, or its owner's death, is noticed. */
const POLL_MS = 200;

/** The deliberations that this process has in hand: one session an id, kept while anyone uses it. */
export class Sessions {
  readonly #store: CouncilStore;
  readonly #staff: Staff;
  readonly #open = new Map<string, { session: Session; users: number }>();
  #poll: NodeJS.Timeout | undefined;
  #isRefreshing = false;
  #closed = false;

  constructor(store: CouncilStore, staff: Staff) {
    this.#store = store;
    this.#staff = staff;
  }

  async use<Result>(id: string, work: (session: Session) => Promise<Result>): Promise<Result> {
    if (this.#closed) throw closedError();

    const entry = this.#open.get(id) ?? { session: new Session(id, this.#store, this.#staff), users: 0 };
    this.#open.set(id, entry);
    this.#poll ??= setInterval(() => void this.#refresh(), POLL_MS);
    entry.users += 1;

    try {
      return await work(entry.session);
    } finally {
      entry.users -= 1;
      this.#dropIfUnused(id);
    }
  }

  /** A session that is in use takes its deliberation over by itself. */
  has(id: string): boolean {
    return this.#open.has(id);
  }

  owned(): string[] {
    return [...this.#open].filter(([, { session }]) => session.isOwned).map(([id]) => id);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#stopPolling();
    await Promise.all([...this.#open.values()].map(({ session }) => session.abandon(closedError())));
  }

  #dropIfUnused(id: string): void {
    const entry = this.#open.get(id);
    if (entry?.users === 0 && !entry.session.isUnattended) this.#open.delete(id);
    if (this.#open.size === 0) this.#stopPolling();
  }

  #stopPolling(): void {
    clearInterval(this.#poll);
    this.#poll = undefined;
  }

  async #refresh(): Promise<void> {
    if (this.#isRefreshing) return;
    this.#isRefreshing = true;

    // A store that fails here fails the next write too, and that is where a caller hears of it.
    const changed = new Set(await this.#store.changedElsewhere().catch(() => []));
    this.#isRefreshing = false;

    for (const [id, { session }] of this.#open) {
      if (changed.has(id) || session.isFollowing) session.refresh();
      this.#dropIfUnused(id);
    }
  }
}

function closedError(): FormicaryError {
  return new FormicaryError('council_closed', 'The council is closed.', 'Open it again to resume its tasks.');
}

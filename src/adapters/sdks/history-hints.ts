import type { Sending } from '../../trails/sent.js';
import type { Trails, Turn } from '../../trails/trails.js';
import { digest, type Entry, isFromModel, nameOf, type Placed } from './history.js';
import type { AdapterOptions } from './options.js';
import { Recent } from './recent.js';

/** What this process knows without the store, so that a fault in the store loses no hint. */
interface Memory {
  sendings: Recent<Sending>;
  /** By scope and user, then by mark. */
  unsaved: Recent<Map<string, Sending>>;
}

const memories = new WeakMap<Trails, Memory>();

/**
 * The hint of each prompt in one request's history. A model may bind its thinking to all earlier messages, so a
 * prompt that has been answered must go out again exactly as it did: with the same hint, or with none.
 */
export class HistoryHints {
  readonly #options: AdapterOptions;
  readonly #memory: Memory;
  /** By the key of each prompt, what the model said to it. */
  readonly #replies: Map<string, Entry[]>;
  readonly #hints = new Map<string, string | undefined>();
  #isSettled = false;

  constructor(options: AdapterOptions, history: readonly Placed[]) {
    this.#options = options;
    this.#replies = repliesIn(history);
    this.#memory = memories.get(options.trails) ?? { sendings: new Recent(), unsaved: new Recent() };
    memories.set(options.trails, this.#memory);
  }

  /** A prompt with no record of its sending falls back on its turn, which was stored before it went out. */
  async recall(turns: readonly Turn[]): Promise<void> {
    for (const [key, reply] of this.#replies) {
      const marks = this.#marksOf(key, reply);
      const sending = await this.#firstOf(marks);
      if (this.#isSettled) return;

      const { hint } = sending ?? turns.find((turn) => turn.key === key) ?? {};
      const surest = marks[0] as string;
      this.#hints.set(key, hint);

      // Another chat could take over a less certain mark.
      if (reply.length === 0) continue;
      if (hint && sending?.mark !== surest) this.#note(surest, hint);
      else this.#memory.sendings.set(surest, { mark: surest, hint });
    }
  }

  /** The hint for a prompt that has no reply yet. One that comes after the request has left is dropped. */
  offer(key: string, hint: string | undefined): void {
    if (this.#isSettled) return;

    if (hint !== this.#hints.get(key)) this.#note(this.#placeOf(key), hint);
    this.#hints.set(key, hint);
  }

  /** The hints that go out, by the keys of their prompts. What the store has not told by now is taken from memory. */
  settle(): ReadonlyMap<string, string | undefined> {
    this.#isSettled = true;

    for (const [key, reply] of this.#replies) {
      if (this.#hints.has(key)) continue;

      const remembered = this.#marksOf(key, reply).map((mark) => this.#memory.sendings.get(mark));
      this.#hints.set(key, remembered.find(Boolean)?.hint);
    }
    return this.#hints;
  }

  /** From now on, the prompts that were waiting for `reply` are known by it. */
  answered(reply: readonly Entry[]): void {
    for (const [key, earlier] of this.#replies) {
      if (earlier.length > 0) continue;

      const hint = this.#hints.get(key);
      const marks = this.#marksOf(key, reply);
      const isShared = (mark: string) => !this.#options.conversation && mark === this.#placeOf(key);

      for (const mark of marks) {
        if (!isShared(mark)) this.#note(mark, hint);
        else if (hint && marks.length > 1) this.#note(mark, undefined);
      }
    }
  }

  /** Stores what is noted, and what an earlier fault left unsaved. */
  async save(): Promise<void> {
    const { trails, scope, user } = this.#options;
    const unsaved = this.#unsaved();
    const sendings = [...unsaved.values()];
    if (sendings.length === 0) return;

    await trails.sent.keep({ scope, user, sendings });
    for (const sending of sendings) if (unsaved.get(sending.mark) === sending) unsaved.delete(sending.mark);
  }

  /**
   * The surest first. Signed thinking is unique. Without a conversation's id, the prompt alone is shared by all chats
   * that hold it, so it serves only where the reply was never seen, as when a stream is cut short.
   */
  #marksOf(key: string, reply: readonly Entry[]): string[] {
    const signatures = reply.flatMap((entry) => (entry.kind === 'answer' && entry.signature) || []);
    const names = reply.map(nameOf).filter(Boolean);
    const markOf = (said: string | undefined) => (said ? [this.#own(key, said)] : []);

    const bySignature = markOf(signatures[0]);
    const byWords = [...new Set([names[0], names.at(-1)])].flatMap(markOf);
    const place = this.#placeOf(key);
    return this.#options.conversation
      ? [...bySignature, place, ...byWords]
      : [...bySignature, ...byWords, place];
  }

  #placeOf(key: string): string {
    return this.#own(key, { conversation: this.#options.conversation });
  }

  #own(...parts: unknown[]): string {
    return digest(this.#options.scope, this.#options.user, ...parts);
  }

  async #firstOf(marks: readonly string[]): Promise<Sending | undefined> {
    const { trails, scope } = this.#options;

    for (const mark of marks) {
      const sending = this.#memory.sendings.get(mark) ?? (await trails.sent.find({ scope, mark }));
      if (sending) return sending;
    }
    return undefined;
  }

  #note(mark: string, hint: string | undefined): void {
    const sending = { mark, hint };
    this.#memory.sendings.set(mark, sending);
    this.#unsaved().set(mark, sending);
  }

  #unsaved(): Map<string, Sending> {
    return this.#memory.unsaved.set(this.#own(), this.#memory.unsaved.get(this.#own()) ?? new Map());
  }
}

/** Prompts in a row share the reply that follows them. */
function repliesIn(history: readonly Placed[]): Map<string, Entry[]> {
  const replies = new Map<string, Entry[]>();
  let reply: Entry[] = [];

  for (const entry of history) {
    if (isFromModel(entry)) reply.push(entry);
    if (entry.kind !== 'prompt') continue;

    if (reply.length > 0) reply = [];
    replies.set(entry.key, reply);
  }
  return replies;
}

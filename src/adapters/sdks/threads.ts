import { randomUUID } from 'node:crypto';
import type { Trails } from '../../trails/trails.js';
import { digest, type Entry, isFromModel, nameOf, type ToolCall } from './history.js';
import type { AdapterOptions } from './options.js';
import { Recent } from './recent.js';

/** What this process remembers of a conversation between two requests. */
export interface Thread {
  id: string;
  /** Spent since the last answer, where the model says. */
  tokens?: number | undefined;
  /** The calls that the model's latest reply asked for. */
  awaited: ToolCall[];
  latestReply?: string | undefined;
  /** The ids of the latest request's tools. */
  tools?: string[];
}

/** Kept for each `Trails` rather than each wrapper, since a server makes a new wrapper for each request. */
const memories = new WeakMap<Trails, Recent<Thread>>();

/** Finds a request's conversation: by the caller's id, or else by a reply that its history holds. */
export class Threads {
  readonly #options: AdapterOptions;
  readonly #byMark: Recent<Thread>;

  constructor(options: AdapterOptions) {
    this.#options = options;
    this.#byMark = memories.get(options.trails) ?? new Recent();
    memories.set(options.trails, this.#byMark);
  }

  find(history: readonly Entry[], heldAs: string | undefined): Thread {
    const named = this.#named();
    if (named && !isDelegatedBy(named, history)) return named;

    const marks = [heldAs, ...marksIn(history)];
    const known = marks.map((mark) => this.#byMark.get(this.#own(mark))).find(Boolean);
    return known ?? { id: randomUUID(), awaited: [] };
  }

  /** The next request will hold this reply, or else name it by one of `serverIds`. */
  remember(thread: Thread, exchange: readonly Entry[], serverIds: readonly (string | undefined)[]): void {
    for (const mark of [...marksIn(exchange), ...serverIds]) {
      if (mark) this.#byMark.set(this.#own(mark), thread);
    }
  }

  #named(): Thread | undefined {
    const id = this.#options.conversation;
    if (!id) return undefined;

    const mark = this.#own(['named', id]);
    return this.#byMark.set(mark, this.#byMark.get(mark) ?? { id, awaited: [] });
  }

  #own(mark: unknown): string {
    return digest(this.#options.scope, this.#options.user, mark);
  }
}

/** A mark for each thing that the model said, with the prompt before it. Calls come first: their ids are unique. */
function marksIn(history: readonly Entry[]): string[] {
  const calls: string[] = [];
  const answers: string[] = [];
  let prompt = '';

  for (const entry of history) {
    if (entry.kind === 'prompt') prompt = entry.text;
    if (!isFromModel(entry) || !nameOf(entry)) continue;
    (entry.kind === 'call' ? calls : answers).push(digest(prompt, nameOf(entry)));
  }
  return [...calls, ...answers];
}

/** A sub-agent's prompt is an argument of a call still running. It is a task of its own, not the user's next word. */
function isDelegatedBy({ awaited }: Thread, history: readonly Entry[]): boolean {
  const first = history.find((entry) => entry.kind === 'prompt');
  const answersTheCalls = history.some((entry) => 'id' in entry && awaited.some(({ id }) => id === entry.id));

  return (
    !answersTheCalls && awaited.some(({ args }) => first && Object.values(Object(args)).includes(first.text))
  );
}

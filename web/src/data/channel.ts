import type { FeedItem } from '../../../src/council/store.js';

function channel<Message>() {
  const listeners = new Set<(message: Message) => void>();

  return {
    send(message: Message): void {
      for (const listener of listeners) listener(message);
    },
    /** Returns the function that stops listening. */
    listen(listener: (message: Message) => void): () => void {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/**
 * An event of the council; `connected` when the stream first opens, as events may have come before that; or
 * `anything` after a reconnect or an action of the user's.
 */
export const changes = channel<FeedItem | 'connected' | 'anything'>();

/** What an action did, in words for the user. */
export const confirmations = channel<string>();

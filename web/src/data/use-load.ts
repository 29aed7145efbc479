import { useEffect, useMemo, useState } from 'preact/hooks';
import type { FeedItem } from '../../../src/council/store.js';
import { changes } from './channel.js';

/** However fast events come, one view asks no more often than this. */
const PAUSE_MS = 200;

export interface Loading<Data> {
  data?: Data;
  error?: unknown;
  reload(): void;
}

interface Freshness {
  /** The events that make the data stale. */
  when?(item: FeedItem): boolean;
  /** For data that changes with no event. A hidden tab does not ask. */
  everyMs?: number;
}

/** For the backlog, whose files and refs send no event when they change. */
export const POLLED: Freshness = { everyMs: 15_000 };

/** The events at which a task enters a list, or moves to another status. */
export function statusChanges({ event }: FeedItem): boolean {
  return ['opened', 'escalated', 'learned', 'approved', 'reassigned'].includes(event.type);
}

export function lessonsLearned({ event }: FeedItem): boolean {
  return event.type === 'learned';
}

/** Loads, and keeps the result fresh, with one request in flight at most. Other `keys` start afresh. */
export function useLoad<Data>(
  load: (previous: Data | undefined) => Promise<Data>,
  keys: unknown[],
  { when, everyMs }: Freshness = {},
): Loading<Data> {
  const [, setRenders] = useState(0);
  const loading = useMemo(() => createLoading(load, () => setRenders((renders) => renders + 1)), keys);

  useEffect(() => {
    const timer = everyMs && setInterval(() => document.hidden || loading.reload(), everyMs);
    const stopListening = changes.listen((change) => {
      if (change === 'anything' || (when && (change === 'connected' || when(change)))) loading.reload();
    });

    loading.reload();
    return () => {
      clearInterval(timer);
      stopListening();
    };
  }, [loading]);

  return loading;
}

function createLoading<Data>(
  load: (previous: Data | undefined) => Promise<Data>,
  show: () => void,
): Loading<Data> {
  let isBusy = false;
  let isStale = false;

  async function reload() {
    isStale = true;
    if (isBusy) return;

    isBusy = true;
    while (isStale) {
      isStale = false;
      try {
        loading.data = await load(loading.data);
        loading.error = undefined;
      } catch (error) {
        loading.error = error;
      }
      show();
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    isBusy = false;
  }

  const loading: Loading<Data> = { reload };
  return loading;
}

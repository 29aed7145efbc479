import type { Position, Selection, StoredEntry, TrailStore } from '../../trails/store.js';

interface Stream {
  entries: StoredEntry[];
  keys: Set<string | undefined>;
}

/** A store that lasts as long as the process, and runs anywhere. */
export function memoryTrailStore(): TrailStore {
  const streams = new Map<string, Stream>();
  let lastSeq = 0;

  const entriesOf = (stream: string) => streams.get(stream)?.entries ?? [];
  const endsAt = ({ stream, seq }: Position) => (entriesOf(stream).at(-1)?.seq ?? 0) === seq;

  function select({ stream, afterSeq = 0, task, user, before = Infinity }: Selection): StoredEntry[] {
    const entries = entriesOf(stream);

    return entries
      .slice(entries.findLastIndex(({ seq }) => seq <= afterSeq) + 1)
      .filter((entry) => entry.at < before)
      .filter((entry) => task === undefined || entry.task === task)
      .filter((entry) => user === undefined || entry.user === user);
  }

  function eraseSelected(selection: Selection): number {
    const doomed = new Set(select(selection));
    if (doomed.size === 0) return 0;

    const entries = entriesOf(selection.stream).filter((entry) => !doomed.has(entry));
    if (entries.length === 0) streams.delete(selection.stream);
    else streams.set(selection.stream, { entries, keys: new Set(entries.map(({ key }) => key)) });
    return doomed.size;
  }

  return {
    async write({ expect, erase = [], append = [] }) {
      if (expect && !endsAt(expect)) return { kind: 'conflict' };

      const erased = erase.reduce((total, selection) => total + eraseSelected(selection), 0);
      const seqBefore = lastSeq;

      for (const entry of append) {
        const stream: Stream = streams.get(entry.stream) ?? { entries: [], keys: new Set() };
        if (entry.key !== undefined && stream.keys.has(entry.key)) continue;

        stream.entries.push({ ...entry, seq: ++lastSeq });
        stream.keys.add(entry.key);
        streams.set(entry.stream, stream);
      }
      return { kind: 'written', added: lastSeq - seqBefore, erased };
    },

    read: async (selection) => select(selection),
    streams: async (prefix) => [...streams.keys()].filter((name) => name.startsWith(prefix)).sort(),

    // A snapshot spares the next process its fold, and this store has no next process.
    saveSnapshot: async () => {},
    loadSnapshot: async () => undefined,
    close: async () => {},
  };
}

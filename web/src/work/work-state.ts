import { createContext } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import type { ItemStatus } from '../../../src/app/work/shapes.js';
import type { Output } from '../../../src/entries/client.js';
import { useSession } from '../data/session.js';
import { type Loading, useLoad } from '../data/use-load.js';

const POLL_MS = 1500;

export interface WorkState {
  watcher: Output<'watcher'>;
  items: ItemStatus[];
}

/** One reading for the whole page, so that no two views disagree. */
export const CurrentWork = createContext<Loading<WorkState>>({ reload() {} });

export const useWork = () => useContext(CurrentWork);

/** Asks a cheap question often, and for the items only when one has changed or is at work. */
export function useWorkReading(): Loading<WorkState> {
  const { api } = useSession();

  async function read(before: WorkState | undefined): Promise<WorkState> {
    const watcher = await api.watcher();
    const isCurrent = before?.watcher.version === watcher.version && !before.items.some(isRunning);

    if (!isCurrent) return { watcher, items: (await api.workStatus()).items };
    return JSON.stringify(watcher) === JSON.stringify(before.watcher) ? before : { ...before, watcher };
  }

  const { data, error, reload } = useLoad(read, [], { everyMs: POLL_MS });
  return useMemo(() => ({ data, error, reload }), [data, error]);
}

export const isRunning = ({ state }: ItemStatus) => state === 'running';
export const isOver = ({ state }: ItemStatus) => state === 'merged' || state === 'dropped';

/** In the order in which a person should see to them: an agent that waits comes before a change that does. */
export const NEEDS_A_PERSON: ItemStatus['state'][] = ['asking', 'stuck', 'in review'];

export const needsPerson = ({ state }: ItemStatus) => NEEDS_A_PERSON.includes(state);

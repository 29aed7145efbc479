import { useMemo, useState } from 'preact/hooks';
import { fold } from '../../../src/council/deliberation/apply.js';
import type { DeliberationEvent } from '../../../src/council/deliberation/events.js';
import { Bids } from './bids.js';
import { Phases } from './phases.js';
import { Playback } from './playback.js';
import { Subtask } from './subtask.js';

/** A deliberation as it stands, or as it stood at an earlier event. */
export function Chamber({ events }: { events: readonly DeliberationEvent[] }) {
  const [shown, setShown] = useState<number>();
  const state = useMemo(() => fold(events.slice(0, shown)), [events, shown]);

  return (
    <>
      <div class="card progress">
        <Phases state={state} />
        <Playback events={events} shown={shown} onShow={setShown} />
      </div>
      {state.task.kind === 'task' && <Bids state={state} />}
      {state.parts.map((part) => (
        <Subtask key={part.subtask.id} state={state} part={part} />
      ))}
    </>
  );
}

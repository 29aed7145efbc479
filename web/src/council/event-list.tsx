import { useState } from 'preact/hooks';
import type { DeliberationEvent } from '../../../src/council/deliberation/events.js';
import { narrate } from '../../../src/council/narrate.js';
import { Output } from '../parts/output.js';
import { duration } from '../parts/words.js';

interface Props {
  events: readonly DeliberationEvent[];
  withBookkeeping?: boolean;
  /** The number of the event at which verification failed. */
  faulty?: number;
}

/** Each event in words, under the number that verification calls it by. A line opens to the stored event. */
export function EventList({ events, withBookkeeping, faulty }: Props) {
  const start = events[0]?.at ?? 0;

  return (
    <ol class="events">
      {events.map((event, index) => {
        const isFaulty = index + 1 === faulty;
        const isShown = withBookkeeping || isFaulty || narrate(event);
        return (
          isShown && (
            <EventLine key={index} event={event} number={index + 1} start={start} isFaulty={isFaulty} />
          )
        );
      })}
    </ol>
  );
}

function EventLine({
  event,
  number,
  start,
  isFaulty,
}: {
  event: DeliberationEvent;
  number: number;
  start: number;
  isFaulty: boolean;
}) {
  const [isOpen, setOpen] = useState(false);
  const { verb, text, tone } = narrate(event) ?? {
    verb: event.type,
    text: 'method' in event ? event.method : '',
    tone: 'quiet',
  };

  return (
    <li class={isFaulty ? 'faulty' : undefined}>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <small class="figure">{number}</small>
          <code class={tone}>{verb}</code>
          <span>
            {'subtask' in event && event.subtask && <span class="chip">{event.subtask}</span>} {text}
          </span>
          <small class="figure elapsed">+{duration(event.at - start)}</small>
        </summary>
        {isOpen && <Output value={event} label={`Event ${number}`} />}
      </details>
    </li>
  );
}

import { useState } from 'preact/hooks';
import { shortened } from '../../../src/base/phrases.js';
import type { DeliberationEvent } from '../../../src/council/deliberation/events.js';
import { narrate } from '../../../src/council/narrate.js';
import { Badge } from '../parts/badge.js';
import { Output } from '../parts/output.js';
import { duration } from '../parts/words.js';

const LONGEST_LINE = 600;

interface Props {
  events: readonly DeliberationEvent[];
  withBookkeeping?: boolean;
  /** The number of the event at which verification failed. */
  faulty?: number;
  /** How many events the seal covers. Those after them are marked. */
  sealed?: number;
  /** Lines that this other record lacks are marked. */
  against?: readonly DeliberationEvent[];
}

/** Each event in words, under the number that verification calls it by. A line opens to the stored event. */
export function EventList({ events, withBookkeeping, faulty, sealed = events.length, against }: Props) {
  const start = events[0]?.at ?? 0;
  const shared = against && new Set(against.map(gistOf));

  return (
    <ol class="events">
      {events.map((event, index) => {
        const isFaulty = index + 1 === faulty;
        if (!withBookkeeping && !isFaulty && !narrate(event)) return null;

        // A replay asks for no hints, so their absence is no difference.
        const isMarked = shared && !shared.has(gistOf(event)) && narrate(event)?.verb !== 'hint';
        return (
          <li key={index} class={isFaulty ? 'faulty' : isMarked ? 'marked' : undefined}>
            <EventLine
              event={event}
              number={index + 1}
              elapsedMs={event.at - start}
              isSealed={index < sealed}
            />
          </li>
        );
      })}
    </ol>
  );
}

const gistOf = (event: DeliberationEvent) => JSON.stringify(narrate(event));

function EventLine({
  event,
  number,
  elapsedMs,
  isSealed,
}: {
  event: DeliberationEvent;
  number: number;
  elapsedMs: number;
  isSealed: boolean;
}) {
  const [isOpen, setOpen] = useState(false);
  const bookkeeping = { verb: event.type, text: 'method' in event ? event.method : '', tone: 'quiet' };
  const { verb, text, tone } = narrate(event) ?? bookkeeping;

  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <small class="figure">{number}</small>
        <code class={tone}>{verb}</code>
        <span>
          {'subtask' in event && event.subtask && <span class="chip">{event.subtask}</span>}{' '}
          {shortened(text, LONGEST_LINE)} {!isSealed && <Badge tone="warn">not sealed</Badge>}
        </span>
        <small class="figure elapsed">+{duration(elapsedMs)}</small>
      </summary>
      {isOpen && <Output value={event} label={`Event ${number}`} />}
    </details>
  );
}

import { useEffect, useState } from 'preact/hooks';
import type { DeliberationEvent } from '../../../src/council/deliberation/events.js';
import { narrate } from '../../../src/council/narrate.js';
import { Icon } from '../parts/icon.js';

const STEP_MS = 650;

interface Props {
  events: readonly DeliberationEvent[];
  /** How many events are shown. Undefined follows the end as it grows. */
  shown: number | undefined;
  onShow(shown: number | undefined): void;
}

/** Steps through the record. The state is a fold over events, so any moment can be shown as it was. */
export function Playback({ events, shown, onShow }: Props) {
  const [isPlaying, setPlaying] = useState(false);

  const stops = events.flatMap((event, index) => {
    const line = narrate(event);
    return line ? [{ count: index + 1, line }] : [];
  });
  const last = stops.length - 1;
  const place = shown === undefined ? last : stops.findLastIndex(({ count }) => count <= shown);
  const line = stops[place]?.line;
  const goTo = (stop: number) => onShow(stop >= last ? undefined : stops[stop]?.count);

  useEffect(() => {
    if (!isPlaying) return undefined;
    if (place >= last) return setPlaying(false);

    const timer = setTimeout(() => goTo(place + 1), STEP_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, place]);

  function toggle() {
    if (!isPlaying && place >= last) goTo(0);
    setPlaying(!isPlaying);
  }

  return (
    <div class="playback">
      <button type="button" class="plain" aria-label={isPlaying ? 'Pause' : 'Play it back'} onClick={toggle}>
        <Icon name={isPlaying ? 'pause' : 'play'} />
      </button>
      <input
        type="range"
        aria-label="Moment in the deliberation"
        aria-valuetext={`Step ${place + 1} of ${stops.length}: ${line?.verb}`}
        max={last}
        value={place}
        onInput={(event) => goTo(event.currentTarget.valueAsNumber)}
      />
      <small class="figure">
        {place + 1}/{stops.length}
      </small>
      <p>
        <code class={line?.tone}>{line?.verb}</code> {line?.text}
      </p>
    </div>
  );
}

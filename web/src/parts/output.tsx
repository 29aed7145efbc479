import { useMemo, useState } from 'preact/hooks';
import { Scroller } from './layout.js';
import { counted } from './words.js';

const SHOWN = 6000;

/** Whatever an agent returned, as text. */
export function Output({ value, label }: { value: unknown; label: string }) {
  const [isWhole, setWhole] = useState(false);
  const text = useMemo(
    () => (typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '')),
    [value],
  );
  const isCut = !isWhole && text.length > SHOWN;

  return (
    <div class="output">
      <Scroller label={label}>
        <pre>{isCut ? text.slice(0, SHOWN) : text}</pre>
        {isCut && (
          <button type="button" class="link" onClick={() => setWhole(true)}>
            Show {counted(text.length - SHOWN, 'more character')}
          </button>
        )}
      </Scroller>
    </div>
  );
}

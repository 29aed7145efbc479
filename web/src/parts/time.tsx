import { useEffect, useState } from 'preact/hooks';
import { fromNow } from './words.js';

const TICK_MS = 30_000;

export function Time({ at }: { at: number | string }) {
  const [, setTicks] = useState(0);
  const date = new Date(at);

  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), TICK_MS);
    return () => clearInterval(timer);
  }, []);

  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {fromNow(date.getTime(), Date.now())}
    </time>
  );
}

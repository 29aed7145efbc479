import { useEffect, useRef, useState } from 'preact/hooks';
import type { Transcript as Page } from '../../../src/app/work/shapes.js';
import { useSession } from '../data/session.js';
import { useLoad } from '../data/use-load.js';
import { AgentName } from '../parts/agent.js';
import { Badge } from '../parts/badge.js';
import { Card } from '../parts/layout.js';
import { LongText } from '../parts/long-text.js';
import { Markdown } from '../parts/markdown.js';
import { Loaded } from '../parts/states.js';

type Entry = Page['entries'][number];

const POLL_MS = 1000;
/** A transcript has no limit, so the page holds a part of it. */
const HELD = 500;

/** Follows the end of the transcript, or reads it from its start a page at a time. */
export function Transcript({ id, isTouched }: { id: string; isTouched: boolean }) {
  const { api } = useSession();
  const [after, setAfter] = useState<number>();
  const isFollowing = after === undefined;

  async function follow(known: Page | undefined): Promise<Page> {
    if (!isTouched) return { entries: [], position: 0, state: 'queued' };

    const page = await api.workTranscript({ id, after: known?.position || -HELD });
    return { ...page, entries: [...(known?.entries ?? []), ...page.entries].slice(-HELD) };
  }
  const transcript = useLoad(
    isFollowing ? follow : () => api.workTranscript({ id, after }),
    [id, after, isTouched],
    {
      everyMs: isFollowing ? POLL_MS : undefined,
    },
  );
  const { entries = [], position, state } = transcript.data ?? {};

  const controls = (
    <div class="actions">
      {isFollowing && state === 'running' && <Badge tone="live">live</Badge>}
      {!isFollowing && entries.length > 0 && (
        <button type="button" onClick={() => setAfter(position)}>
          Read on
        </button>
      )}
      {(entries.length > 0 || !isFollowing) && (
        <button type="button" onClick={() => setAfter(isFollowing ? 0 : undefined)}>
          {isFollowing ? 'From the start' : 'Follow the end'}
        </button>
      )}
    </div>
  );

  return (
    <Card title="What the agents said and did" aside={controls}>
      <Loaded from={transcript}>
        {() =>
          entries.length === 0 ? (
            <p class="muted">{after ? 'That was all.' : 'Nothing yet. It appears here as it happens.'}</p>
          ) : (
            <Entries entries={entries} isFollowing={isFollowing} />
          )
        }
      </Loaded>
    </Card>
  );
}

function Entries({ entries, isFollowing }: { entries: readonly Entry[]; isFollowing: boolean }) {
  const box = useRef<HTMLDivElement>(null);
  // Whoever has scrolled up to read is left there.
  const isAtEnd = useRef(isFollowing);

  useEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [entries.at(-1)?.position]);

  return (
    <div
      ref={box}
      class="scroller transcript"
      role="log"
      aria-label="Transcript"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling box must be reachable by keyboard
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = isFollowing && scrollHeight - scrollTop - clientHeight < 40;
      }}
    >
      {entries.map(({ position, at, agent, kind, text }, index) => (
        <div key={position} class={`said ${kind}`}>
          <small class="figure">{new Date(at).toLocaleTimeString(undefined, { hourCycle: 'h23' })}</small>
          <div>
            {agent && kind !== 'step' && !isSameSpeaker(entries[index - 1], agent) && (
              <AgentName id={agent} />
            )}
            {kind === 'text' ? <Markdown text={text} /> : <LongText text={text} />}
          </div>
        </div>
      ))}
    </div>
  );
}

function isSameSpeaker(before: Entry | undefined, agent: string): boolean {
  return before?.agent === agent && before.kind !== 'step';
}

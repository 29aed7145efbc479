import { z } from 'zod';
import { validate } from '../../base/validate.js';
import type { FeedItem } from '../../council/store.js';
import type { Input } from '../api/routes.js';
import type { Call } from '../context.js';

/** Proxies close a connection that stays quiet. */
const HEARTBEAT_MS = 15_000;

const lastEventId = z.coerce.number().int().min(0);

export async function streamEvents({ after, taskId }: Input<'events'>, call: Call): Promise<Response> {
  const { council, feed, caller, headers, ended, log } = call;

  const resumed = headers.get('last-event-id');
  const wanted = resumed ? validate(lastEventId, resumed, 'Last-Event-ID') : after;
  // A position from another store must not hold back the events of this one.
  let position = Math.min(wanted ?? Number.POSITIVE_INFINITY, await council.feedEnd());

  /** A message without data moves the reader's position, so that it resumes from there. */
  const mark = () => `id: ${position}\n\n`;

  async function nextMessages(): Promise<string | undefined> {
    const items = await feed.next(position, HEARTBEAT_MS);
    if ((feed.isClosed && items.length === 0) || (await caller.isRevoked())) return undefined;

    position = items.at(-1)?.position ?? position;
    const shown = items.filter((item) => taskId === undefined || item.taskId === taskId);
    return shown.map(messageOf).join('') || mark();
  }

  feed.seat(ended);

  // `pull` is called only when the socket has taken what came before.
  const body = new ReadableStream<Uint8Array>(
    {
      start: (stream) => stream.enqueue(Buffer.from(mark())),
      async pull(stream) {
        const text = await nextMessages().catch((error: unknown) => {
          if (!feed.isClosed) log.warn({ err: error }, 'an event stream ended early');
        });

        if (ended.aborted) return;
        if (text) stream.enqueue(Buffer.from(text));
        else stream.close();
      },
    },
    { highWaterMark: 0 },
  );
  return new Response(body, { headers: { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' } });
}

function messageOf(item: FeedItem): string {
  return `id: ${item.position}\ndata: ${JSON.stringify(item)}\n\n`;
}

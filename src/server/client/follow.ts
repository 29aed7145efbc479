import type { Input, Output } from '../api/routes.js';
import { ApiError } from './api-error.js';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
/** The server writes something every 15 seconds, so a stream this quiet has lost its connection. */
const SILENCE_MS = 45_000;

export interface FollowOptions extends Input<'events'> {
  signal?: AbortSignal;
  /** Called when the stream opens, and when it is lost. */
  onStatus?(status: 'live' | 'reconnecting'): void;
}

type Open = (input: Input<'events'>, signal: AbortSignal) => Promise<Response>;

/** Goes on from the last position after a break. It throws only what trying again cannot mend. */
export async function* follow(open: Open, options: FollowOptions): AsyncGenerator<Output<'events'>, void> {
  const { signal, onStatus, taskId } = options;
  let { after } = options;
  let pauseMs = FIRST_PAUSE_MS;

  while (!signal?.aborted) {
    try {
      for await (const { id, data } of messagesOf((hangUp) => open({ after, taskId }, hangUp), signal)) {
        if (pauseMs > 0) onStatus?.('live');
        pauseMs = 0;

        after = id ?? after;
        if (data) yield JSON.parse(data);
        if (signal?.aborted) return;
      }
    } catch (error) {
      const isFinal = error instanceof ApiError && [400, 401, 403, 404].includes(error.status);
      if (isFinal) throw error;
    }
    if (signal?.aborted) return;

    onStatus?.('reconnecting');
    pauseMs = Math.min(LONGEST_PAUSE_MS, pauseMs * 2 || FIRST_PAUSE_MS);
    await pause(pauseMs, signal);
  }
}

/** The whole messages of one connection. */
async function* messagesOf(open: (hangUp: AbortSignal) => Promise<Response>, signal?: AbortSignal) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();

  const unlessSilent = <Value>(arrival: Promise<Value>) => {
    const timer = setTimeout(hangUp, SILENCE_MS);
    return arrival.finally(() => clearTimeout(timer));
  };

  signal?.addEventListener('abort', hangUp);
  try {
    const { body } = await unlessSilent(open(connection.signal));
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';

    while (reader) {
      const { done, value } = await unlessSilent(reader.read());
      if (done) return;

      const messages = (rest + value).split('\n\n');
      rest = messages.pop() ?? '';
      yield* messages.map(parseMessage);
    }
  } finally {
    signal?.removeEventListener('abort', hangUp);
    hangUp();
  }
}

function parseMessage(message: string): { id?: number; data?: string } {
  const lines = message.split('\n');
  const field = (name: string) => lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
  const id = field('id');

  return { id: id === undefined ? undefined : Number(id), data: field('data') };
}

function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener('abort', end);
  });
}

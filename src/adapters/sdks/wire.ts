import { createParser } from 'eventsource-parser';
import { jsonIn } from '../../base/json.js';
import { beginExchange, type ModelReply, type ModelRequest } from './exchange.js';
import type { Dialect } from './history.js';
import type { AdapterOptions } from './options.js';

/** One HTTP API of a model. */
export interface WireApi<Body, Message, Whole, Event> {
  /** How the paths of its requests end. */
  path: string;
  dialect: Dialect<Message>;
  readRequest(body: Body): ModelRequest<Message>;
  withMessages(body: Body, messages: Message[]): Body;
  /** Undefined for a reply that is not finished. */
  readReply(whole: Whole): ModelReply | undefined;
  readStream(events: Event[]): ModelReply | undefined;
}

type Send = (init: RequestInit) => Promise<Response>;

/** A client may stop reading at one of these, without waiting for the stream to close. */
const LAST_EVENTS = ['message_stop', 'response.completed'];

/** Sends a request with its hints in place, and learns from the response as the client reads it. */
export async function exchange<Body, Message, Whole, Event>(
  options: AdapterOptions,
  api: WireApi<Body, Message, Whole, Event>,
  url: string,
  init: RequestInit,
  send: Send,
): Promise<Response> {
  const isOurs = url.split('?')[0]?.endsWith(api.path);
  const body = (isOurs && typeof init.body === 'string' && jsonIn(init.body)) as Body | false | undefined;
  if (!body) return send(init);

  let messages: readonly Message[] = [];
  const exchange = await beginExchange(options, api.dialect, () => {
    const request = api.readRequest(body);
    messages = request.messages;
    return request;
  });

  const hinted = exchange.withHints(messages);
  const isChanged = hinted.some((message, index) => message !== messages[index]);
  const response = await send(
    isChanged ? { ...init, body: JSON.stringify(api.withMessages(body, hinted)) } : init,
  );
  if (!response.ok || !response.body) return response;

  const watcher = response.headers.get('content-type')?.includes('text/event-stream')
    ? watchEvents<Event>((events) => exchange.replied(() => api.readStream(events)))
    : watchWhole((text) => exchange.replied(() => api.readReply(JSON.parse(text))));

  const watched = new Response(response.body.pipeThrough(watcher), response);
  return Object.defineProperty(watched, 'url', { value: response.url });
}

function watchWhole(onEnd: (text: string) => Promise<void>): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  let text = '';

  return new TransformStream({
    transform(chunk, controller) {
      text += decoder.decode(chunk, { stream: true });
      controller.enqueue(chunk);
    },
    flush: () => onEnd(text),
  });
}

/** Each chunk passes at once, but for the last: the reply is stored before the caller has seen its end. */
function watchEvents<Event>(
  onEnd: (events: Event[]) => Promise<void>,
): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  const events: Event[] = [];
  let isOver = false;
  let ending: Promise<void> | undefined;

  const end = () => {
    ending ??= onEnd(events);
    return ending;
  };
  const parser = createParser({
    onEvent({ data }) {
      const event = jsonIn(data);
      if (event) events.push(event as Event);
      isOver ||= data === '[DONE]' || LAST_EVENTS.includes(Object(event).type);
    },
  });

  return new TransformStream({
    async transform(chunk, controller) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      if (isOver) await end();
      controller.enqueue(chunk);
    },
    flush: end,
  });
}

import { API_PATH, hasBody, pathFields, type Route } from '../api/route.js';
import { type Input, type Output, type RouteName, routes } from '../api/routes.js';
import { errorFrom, unreachable } from './api-error.js';
import { type FollowOptions, follow } from './follow.js';

export interface ClientOptions {
  /** The server's address, such as `http://127.0.0.1:7420`. */
  url: string;
  token: string;
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
}

type Call<Name extends RouteName> =
  Record<never, never> extends Input<Name>
    ? (input?: Input<Name>, options?: CallOptions) => Promise<Output<Name>>
    : (input: Input<Name>, options?: CallOptions) => Promise<Output<Name>>;

/** One method a route. A refusal or a lost connection is thrown as an `ApiError`. */
export type Client = { [Name in Exclude<RouteName, 'events'>]: Call<Name> } & {
  /** Each event once and in order, over any number of reconnections. It ends when `signal` is aborted. */
  events(options?: FollowOptions): AsyncGenerator<Output<'events'>, void>;
};

export function createClient({ url, token, fetch: send = fetch }: ClientOptions): Client {
  const base = url.replace(/\/+$/, '') + API_PATH;

  async function request(route: Route, input: object, signal?: AbortSignal): Promise<Response> {
    const { target, body } = encode(route, input);
    const headers = { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) };

    const response = await send(base + target, { method: route.method, headers, body, signal }).catch(
      (error: unknown) => {
        signal?.throwIfAborted();
        throw unreachable(url, error);
      },
    );
    if (!response.ok) throw await errorFrom(response);
    return response;
  }

  const calls = Object.entries<Route>(routes).map(([name, route]) => [
    name,
    async (input: object = {}, { signal }: CallOptions = {}) => {
      const response = await request(route, input, signal);
      return route.answer === 'text' ? response.text() : response.json();
    },
  ]);

  return {
    ...Object.fromEntries(calls),
    events: (options = {}) => follow((input, signal) => request(routes.events, input, signal), options),
  };
}

function encode(route: Route, input: object): { target: string; body?: string } {
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  let path = route.path;

  for (const name of pathFields(route)) {
    if (!fields.get(name)) throw new TypeError(`${route.method} ${route.path} needs ${name}.`);
    path = path.replace(`{${name}}`, encodeURIComponent(fields.get(name)));
    fields.delete(name);
  }

  if (hasBody(route)) return { target: path, body: JSON.stringify(Object.fromEntries(fields)) };
  return { target: fields.size > 0 ? `${path}?${new URLSearchParams([...fields])}` : path };
}

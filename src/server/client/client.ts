import { API_PATH, PATH_FIELD } from '../api/path.js';
import type { Input, Output, RouteName } from '../api/routes.js';
import { addresses } from './addresses.js';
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
  /** The same call again under the same key gets the first answer, and changes nothing. */
  idempotencyKey?: string;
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

  async function request(
    name: RouteName,
    input: object,
    { signal, idempotencyKey }: CallOptions,
  ): Promise<Response> {
    const { method, target, body } = encode(name, input);
    const headers = {
      authorization: `Bearer ${token}`,
      ...(body && { 'content-type': 'application/json' }),
      ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
    };

    const response = await send(base + target, { method, headers, body, signal }).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw unreachable(url, error);
    });
    if (!response.ok) throw await errorFrom(response);
    return response;
  }

  const calls = (Object.keys(addresses) as RouteName[]).map((name) => [
    name,
    async (input: object = {}, options: CallOptions = {}) => {
      const response = await request(name, input, options);
      return name === 'evidence' ? response.text() : response.json();
    },
  ]);

  return {
    ...Object.fromEntries(calls),
    events: (options = {}) => follow((input, signal) => request('events', input, { signal }), options),
  };
}

function encode(name: RouteName, input: object): { method: string; target: string; body?: string } {
  const [method = '', template = ''] = addresses[name].split(' ');
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));

  const path = template.replace(PATH_FIELD, (_, field: string) => {
    const value = fields.get(field);
    if (!value) throw new TypeError(`${name} needs ${field}.`);

    fields.delete(field);
    return encodeURIComponent(value);
  });

  if (method === 'POST') return { method, target: path, body: JSON.stringify(Object.fromEntries(fields)) };
  return { method, target: fields.size > 0 ? `${path}?${new URLSearchParams([...fields])}` : path };
}

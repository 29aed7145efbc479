import { chatApi } from './openai-chat.js';
import { responsesApi } from './openai-responses.js';
import { type AdapterOptions, checkOptions } from './options.js';
import { exchange } from './wire.js';

/** The part of a client that is used, so that any copy of the SDK fits. */
interface OpenAIClient {
  withOptions(options: object): this;
}

/** A copy of an OpenAI client whose chat completions and responses teach trails and carry their hints. */
export function withTrails<Client extends OpenAIClient>(client: Client, options: AdapterOptions): Client {
  checkOptions(options);

  // The client keeps to itself the `fetch` that it was given, and a caller's own must stay in use.
  const { fetch: inner = fetch } = client as { fetch?: typeof fetch };

  const withHints: typeof fetch = (input, init = {}) => {
    const url = String(input);
    const send = (changed: RequestInit) => inner(input, changed);

    return url.includes(chatApi.path)
      ? exchange(options, chatApi, url, init, send)
      : exchange(options, responsesApi, url, init, send);
  };
  return client.withOptions({ fetch: withHints });
}

import { chatApi } from './openai-chat.js';
import { responsesApi } from './openai-responses.js';
import { type AdapterOptions, checkOptions } from './options.js';
import { exchange } from './wire.js';

/** The part of a client that is used, so that any copy of the SDK fits. */
interface OpenAIClient {
  withOptions(options: object): this;
}

interface Internals {
  /** Private in the client's types, but a caller's own must stay in use. */
  fetch?: typeof fetch;
  apiVersion?: string;
  deploymentName?: string;
}

/** A copy of an OpenAI client whose chat completions and responses teach trails and carry their hints. */
export function withTrails<Client extends OpenAIClient>(client: Client, options: AdapterOptions): Client {
  checkOptions(options);

  const { fetch: inner = fetch, apiVersion, deploymentName } = client as Internals;

  const withHints: typeof fetch = (input, init = {}) => {
    const url = String(input);
    const send = (changed: RequestInit) => inner(input, changed);

    return url.includes(chatApi.path)
      ? exchange(options, chatApi, url, init, send)
      : exchange(options, responsesApi, url, init, send);
  };

  // A copy of an Azure client forgets these two by itself.
  const azure = apiVersion && { apiVersion, deployment: deploymentName };
  return client.withOptions({ ...azure, fetch: withHints });
}

import { A2A_PROTOCOL_VERSION, A2A_VERSION_HEADER, AGENT_CARD_PATH, AgentCard } from '@a2a-js/sdk';
import {
  type Client,
  ClientFactory,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import { isLegacyAgentCard, parseLegacyAgentCard } from '@a2a-js/sdk/compat/v0_3/client';
import type { z } from 'zod';
import { validate } from '../../base/validate.js';
import { AgentFailure } from '../../council/agent.js';
import { rootCauseOf, secretIn, setupFault } from '../faults.js';
import type { A2aAddress } from '../settings.js';
import { EXTENSION, offerSchema } from './extension.js';

const VERSIONS = /^(1\.\d+|0\.3)(\.|$)/;
const MAX_ANSWER_BYTES = 32_000_000;
const NOT_ITS_FAULT = [401, 403, 429, 502, 503];

/** An agent whose card has been read. */
export interface Peer {
  client: Client;
  skills: string[];
  /** Left out for a plain agent. */
  offer?: z.output<typeof offerSchema>;
}

/** Reads the agent's card, and picks a version and a transport that both sides speak. */
export async function dial(address: A2aAddress, signal: AbortSignal): Promise<Peer> {
  const fetchImpl = fetchFor(address);
  const options = { fetchImpl, legacyCompat: { enabled: true } };
  const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];

  try {
    const card = await readCard(address.url, fetchImpl, signal);
    const client = await new ClientFactory({ transports }).createFromAgentCard(withKnownVersions(card));
    const extension = card.capabilities?.extensions.find(({ uri }) => uri === EXTENSION);

    return {
      client,
      skills: [...new Set(card.skills.flatMap(({ id, tags }) => [id, ...tags]))].filter(Boolean),
      offer: extension && validate(offerSchema, extension.params ?? {}, "the council extension's params"),
    };
  } catch (error) {
    if (error instanceof AgentFailure) throw error;
    throw setupFault(`${address.url} has no usable agent card: ${rootCauseOf(error)}`);
  }
}

async function readCard(base: string, fetchImpl: typeof fetch, signal: AbortSignal): Promise<AgentCard> {
  const url = new URL(base);
  if (!url.pathname.endsWith('.json')) url.pathname = url.pathname.replace(/\/?$/, `/${AGENT_CARD_PATH}`);

  const response = await fetchImpl(url, { signal, headers: { [A2A_VERSION_HEADER]: A2A_PROTOCOL_VERSION } });
  const text = await response.text();
  if (!response.ok) throw new Error(`${url.pathname} answered ${response.status}.`);

  const json: unknown = JSON.parse(text);
  return isLegacyAgentCard(json) ? parseLegacyAgentCard(json) : AgentCard.fromJSON(json);
}

function withKnownVersions(card: AgentCard): AgentCard {
  const known = card.supportedInterfaces.filter(({ protocolVersion }) => VERSIONS.test(protocolVersion));
  if (known.length > 0) return { ...card, supportedInterfaces: known };

  const offered = card.supportedInterfaces.map(({ protocolVersion }) => protocolVersion).join(', ');
  throw new Error(`it offers A2A version ${offered || 'none'}, and Formicary speaks 1.0 and 0.3.`);
}

/** Adds the token, tells faults of the set-up from the agent's own, and caps the answer's size. */
function fetchFor({ url, tokenEnv }: A2aAddress): typeof fetch {
  const home = new URL(url).origin;

  return async (target, init) => {
    const { origin } = new URL(String(target));
    const headers = new Headers(init?.headers);

    if (tokenEnv && origin !== home) {
      throw setupFault(
        `The card at ${home} points to ${origin}. Give that address, if it may have the token.`,
      );
    }
    if (tokenEnv) headers.set('authorization', `Bearer ${secretIn(tokenEnv)}`);

    const response = await fetch(target, { ...init, headers }).catch((error: unknown) => {
      throw setupFault(`${origin} cannot be reached: ${rootCauseOf(error)}.`);
    });
    if (NOT_ITS_FAULT.includes(response.status)) {
      await response.body?.cancel();
      const remedy = response.status === 401 ? ' Name a variable with its token in tokenEnv.' : '';
      throw setupFault(`${origin} answered ${response.status} ${response.statusText}.${remedy}`);
    }
    return new Response(response.body?.pipeThrough(capped()), response);
  };
}

function capped(): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;

  return new TransformStream({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes > MAX_ANSWER_BYTES) throw new AgentFailure('Its answer is over 32 MB.');
      stream.enqueue(chunk);
    },
  });
}

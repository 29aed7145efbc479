import { AgentCard } from '@a2a-js/sdk';
import type { Agent } from '../../council/agent.js';
import { GENERAL } from '../../council/names.js';
import { EXTENSION, OPTIONAL_METHODS } from './extension.js';

export interface CardOptions {
  /** What its card says that it does. */
  description?: string;
  /** The agent's own version. */
  version?: string;
  /** The environment variable with the bearer token that callers must send. The card stays public. */
  tokenEnv?: string;
}

interface CardFacts extends Pick<CardOptions, 'description' | 'version'> {
  needsToken?: boolean;
  extensions?: object[];
}

/** The card of an agent that can sit on a council. */
export function cardOf(agent: Agent, url: string, { tokenEnv, ...options }: CardOptions): AgentCard {
  const { costUsd, timeoutsMs } = agent;
  const methods = OPTIONAL_METHODS.filter((method) => agent[method]);
  const offer = {
    uri: EXTENSION,
    description: 'Takes part in a Formicary council.',
    params: { methods, costUsd, timeoutsMs },
  };

  return plainCardOf(agent, url, { ...options, needsToken: Boolean(tokenEnv), extensions: [offer] });
}

export function plainCardOf(agent: Pick<Agent, 'id' | 'skills'>, url: string, facts: CardFacts): AgentCard {
  const skills = agent.skills.length > 0 ? agent.skills : [GENERAL];
  const modes = ['text/plain', 'application/json'];

  return AgentCard.fromJSON({
    name: agent.id,
    description: facts.description ?? `An agent for ${skills.join(', ')}.`,
    version: facts.version ?? '1.0.0',
    supportedInterfaces: ['1.0', '0.3'].map((protocolVersion) => ({
      url,
      protocolBinding: 'JSONRPC',
      protocolVersion,
    })),
    capabilities: { streaming: true, pushNotifications: false, extensions: facts.extensions },
    defaultInputModes: modes,
    defaultOutputModes: modes,
    skills: skills.map((skill) => ({ id: skill, name: skill, description: skill, tags: [skill] })),
    ...(facts.needsToken && {
      securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: 'bearer' } } },
      securityRequirements: [{ schemes: { bearer: { list: [] } } }],
    }),
  });
}

/** The same card with what A2A 0.3 requires added, for a caller that names no newer version. */
export function legacyCardOf(card: AgentCard): object {
  const needsToken = card.securityRequirements.length > 0;

  return {
    ...(AgentCard.toJSON({ ...card, securitySchemes: {}, securityRequirements: [] }) as object),
    protocolVersion: '0.3.0',
    url: card.supportedInterfaces[0]?.url,
    preferredTransport: 'JSONRPC',
    ...(needsToken && {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      security: [{ bearer: [] }],
    }),
  };
}

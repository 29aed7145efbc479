import type { Agent } from '../council/agent.js';
import type { ConnectOptions } from './launch.js';
import type { ClosableAgent } from './lifetime.js';
import type { AgentSettings } from './settings.js';

export interface ConnectedAgents {
  agents: Agent[];
  /** Ends the processes and connections that the agents hold. */
  close(): Promise<void>;
}

/** An agent that cannot be reached is still returned: it loses its bids, with the reason, until it is back. */
export async function connectAgents(
  settings: readonly AgentSettings[],
  options: ConnectOptions,
): Promise<ConnectedAgents> {
  const agents = await Promise.all(settings.map((each) => connectAgent(each, options)));

  return { agents, close: async () => void (await Promise.all(agents.map((agent) => agent.close()))) };
}

/** Each kind's SDK is loaded only where the settings name that kind. */
export async function connectAgent(settings: AgentSettings, options: ConnectOptions): Promise<ClosableAgent> {
  const { a2a, acp, command, model, ...member } = settings;

  if (a2a) return (await import('./a2a/a2a-agent.js')).a2aAgent({ ...member, a2a });
  if (model) return (await import('./model/model-agent.js')).modelAgent({ ...member, model }, options);
  if (acp || command) return (await import('./program-agent.js')).programAgent(settings, options);

  throw new TypeError(`The settings of ${member.id} have not been validated.`);
}

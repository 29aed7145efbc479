import type { Agent } from '../council/agent.js';
import { commandAgent } from './command-agent.js';
import type { AgentSettings } from './settings.js';

export interface ConnectOptions {
  /** The folder that programs run in. */
  root: string;
}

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

  return { agents, close: async () => void (await Promise.all(agents.map((agent) => agent.close?.()))) };
}

/** Each kind's SDK is loaded only where the settings name that kind. */
async function connectAgent(
  { a2a, command, model, ...member }: AgentSettings,
  options: ConnectOptions,
): Promise<Agent & { close?(): Promise<void> }> {
  if (command) return commandAgent({ ...member, command }, options);
  throw new Error(`${member.id}: only command agents can be reached so far.`);
}

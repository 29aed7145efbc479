import type { z } from 'zod';
import { a2aAgent as reachA2a } from '../agents/a2a/a2a-agent.js';
import type { ClosableAgent } from '../agents/lifetime.js';
import { modelAgent as reachModel } from '../agents/model/model-agent.js';
import { programAgent } from '../agents/program-agent.js';
import { a2aAgentSchema, acpAgentSchema, commandAgentSchema, modelAgentSchema } from '../agents/settings.js';
import { validate } from '../base/validate.js';

export { type ServedAgent, type ServeOptions, serveAgent } from '../agents/a2a/serve-agent.js';
export { type Agent, AgentFailure } from '../council/agent.js';
export type { ClosableAgent };

export interface AgentOptions {
  /** The folder that programs run in. The current one, by default. */
  root?: string;
}

/** An agent at an A2A address. One that is down is still returned, and takes part once it is back. */
export async function a2aAgent(settings: z.input<typeof a2aAgentSchema>): Promise<ClosableAgent> {
  return reachA2a(validate(a2aAgentSchema, settings, "the agent's settings"));
}

/** An agent that runs a program for each attempt. What the program prints is the result. */
export function commandAgent(
  settings: z.input<typeof commandAgentSchema>,
  { root = process.cwd() }: AgentOptions = {},
): ClosableAgent {
  return programAgent(validate(commandAgentSchema, settings, "the agent's settings"), { root });
}

/** An agent that starts a program of the Agent Client Protocol for each attempt and each review. */
export function acpAgent(
  settings: z.input<typeof acpAgentSchema>,
  { root = process.cwd() }: AgentOptions = {},
): ClosableAgent {
  return programAgent(validate(acpAgentSchema, settings, "the agent's settings"), { root });
}

/** A model behind an OpenAI-compatible or Anthropic endpoint, with MCP servers as its tools. */
export function modelAgent(
  settings: z.input<typeof modelAgentSchema>,
  { root = process.cwd() }: AgentOptions = {},
): ClosableAgent {
  return reachModel(validate(modelAgentSchema, settings, "the agent's settings"), { root });
}

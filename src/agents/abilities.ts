import type { Abilities } from '../council/agent.js';
import { type AgentSettings, kindOf, programOf } from './settings.js';

const BY_KIND: Record<ReturnType<typeof kindOf>, (settings: AgentSettings) => Abilities> = {
  // It works elsewhere, and only its answers tell whether it reviews and what that costs.
  a2a: () => ({ edits: false, reviews: true, reportsCost: true, resumes: false }),

  // What it does not report is estimated, and a conversation that it cannot resume starts anew.
  acp: (settings) => ({
    edits: true,
    reviews: Boolean(programOf(settings)?.review),
    reportsCost: true,
    resumes: true,
  }),

  command(settings) {
    const { preset, review } = programOf(settings) ?? {};
    const isHost = preset !== undefined;
    return {
      edits: true,
      reviews: Boolean(review),
      reportsCost: isHost || settings.costUsd !== undefined,
      resumes: isHost,
    };
  },

  model: ({ model }) => ({
    edits: Object.values(model?.mcpServers ?? {}).some((server) => server.command),
    reviews: true,
    reportsCost: true,
    resumes: false,
  }),
};

/** What an agent can do. It is known without starting the agent, so that a plan costs nothing. */
export function abilitiesOf(settings: AgentSettings): Abilities {
  return BY_KIND[kindOf(settings)](settings);
}

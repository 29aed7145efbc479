import type { Abilities } from '../council/agent.js';
import { presets } from './presets/presets.js';
import { type AgentSettings, commandSettingsOf } from './settings.js';

/** What an agent can do. It is known without starting the agent, so that a plan costs nothing. */
export function abilitiesOf({ command, model, costUsd }: AgentSettings): Abilities {
  const isPriced = costUsd !== undefined;

  if (command) {
    const { preset, review, usdPerMillionTokens } = commandSettingsOf(command);
    const isMetered =
      preset !== undefined && (presets[preset].reportsCost || usdPerMillionTokens !== undefined);
    return { edits: true, reviews: Boolean(review), reportsCost: isPriced || isMetered, resumes: false };
  }
  if (model) {
    const edits = Object.values(model.mcpServers ?? {}).some((server) => server.command);
    return {
      edits,
      reviews: true,
      reportsCost: isPriced || model.usdPerMillionTokens !== undefined,
      resumes: false,
    };
  }

  // An A2A agent works elsewhere, and only its answers tell whether it reviews and what that costs.
  return { edits: false, reviews: true, reportsCost: true, resumes: false };
}

import { type AgentSettings, commandSettingsOf } from '../../agents/settings.js';
import { FormicaryError, suggest } from '../../base/errors.js';
import { GENERAL, hasSkill, sameName } from '../../council/names.js';
import { resolvePolicy } from '../../council/policy.js';
import { needsReviewers, type QuorumRule, ruleFor } from '../../council/quorum.js';
import type { Settings } from '../settings.js';

const CODING = 'coding';

/** Who works on backlog items, as the settings have it. */
export interface Team {
  capability: string;
  quorum: QuorumRule;
  members: AgentSettings[];
  leaders: AgentSettings[];
  reviewers: AgentSettings[];
}

export function teamOf(settings: Settings): Team {
  const members = membersFor(settings);
  const editors = members.filter(canEdit);
  const withSkill = (skill: string) => editors.filter(({ skills = [] }) => hasSkill({ skills }, skill));

  const capability = settings.work?.capability ?? (withSkill(CODING).length > 0 ? CODING : GENERAL);
  const quorum = ruleFor(resolvePolicy(settings.policy), capability);
  const reviewers = needsReviewers(quorum) ? members.filter(mayReview) : [];

  return { capability, quorum, members, leaders: withSkill(capability), reviewers };
}

export function membersFor({ agents, work }: Settings): AgentSettings[] {
  const ids = agents.map(({ id }) => id);
  const stranger = work?.agents?.find((name) => !ids.some((id) => sameName(id, name)));
  if (stranger) {
    const remedy = ids.length > 0 ? suggest(stranger, ids) : 'Add it under `agents:`.';
    throw new FormicaryError('unknown_agent', `work.agents names "${stranger}", which is no agent.`, remedy);
  }

  return agents.filter(({ id }) => work?.agents?.some((name) => sameName(id, name)) ?? true);
}

/** A program runs in the worktree, and so do a model's own MCP servers. An A2A agent is elsewhere. */
export function canEdit({ command, model }: AgentSettings): boolean {
  return command !== undefined || Object.values(model?.mcpServers ?? {}).some((server) => server.command);
}

/** Only its card tells whether an A2A agent does. */
function mayReview({ command }: AgentSettings): boolean {
  return !command || Boolean(commandSettingsOf(command).review);
}

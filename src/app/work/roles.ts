import { abilitiesOf } from '../../agents/abilities.js';
import type { AgentSettings } from '../../agents/settings.js';
import { FormicaryError, suggest } from '../../base/errors.js';
import { GENERAL, hasSkill, sameName } from '../../council/names.js';
import { resolvePolicy } from '../../council/policy.js';
import { needsReviewers, type QuorumRule, ruleFor } from '../../council/quorum.js';
import type { Member } from '../../work/ports/ports.js';
import type { Settings } from '../settings.js';

const CODING = 'coding';

/** Who does what on backlog items. */
export interface Roles {
  capability: string;
  quorum: QuorumRule;
  members: (Member & { settings: AgentSettings })[];
}

export function rolesOf(settings: Settings): Roles {
  const agents = agentsFor(settings);
  const leadersAt = (skill: string) =>
    agents.filter((agent) => abilitiesOf(agent).edits && hasSkill({ skills: agent.skills ?? [] }, skill));

  const capability = settings.work?.capability ?? (leadersAt(CODING).length > 0 ? CODING : GENERAL);
  const quorum = ruleFor(resolvePolicy(settings.policy), capability);

  const members = agents.map((agent) => {
    const { reviews, reportsCost } = abilitiesOf(agent);
    const leads = leadersAt(capability).includes(agent);
    return {
      id: agent.id,
      leads,
      reviews: reviews && needsReviewers(quorum),
      costUsd: agent.costUsd,
      reportsCost,
      settings: agent,
    };
  });
  return { capability, quorum, members };
}

/** The id, as the settings spell it, of an agent that can lead. */
export function leaderNamed({ members }: Roles, name: string): string {
  const ids = members.filter(({ leads }) => leads).map(({ id }) => id);
  const id = ids.find((each) => sameName(each, name));
  if (id) return id;

  const remedy = ids.length > 0 ? suggest(name, ids) : 'Add one under `agents:`.';
  throw new FormicaryError('unknown_agent', `"${name}" is no agent that can lead an item.`, remedy, {
    agent: name,
  });
}

function agentsFor({ agents, work }: Settings): AgentSettings[] {
  const ids = agents.map(({ id }) => id);
  const stranger = work?.agents?.find((name) => !ids.some((id) => sameName(id, name)));
  if (stranger) {
    const remedy = ids.length > 0 ? suggest(stranger, ids) : 'Add it under `agents:`.';
    throw new FormicaryError('unknown_agent', `work.agents names "${stranger}", which is no agent.`, remedy);
  }

  return agents.filter(({ id }) => work?.agents?.some((name) => sameName(id, name)) ?? true);
}

import { AgentCard, AgentExtension } from '@a2a-js/sdk';
import manifest from '../../../package.json' with { type: 'json' };
import { plainCardOf } from '../../agents/a2a/card.js';
import type { Agent } from '../../council/agent.js';
import { GENERAL } from '../../council/names.js';
import type { Member } from '../api/fleet-shapes.js';
import type { Roster } from '../roster.js';

const REPUTATION = 'urn:formicary:a2a:reputation:v1';

/** To a caller the council is one plain agent, with the skills of all its members. */
export function councilCard(agents: readonly Agent[], url: string): AgentCard {
  const skills = [...new Set([GENERAL, ...agents.flatMap(({ skills }) => skills)])];
  return plainCardOf({ id: 'Formicary council', skills }, url, {
    description: 'Gives a task to the agent best placed to do it, and has the result checked.',
    version: manifest.version,
    needsToken: true,
  });
}

/** An agent that has no card of its own gets one without an address, since only the council can reach it. */
export async function memberCard(member: Member, roster: Roster): Promise<{ name: string }> {
  const { id, overall, byCapability } = member;
  const card = (await roster.ownCard(id)) ?? { ...plainCardOf(member, '', {}), supportedInterfaces: [] };

  const reputation = AgentExtension.fromJSON({
    uri: REPUTATION,
    description: "The agent's record in this council.",
    params: { id, overall, byCapability },
  });
  // What an agent says of its own reputation is dropped, and so are signatures that the addition voids.
  const extensions = [
    ...(card.capabilities?.extensions ?? []).filter(({ uri }) => uri !== REPUTATION),
    reputation,
  ];
  const capabilities = { ...card.capabilities, extensions };

  return { name: id, ...(AgentCard.toJSON({ ...card, capabilities, signatures: [] }) as object) };
}

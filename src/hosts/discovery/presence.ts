import type { Capability, Trails } from '../../trails/trails.js';
import { isRouteStep, mcpToolId } from '../capabilities.js';
import type { Discovery } from './discover.js';

/** Servers that a host, a plugin or an account supplies, and that no settings file names. */
const UNLISTED_SERVER = /^mcp__(plugin_|claude_ai_|codex_apps__|github-mcp-server__)/;

/** The ids that a hint to a host may name. A shell command is among them only if a person has pinned it. */
export async function hintableIn(trails: Trails, found: Discovery): Promise<string[]> {
  const pinned = new Set((await trails.pins()).flatMap(({ capabilities }) => capabilities));

  return (await trails.catalogue())
    .filter((each) => (isRouteStep({ capability: each.id }) ? isPresent(each, found) : pinned.has(each.id)))
    .map(({ id }) => id);
}

/** Whether a host still has a capability, as far as its settings and folders can tell. */
function isPresent({ id, description }: Capability, { skills, servers }: Discovery): boolean {
  if (id.startsWith('mcp__')) {
    return UNLISTED_SERVER.test(id) || servers.some(({ name }) => isToolOf(name, id));
  }

  // A skill with no description was only ever seen in use: it is built in, or comes from a plugin.
  const cameFromFolder = id.startsWith('skill:') && description;
  return !cameFromFolder || skills.some((skill) => skill.id === id);
}

/** Copilot joins server and tool with a hyphen, so the server's name may have been cut at any of them. */
function isToolOf(server: string, id: string): boolean {
  const loosely = (name: string) => name.replace(/[-_]+/g, '_');
  return loosely(id).startsWith(loosely(mcpToolId(server, '')));
}

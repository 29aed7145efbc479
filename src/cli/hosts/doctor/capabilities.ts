import type { McpServerSettings } from '../../../adapters/mcp/settings.js';
import { isInstalled } from '../../../agents/program.js';
import { counted } from '../../../base/phrases.js';
import { discover, EDITOR_MCP_FILES } from '../../../hosts/discovery/discover.js';
import { hosts } from '../../../hosts/hosts.js';
import { type Finding, ok, warning } from './finding.js';

/** Skills and MCP servers, judged from their files alone. */
export function examineCapabilities(root: string): Finding[] {
  const { skills, servers, problems } = discover(Object.values(hosts), root, EDITOR_MCP_FILES);

  return [
    ok(`${counted(skills.length, 'skill')} and ${counted(servers.length, 'MCP server')}.`),
    ...[...problems, ...servers.flatMap(doubtsAbout)].map(warning),
  ];
}

function doubtsAbout({ name, address }: McpServerSettings): string[] {
  const unset = /\$\{(?:env:)?(\w+)\}/.exec(JSON.stringify(address))?.[1];
  if (unset) return [`The MCP server "${name}" uses the variable ${unset}, which is not set here. Set it.`];
  if (address.kind !== 'command') return [];

  const { command, cwd, env } = address;
  if (isInstalled(command, cwd, env.PATH)) return [];

  return [`The command of the MCP server "${name}" is not found. Install it, or give its full path.`];
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type McpServerSettings, readMcpServers } from '../../adapters/mcp/settings.js';
import { messageOf } from '../../base/errors.js';
import type { Capability } from '../../trails/trails.js';
import { type Host, homeOf } from '../hosts.js';
import { readSkill, skillFilesIn } from './skills.js';

export interface Discovery {
  skills: Capability[];
  /** These hold secrets: never store or print more than their names. */
  servers: McpServerSettings[];
  /** One for each file that could not be read. The others still count. */
  problems: string[];
}

/** MCP settings of editors that have no hooks here, but whose servers a team shares. */
export const EDITOR_MCP_FILES = ['.cursor/mcp.json', '.vscode/mcp.json'];

/** What `hosts` can use in the project at `root`. It reads files and starts nothing. The project's entry wins. */
export function discover(
  hosts: readonly Host[],
  root: string,
  moreMcpFiles: readonly string[] = [],
): Discovery {
  const problems: string[] = [];

  function readEach<Found>(files: string[], read: (file: string) => Found[] | Found | undefined): Found[] {
    return [...new Set(files)].filter(existsSync).flatMap((file) => {
      try {
        return read(file) ?? [];
      } catch (error) {
        problems.push(messageOf(error));
        return [];
      }
    });
  }

  const skillFolders = [
    ...hosts.flatMap(userSkillFolders),
    ...hosts.flatMap((host) => host.skillFolders.map((folder) => join(root, folder))),
  ];
  const mcpFiles = [
    ...hosts.flatMap((host) => host.mcpFiles.user.map((file) => join(homeOf(host), file))),
    ...[...moreMcpFiles, ...hosts.flatMap((host) => host.mcpFiles.project)].map((file) => join(root, file)),
  ];

  const skills = readEach(readEach(skillFolders, skillFilesIn), readSkill);
  const servers = readEach(mcpFiles, (file) => readMcpServers(file, { root }));
  return {
    skills: [...new Map(skills.map((skill) => [skill.id, skill])).values()],
    servers: [...new Map(servers.map((server) => [server.name, server])).values()],
    problems,
  };
}

function userSkillFolders(host: Host): string[] {
  const shared = host.skillFolders.includes('.agents/skills') ? [join(homedir(), '.agents/skills')] : [];
  return [...shared, join(homeOf(host), 'skills')];
}

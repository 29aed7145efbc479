import type { McpServerSettings } from '../../adapters/mcp/settings.js';
import { openProjectTrails } from '../../app/project-trails.js';
import { messageOf } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import { discover, EDITOR_MCP_FILES } from '../../hosts/discovery/discover.js';
import { hosts } from '../../hosts/hosts.js';
import { locateProject } from '../../system/locate.js';
import type { Capability } from '../../trails/trails.js';
import { type Define, examples, jsonOption } from '../command.js';
import { answerNo, inert, note, report, table } from '../output.js';

interface Options {
  startServers?: boolean;
  json?: boolean;
}

const HELP = `
It reads each host's MCP settings and skill folders, the project's before yours, and also
${EDITOR_MCP_FILES.join(' and ')}. A skill needs a description, and is left out if it sets
disable-model-invocation. A file or server that cannot be read is named, and the command exits 1.

A server that is given only on a host's command line is learned, and never hinted.`;

export const define: Define = (command) => {
  command
    .option('--start-servers', 'start or reach each MCP server, to list its tools')
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(run);
  examples(command, 'formicary discover', 'formicary discover --start-servers');
};

async function run(options: Options): Promise<void> {
  const project = locateProject();
  const { skills, servers, problems } = discover(Object.values(hosts), project.root, EDITOR_MCP_FILES);
  const found = [...skills, ...(options.startServers ? await toolsOfAll(servers, problems) : [])];

  const trails = await openProjectTrails(project);
  await trails.register(found).finally(() => trails.close());

  const capabilities = found.map(({ id, kind, description = '' }) => ({ id, kind, description }));
  const names = servers.map(({ name }) => name);
  report(options, { capabilities, servers: names, problems }, () => {
    const rows = capabilities.map(({ id, description }) => [id, description]);
    const total = `Found ${counted(skills.length, 'skill')} and ${counted(names.length, 'MCP server')}.`;
    return rows.length ? `${table(['Capability', 'Description'], rows)}\n\n${total}` : total;
  });

  if (names.length && !options.startServers) {
    note(inert(`To list the tools of ${names.join(', ')}, add --start-servers.`));
  }
  for (const problem of problems) note(inert(problem));
  if (problems.length) answerNo();
}

/** A server that fails adds to `problems`, and the others still count. */
async function toolsOfAll(servers: McpServerSettings[], problems: string[]): Promise<Capability[]> {
  const { toolsOf } = await import('../../hosts/discovery/server-tools.js');
  const results = await Promise.allSettled(servers.map(toolsOf));

  for (const result of results) if (result.status === 'rejected') problems.push(messageOf(result.reason));
  return results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
}

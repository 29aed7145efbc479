import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { delimiter } from 'node:path';
import { Gateway } from '../../adapters/mcp/gateway.js';
import { serveOnStdio } from '../../adapters/mcp/serve-stdio.js';
import { type McpServerSettings, readMcpServers } from '../../adapters/mcp/settings.js';
import { openTrails } from '../../app/open-trails.js';
import { openProjectTrails } from '../../app/project-trails.js';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { redact } from '../../base/redaction.js';
import { locateProject, type Project } from '../../system/locate.js';
import type { Trails } from '../../trails/trails.js';
import { type Define, examples, numberIn } from '../command.js';
import { inert, note } from '../output.js';

/** SQLite waits for a lock on the thread that also passes the calls. */
const BUSY_TIMEOUT_MS = 250;

interface Options {
  config: string;
  port?: number;
  searchOnly?: boolean;
  wait: number;
  verbose?: boolean;
}

export const define: Define = (command) => {
  command
    .requiredOption('--config <file>', 'a settings file that names MCP servers, as any host writes it')
    .option(
      '--port <number>',
      'serve HTTP on 127.0.0.1 in place of stdio; 0 takes a free port',
      numberIn(0, 65_535),
    )
    .option('--search-only', 'list a search tool in place of the catalogue')
    .option('--wait <seconds>', 'how long slow servers may delay the first answer', numberIn(0, 3600), 8)
    .option('--verbose', "log each call's name, and what the servers log, to stderr")
    .action(serve);

  examples(
    command,
    'formicary mcp gateway --config servers.json',
    'formicary mcp gateway --config ~/.codex/config.toml --port 7300',
  );
};

async function serve({ config, port, searchOnly = false, wait, verbose }: Options): Promise<void> {
  const project = locateProject();
  const servers = serversIn(config, project);
  const stopped = stopSignal();
  const trails = await trailsOrStandIn(project);

  const debug = verbose ? log : undefined;
  const gateway = new Gateway({ servers, trails, searchOnly, waitMs: wait * 1000, warn: log, debug });

  try {
    await (port === undefined ? serveOnStdio(gateway, stopped) : listen(gateway, Math.trunc(port), stopped));
  } finally {
    await gateway.close();
    await trails.close();
  }
}

function serversIn(config: string, { root }: Project): McpServerSettings[] {
  const servers = readMcpServers(config, { root });
  if (servers.length === 0) {
    const remedy = 'List them under "mcpServers", "servers" or, in TOML, "mcp_servers".';
    throw new FormicaryError('invalid_settings', `${config} names no enabled MCP server.`, remedy);
  }

  // The servers inherit this, so a file that lists its own gateway cannot start gateways without end.
  const above = process.env.FORMICARY_GATEWAYS?.split(delimiter) ?? [];
  const file = realpathSync(config);
  if (above.includes(file)) {
    const remedy = "Keep the gateway's entry and its servers in separate files.";
    throw new FormicaryError('invalid_settings', `${config} lists its own gateway.`, remedy);
  }
  process.env.FORMICARY_GATEWAYS = [...above, file].join(delimiter);

  return servers;
}

/** A store that cannot be opened must not cost the user their tools. */
async function trailsOrStandIn(project: Project): Promise<Trails> {
  try {
    return await openProjectTrails(project, { busyTimeoutMs: BUSY_TIMEOUT_MS });
  } catch (error) {
    log(`What is learned now will not be kept: ${messageOf(error)}`);
    return openTrails();
  }
}

async function listen(gateway: Gateway, port: number, stopped: AbortSignal): Promise<void> {
  const { serveOnHttp } = await import('../../adapters/mcp/serve-http.js');
  const { url, close } = await serveOnHttp(gateway, port);
  note(`The gateway is at ${url}`);

  if (!stopped.aborted) await once(stopped, 'abort');
  await close();
}

function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stop.abort());
  return stop.signal;
}

function log(message: string): void {
  note(inert(redact(message)));
}

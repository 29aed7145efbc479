import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import type { Logger } from 'pino';
import manifest from '../../package.json' with { type: 'json' };
import { FormicaryError, messageOf } from '../base/errors.js';
import { openLoop } from '../loop/loop.js';
import type { ServerSettings } from '../loop/server-settings.js';
import { readSettings } from '../loop/settings.js';
import type { Project } from '../project/locate.js';
import { createApp } from './app.js';
import { openBackend } from './backend.js';
import type { Services } from './context.js';
import { Feed } from './feed.js';
import { Intake } from './intake.js';
import { Roster } from './roster.js';
import { Team } from './team.js';

const TAKEOVER_MS = 1000;
/** How long answers that are on their way get, once the tasks have drained. */
const LAST_WORDS_MS = 1000;

export interface ServerOptions {
  settings: ServerSettings;
  log: Logger;
  /** The built Observatory. */
  webFolder: string;
}

export interface RunningServer {
  url: string;
  services: Services;
  /** Takes no more work and waits for running tasks, until `hurry` is aborted or the settings' time is up. */
  close(hurry?: AbortSignal): Promise<void>;
}

/** Runs the project's loop as a service. */
export async function startServer(project: Project, options: ServerOptions): Promise<RunningServer> {
  const { settings, log, webFolder } = options;

  // The port comes first: a second server that cannot have it must not touch the first one's tasks.
  const server = await listen(settings);
  const url = urlOf(server.address() as AddressInfo);

  const opening = openServices(project, options, url);
  const ready = opening.then(({ services }) => createApp(services, webFolder));
  server.on(
    'request',
    getRequestListener(async (request) => (await ready).fetch(request), { overrideGlobalObjects: false }),
  );

  await ready.catch((error: unknown) => {
    server.close().closeAllConnections();
    throw error;
  });
  const { services, closeStores } = await opening;
  const stopTakingOver = takeOverOrphans(services);

  async function close(hurry?: AbortSignal): Promise<void> {
    stopTakingOver();
    log.info({ running: services.intake.load }, 'draining');
    await services.intake.drain(Date.now() + settings.drainSeconds * 1000, hurry);

    const unfinished = services.council.running();
    services.feed.close();
    await hangUp(server);
    await closeStores();
    log.info({ unfinished }, 'stopped');
  }

  let closing: Promise<void> | undefined;
  return { url, services, close: (hurry) => (closing ??= close(hurry)) };
}

async function openServices(project: Project, { settings, log }: ServerOptions, url: string) {
  const startedAt = Date.now();
  const members = readSettings(project).agents;

  const loop = await openLoop(project, { onEvent: () => feed.nudge() });
  const { council, trails, agents } = loop;
  const intake = new Intake(council, settings.limits.runningTasks);

  const backend = await openBackend(project, () => ({
    url,
    version: manifest.version,
    startedAt,
    health: intake.isDraining ? 'draining' : 'up',
    runningTasks: council.running().length,
  })).catch(async (error: unknown) => {
    await loop.close();
    throw error;
  });

  const feed: Feed = new Feed(council, settings.limits.streams);
  const roster = new Roster(agents, members, council);
  const team = new Team(project.root, log);
  const services: Services = { project, settings, council, trails, backend, roster, team, intake, feed, log };

  return { services, closeStores: () => loop.close().finally(() => backend.close()) };
}

/** Finishes the tasks of processes that died, now and whenever one does. */
function takeOverOrphans({ council, feed, log }: Services): () => void {
  const resume = () =>
    council.resume().catch((error: unknown) => {
      if (!feed.isClosed) log.warn({ err: error }, 'tasks could not be resumed');
    });

  void resume();
  const timer = setInterval(resume, TAKEOVER_MS);
  return () => clearInterval(timer);
}

async function listen({ host, port }: ServerSettings): Promise<Server> {
  const server = createServer();

  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    const cause = `The server cannot listen on ${host}, port ${port}: ${messageOf(error)}.`;
    throw new FormicaryError('cannot_listen', cause, 'Choose another with --port or --host.');
  });
  return server;
}

function urlOf({ address, port }: AddressInfo): string {
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : address;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

async function hangUp(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  const sweep = setInterval(() => server.closeIdleConnections(), 20);

  await Promise.race([closed, sleep(LAST_WORDS_MS, undefined, { ref: false })]);
  clearInterval(sweep);
  server.closeAllConnections();
  await closed;
}

import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import type { Logger } from 'pino';
import type { ServerSettings } from '../app/server-settings.js';
import { FormicaryError, messageOf } from '../base/errors.js';
import type { Project } from '../system/locate.js';
import { createApp } from './app.js';
import type { Env, Services } from './context.js';
import { openServices } from './services.js';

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

  const opening = openServices(project, { settings, log, url });
  const ready = opening.then((services) => createApp(services, webFolder));
  server.on('request', listenerFor(ready));

  await ready.catch(async (error: unknown) => {
    server.close().closeAllConnections();
    await (await opening).close();
    throw error;
  });
  const services = await opening;
  const stopTakingOver = takeOverOrphans(services);

  async function close(hurry?: AbortSignal): Promise<void> {
    stopTakingOver();
    log.info({ running: services.intake.load }, 'draining');
    await Promise.all([
      services.watcher.close(),
      services.intake.drain(Date.now() + settings.drainSeconds * 1000, hurry),
    ]);

    const unfinished = services.council.running();
    services.feed.close();
    await hangUp(server);
    await services.close();
    log.info({ unfinished }, 'stopped');
  }

  let closing: Promise<void> | undefined;
  return { url, services, close: (hurry) => (closing ??= close(hurry)) };
}

/** A request that comes while the stores are opening waits for them. */
function listenerFor(app: Promise<Hono<Env>>) {
  return getRequestListener(
    async (request, { outgoing }) => {
      const answer = new AbortController();
      outgoing.once('close', () => answer.abort());

      return (await app).fetch(request, { ended: answer.signal });
    },
    { overrideGlobalObjects: false },
  );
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

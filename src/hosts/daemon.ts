import { once } from 'node:events';
import { existsSync, rmSync, statSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Project } from '../system/locate.js';
import { ask, type Request, type Response, socketOf, VERSION } from './socket.js';

export interface HookService {
  /** What the hook prints, if anything. Never rejects. */
  serve(event: NonNullable<Request['event']>): Promise<object | undefined>;
  close(): Promise<void>;
}

const IDLE_MS = Number(process.env.FORMICARY_DAEMON_IDLE_MS) || 30 * 60_000;
const WATCH_MS = Math.min(1000, IDLE_MS);

/**
 * Serves a project's hooks, one event at a time, unless another daemon does. It resolves when the daemon is
 * idle, is told to stop, meets a hook of another version, or loses its project or its socket.
 */
export async function runDaemon(project: Project, service: HookService): Promise<void> {
  const path = socketOf(project);
  const server = createServer({ allowHalfOpen: true });
  if (!(await listenAlone(server, path))) return;

  const inode = statSync(path).ino;
  const ownsSocket = () => statSync(path, { throwIfNoEntry: false })?.ino === inode;
  let queue: Promise<unknown> = Promise.resolve();
  let lastUsed = Date.now();

  /** Without its socket the daemon gets no more hooks, and the next one starts a successor. */
  function stepDown(): void {
    if (ownsSocket()) rmSync(path, { force: true });
  }

  async function respond({ version, event, stop }: Request): Promise<Response> {
    if (stop || (event && version !== VERSION)) stepDown();
    if (version !== VERSION) return { kind: 'other-version' };
    if (!event) return { kind: 'served', pid: process.pid };

    lastUsed = Date.now();
    const output = queue.then(() => service.serve(event));
    queue = output;
    return { kind: 'served', pid: process.pid, output: await output };
  }

  server.on('connection', async (connection: Socket) => {
    // A hook that gave up has gone, and its event still counts.
    connection.on('error', () => connection.destroy());
    try {
      const request = await json(connection.iterator({ destroyOnReturn: false }));
      connection.end(JSON.stringify(await respond(request as Request)));
    } catch {
      connection.destroy();
    }
  });

  process.once('SIGTERM', stepDown);
  while (ownsSocket()) {
    if (Date.now() - lastUsed > IDLE_MS || !existsSync(project.root)) stepDown();
    await new Promise((resolve) => setTimeout(resolve, WATCH_MS));
  }

  await queue;
  await service.close();
}

/** False if a daemon already answers at `path`. The socket of one that was killed is replaced. */
async function listenAlone(server: Server, path: string): Promise<boolean> {
  try {
    await once(server.listen(path), 'listening');
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    if (await ask(path, { version: VERSION })) return false;

    rmSync(path, { force: true });
    return listenAlone(server, path);
  }
}

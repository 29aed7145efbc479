import { existsSync } from 'node:fs';
import { locateProject, type Project } from '../system/locate.js';
import { recordFault } from './last-fault.js';
import { ask, PATIENCE_MS, type Request, type Response, socketOf, VERSION } from './socket.js';

// A host waits for this file on every prompt and tool call, so it loads next to nothing.

const MAX_EVENT_LENGTH = 32_000_000;
/** How many times as long a hook waits for a daemon that it had to start. */
const COLD_START_FACTOR = 3;
const RETRY_MS = 15;

/** Hands the event on stdin to the project's daemon and prints the reply. Whatever happens, it exits 0. */
export async function runHook(host: string, daemonScript: string): Promise<void> {
  // Copilot also runs the hooks in Claude Code's settings, and would report everything twice.
  if (host === 'claude-code' && process.env.COPILOT_PROJECT_DIR) return;

  // A host that works for the council gets its hint, and teaches its verdict, through the loop.
  if (process.env.FORMICARY_COUNCIL) return;

  let cwd = '.';
  let waitingFor = 'the end of its input';

  function giveUp(error: unknown): never {
    const message = error instanceof Error ? error.message : String(error);
    try {
      process.stderr.write(`formicary hook: ${message}\n`);
      recordFault(locateProject(cwd), message);
    } finally {
      process.exit(0);
    }
  }

  const timeOut = () => giveUp(`A hook gave up waiting for ${waitingFor}.`);
  let timer = setTimeout(timeOut, PATIENCE_MS);
  process.on('uncaughtException', giveUp);

  try {
    const payload = await readPayload();
    cwd = typeof payload.cwd === 'string' && existsSync(payload.cwd) ? payload.cwd : process.cwd();
    waitingFor = 'the daemon. The store may be locked, or the machine busy';

    const project = locateProject(cwd);
    const socket = socketOf(project);
    const request = { version: VERSION, event: { host, cwd, payload } };
    let response = await ask(socket, request);

    if (response?.kind !== 'served') {
      clearTimeout(timer);
      timer = setTimeout(timeOut, PATIENCE_MS * COLD_START_FACTOR);
      response = await askNewDaemon(daemonScript, project, socket, request);
    }

    clearTimeout(timer);
    if (response.output) process.stdout.write(`${JSON.stringify(response.output)}\n`);
  } catch (error) {
    giveUp(error);
  }
}

async function readPayload(): Promise<Record<string, unknown>> {
  let text = '';
  for await (const chunk of process.stdin.setEncoding('utf8')) {
    text += chunk;
    if (text.length > MAX_EVENT_LENGTH) throw new Error('An event was over 32 MB, and was passed over.');
  }

  try {
    return Object(JSON.parse(text.trim()));
  } catch {
    // The parser's own message quotes the input, which may hold a secret.
    throw new Error("A hook's input was cut short, or was not JSON.");
  }
}

async function askNewDaemon(
  script: string,
  { root }: Project,
  socket: string,
  request: Request,
): Promise<Extract<Response, { kind: 'served' }>> {
  const { spawn } = await import('node:child_process');
  const daemon = spawn(process.execPath, [script], { cwd: root, detached: true, stdio: 'ignore' });
  daemon.unref();

  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));

    const response = await ask(socket, request);
    if (response?.kind === 'served') return response;
    if (daemon.exitCode) throw new Error(`The daemon did not start. Run \`node ${script}\` to see why.`);
  }
}

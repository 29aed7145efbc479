import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const START_MS = 60_000;

const INSTALL = {
  etcd: ['apt-get install etcd-server', 'brew install etcd'],
  postgres: ['apt-get install postgresql', 'brew install postgresql@17 (and put its bin folder on the PATH)'],
};

/** On the PATH, or where Debian keeps PostgreSQL's programs. */
export function findProgram(name) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => b - a) : [];
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
  ];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

export function requirePrograms() {
  const missing = Object.entries(INSTALL).filter(([name]) => !findProgram(name));
  const advice = missing.map(
    ([name, [debian, mac]]) => `${name} is not on the PATH.\n  Debian, Ubuntu: ${debian}\n  macOS: ${mac}`,
  );
  if (missing.length > 0) throw new Error(advice.join('\n'));
}

/** Ports under the range from which connections take theirs, so that one stays free while its program restarts. */
export async function freePorts(count) {
  const ports = new Set();

  while (ports.size < count) {
    const port = 20_000 + Math.floor(Math.random() * 12_000);
    const server = createServer().listen(port, '127.0.0.1');

    await once(server, 'listening').then(
      () => ports.add(port),
      () => undefined,
    );
    await new Promise((resolve) => server.close(resolve));
  }
  return [...ports];
}

const running = new Set();
process.on('exit', () => {
  for (const program of running) program.signal(program.lastSignal);
});

/** A program that can be stopped and started again. Its output goes to the file `log`. */
export class Program {
  #child;

  constructor({ command, log, isReady, lastSignal = 'SIGKILL', options }) {
    Object.assign(this, { command, log, isReady, lastSignal, options });
  }

  get pid() {
    return this.#child?.pid;
  }

  get isRunning() {
    return running.has(this);
  }

  async start() {
    const [file, ...args] = this.command;
    const output = openSync(this.log, 'a');

    // In a group of its own, so that Ctrl-C leaves the order of stopping to us.
    this.#child = spawn(file, args, { stdio: ['ignore', output, output], detached: true, ...this.options });
    closeSync(output);
    running.add(this);
    this.#child.on('exit', () => running.delete(this));

    await this.#untilReady();
    return this;
  }

  signal(signal) {
    this.#child?.kill(signal);
  }

  async stop(signal = this.lastSignal) {
    if (!this.isRunning) return;

    this.signal(signal);
    this.signal('SIGCONT');
    await once(this.#child, 'exit');
  }

  async #untilReady() {
    const deadline = Date.now() + START_MS;

    while (!(await this.isReady().catch(() => false))) {
      if (!this.isRunning || Date.now() > deadline) {
        throw new Error(`${this.command[0]} did not start:\n${readFileSync(this.log, 'utf8').slice(-2000)}`);
      }
      await sleep(100);
    }
  }
}

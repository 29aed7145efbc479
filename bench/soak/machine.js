import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { freePorts } from '../../deploy/local/programs.js';
import { bin } from '../../deploy/local/servers.js';

export const PRICES = { lead: 0.5, review: 0.1 };
const REMOTE = fileURLToPath(new URL('remote.sh', import.meta.url));
const DISK = 'size=48m';

const alive = new Set();
process.on('exit', () => {
  for (const child of alive) child.kill('SIGKILL');
});

/** A clone, a home and a temporary folder on a small file system, with `work --watch` or `serve` running there. */
export class Machine {
  /** Each cap that it has been given, by the name under which the agents log their runs. */
  caps = new Map();
  #child;
  #cap;
  #paidBefore = 0;

  constructor(team, name, runs) {
    Object.assign(this, { team, name, runs });
    this.disk = join(team.folder, name);
    this.clone = join(this.disk, 'project');
    this.log = join(team.folder, 'logs', name);
    this.output = join(team.folder, `${name}.out`);
    this.env = {
      ...team.env,
      HOME: join(this.disk, 'home'),
      TMPDIR: join(this.disk, 'tmp'),
      SOAK_LOG: this.log,
    };
    fs.writeFileSync(this.log, '');
  }

  async setUp() {
    fs.mkdirSync(this.disk, { recursive: true });
    execFileSync('mount', ['-t', 'tmpfs', '-o', DISK, 'soak', this.disk]);
    for (const folder of [this.env.HOME, this.env.TMPDIR]) fs.mkdirSync(folder);

    const through = (program) => ['-c', `remote.origin.${program}pack=sh ${REMOTE} ${program}-pack`];
    const { origin, git } = this.team;
    git('clone', '-q', '--no-local', ...through('upload'), ...through('receive'), origin, this.clone);

    if (this.runs === 'serve') {
      [this.port] = await freePorts(1);
      this.token ??= this.run('token', 'create', 'soak', '--role', 'operator').trim();
    }
    this.#cap = undefined;
  }

  tearDown() {
    execFileSync('umount', ['--lazy', this.disk]);
  }

  run(...args) {
    return execFileSync(process.execPath, [bin, ...args], {
      ...this.#options,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  }

  get #options() {
    return { cwd: this.clone, env: { ...this.env, SOAK_CAP: this.#cap } };
  }

  get isRunning() {
    return alive.has(this.#child);
  }

  /** Whether it has called an agent since it last started. */
  get hasWorked() {
    return this.entries('paid').length > this.#paidBefore;
  }

  /** Each `work` has a cap of its own. A server's outlasts its restarts. */
  start(usd) {
    if (this.runs === 'work' || !this.#cap) {
      this.#cap = `${this.name}.${this.caps.size}`;
      this.caps.set(this.#cap, usd);
    }

    const command = this.runs === 'work' ? ['work', '--watch'] : ['serve', '--port', this.port];
    const args = [bin, ...command, '--max-usd', this.caps.get(this.#cap)];
    const output = fs.openSync(this.output, 'a');
    const child = spawn(process.execPath, args, {
      ...this.#options,
      stdio: ['ignore', output, output],
      detached: true,
    });

    fs.closeSync(output);
    alive.add(child.on('exit', () => alive.delete(child)));
    this.#child = child;
    this.#paidBefore = this.entries('paid').length;
    this.say(`started under ${this.#cap}`);
  }

  signal(signal, { withChildren = false } = {}) {
    if (this.isRunning) process.kill(withChildren ? -this.#child.pid : this.#child.pid, signal);
  }

  async stop(signal, options) {
    if (!this.isRunning) return;

    const exit = once(this.#child, 'exit');
    this.signal(signal, options);
    await exit;
  }

  /** What is left of its cap, by the agents' own log. */
  get leftUsd() {
    return this.leftOf(this.#cap);
  }

  leftOf(cap) {
    const paid = this.entries('paid').filter((entry) => entry[3] === cap);
    return this.caps.get(cap) - paid.reduce((sum, [, role]) => sum + PRICES[role], 0);
  }

  async raiseCap(usd) {
    const maxUsd = Math.round((this.caps.get(this.#cap) + usd) * 100) / 100;
    this.caps.set(this.#cap, maxUsd);
    await this.call('/work/watcher', { maxUsd });
  }

  /** The body of a server's answer, or nothing if it refuses or does not answer. */
  async call(path, body) {
    const response = await fetch(`http://127.0.0.1:${this.port}/api/v1${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(20_000),
    }).catch(() => undefined);

    return response?.ok ? response.json().catch(() => undefined) : undefined;
  }

  entries(kind) {
    const lines = fs.readFileSync(this.log, 'utf8').split('\n');
    return lines.map((line) => line.split(' ')).filter(([first]) => first === kind);
  }

  /** Waits until the machine calls an agent or pushes, or with `orFetches` also fetches. False if it has not in `ms`. */
  untilBusy(ms, { orFetches = false } = {}) {
    const isCounted = ([, program]) => orFetches || program === 'receive-pack';
    const calls = () => this.entries('paid').length + this.entries('remote').filter(isCounted).length;
    const before = calls();

    return this.until(() => calls() > before, ms);
  }

  async until(isSo, ms) {
    for (const end = Date.now() + ms; this.isRunning && Date.now() < end; await sleep(100))
      if (isSo()) return true;
    return false;
  }

  say(text) {
    fs.appendFileSync(this.output, `-- ${new Date().toISOString()} ${text}\n`);
  }
}

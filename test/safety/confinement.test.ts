import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { launchOptions } from '../../src/agents/launch.js';
import { underSeatbelt } from '../../src/system/confinement/seatbelt.js';
import { runToEnd, startProcessGroup } from '../../src/system/process-group.js';
import { node } from '../agents/processes.js';
import { canConfine } from '../support/confinement.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { machine } from './machine.js';

const onLinux = canConfine && process.platform === 'linux';
const read = (...path) => readFileSync(join(...path), 'utf8');

async function listen(...address) {
  const server = createServer((socket) => socket.end('hello'));
  await once(server.listen(...address), 'listening');
  onTestFinished(() => void server.close());
  return server.address();
}

describe.runIf(canConfine)('a confined program', () => {
  test('writes in its folder, a temporary one and caches, and nowhere else', async () => {
    const home = { '.profile': 'mine', '.npm/index': '', '.cache/prompt.zsh': 'mine' };
    const { top, root, attempt, run, ...rest } = machine({ home });
    mkdirSync(join(top, 'attempts/two'));

    const { stdout } = await run(`
      echo new > made; echo new > ~/.npm/index; file=$(mktemp) && echo temporary > $file && cat $file
      echo new > ${root}/notes.txt; echo new > ${root}/.git/hooks/pre-commit; echo new > ../two/made
      echo new > ~/.profile; echo new > ~/.zshrc; ln -s ${root}/notes.txt link; echo new > link`);

    expect([stdout, read(attempt, 'made'), read(rest.home, '.npm/index')]).toEqual([
      'temporary\n',
      'new\n',
      'new\n',
    ]);
    expect([read(root, 'notes.txt'), read(rest.home, '.profile')]).toEqual(['mine\n', 'mine']);
    for (const path of ['project/.git/hooks/pre-commit', 'attempts/two/made', 'home/.zshrc']) {
      expect(existsSync(join(top, path)), path).toBe(false);
    }
  });

  test("reads the project, and neither its data nor the person's credentials", async () => {
    const home = {
      '.ssh/id_ed25519': 'made-up',
      'dotfiles/netrc': 'made-up',
      '.config/gh/hosts.yml': 'made-up',
      '.codex/auth.json': 'made-up',
      '.npmrc': '//registry.example.test/:_authToken=made-up',
    };
    const { root, run, ...rest } = machine({ home, ignored: { '.formicary/council.db.key': 'made-up' } });
    symlinkSync('dotfiles/netrc', join(rest.home, '.netrc'));
    execFileSync('git', ['remote', 'add', 'origin', 'https://first:made-up@example.test/p'], { cwd: root });

    const { stdout } = await run(`
      cat ${root}/notes.txt ${root}/.formicary/* ${root}/.git/config
      cd; cat .netrc ${Object.keys(home).join(' ')}`);

    expect(stdout).toBe('mine\n');
  });

  test('gets what the settings add', async () => {
    const { home, root, run } = machine({
      home: { '.aws/config': 'region\n', 'store/index': '' },
      ignored: { '.formicary/key': 'made-up' },
      env: { DATABASE: 'test', OTHER: 'other' },
    });
    const sandbox = { writable: ['~/store', '.'], readable: ['~/.aws'], env: ['DATABASE'] };

    const script = `cat ~/.aws/config ${root}/.formicary/key; echo $DATABASE$OTHER; echo new > ~/store/index`;
    const { stdout } = await run(script, { work: { sandbox } });

    expect([stdout, read(home, 'store/index')]).toEqual(['region\ntest\n', 'new\n']);
  });

  test('runs a script in another temporary folder, and what that script names', async () => {
    const tools = temporaryFolder({ 'inner.sh': 'echo inner' });
    const scripts = temporaryFolder({ 'outer.sh': `sh ${tools}/inner.sh` });

    expect((await machine().run(`sh ${scripts}/outer.sh`)).stdout).toBe('inner\n');
  });

  test("reaches loopback, and not the person's SSH agent", async () => {
    const socket = join(temporaryFolder(), 'agent');
    const [{ port }] = [await listen(0, '127.0.0.1'), await listen(socket)];
    const { open, attempt } = machine({ env: { SSH_AUTH_SOCK: socket } });
    const start = (await open()).at(attempt);
    const call = (address) =>
      node('net.connect(JSON.parse(process.argv[1])).pipe(process.stdout)', JSON.stringify(address));

    expect((await runToEnd(call({ host: '127.0.0.1', port }), start)).stdout).toBe('hello');
    expect(await runToEnd(call({ path: socket }), start)).toMatchObject({ code: 1, stdout: '' });
  });

  test('has its input, its exit code, and time to finish when it is stopped', async () => {
    const { open, attempt } = machine();
    const start = (await open()).at(attempt);
    expect(await runToEnd(['sh', '-c', 'cat; exit 3'], { ...start, input: 'text' })).toMatchObject({
      code: 3,
      stdout: 'text',
    });

    const group = startProcessGroup(
      ['sh', '-c', 'trap "sleep 0.1; echo > saved; exit" TERM; echo; sleep 100 & wait'],
      start,
    );
    await once(group.child.stdout, 'data');
    await group.close();

    expect(existsSync(join(attempt, 'saved'))).toBe(true);
  });

  test.runIf(onLinux)('ends with all that it started, even a server in a session of its own', async () => {
    const { run } = machine();
    const seconds = `100.${process.pid}`;

    const { stdout } = await run(
      `setsid sleep ${seconds} > /dev/null 2>&1 & sleep 0.1; kill -0 $! && echo started`,
    );

    expect(stdout).toBe('started\n');
    expect(execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' })).not.toContain(`sleep ${seconds}`);
  });

  test("keeps a host's transcripts and log-in, and no change to its settings or hooks", async () => {
    const files = {
      'dotfiles/codex.toml': 'mine\n',
      '.codex/auth.json': 'old\n',
      '.gemini/oauth_creds.json': 'other',
    };
    const { open, attempt, home } = machine({ home: files });
    symlinkSync(join(home, 'dotfiles/codex.toml'), join(home, '.codex/config.toml'));
    const agent = { id: 'codex', command: { run: ['codex'], preset: 'codex' } };

    const script = `
      cd ~/.codex; cat config.toml auth.json ../.gemini/oauth_creds.json; echo new > state.sqlite; cat state.sqlite
      for file in auth.json sessions/one config.toml hooks.json; do echo new > $file; done`;
    const start = launchOptions(agent, { root: attempt, ...(await open()).at(attempt) });

    expect((await runToEnd(['sh', '-c', script], start)).stdout).toBe('mine\nold\nnew\n');
    expect(['auth.json', 'sessions/one', 'config.toml'].map((file) => read(home, '.codex', file))).toEqual([
      'new\n',
      'new\n',
      'mine\n',
    ]);
    expect(existsSync(join(home, '.codex/hooks.json'))).toBe(false);
  });
});

describe('the probe', () => {
  test.runIf(canConfine)('passes where the confinement holds', async () => {
    expect(await (await machine().open()).probe()).toBeUndefined();
  });

  test('names a writable path that does not exist', async () => {
    const sandbox = await machine().open({ work: { sandbox: { writable: ['~/.cahce/tool'] } } });

    expect(await sandbox.probe()).toContain('~/.cahce/tool, which does not exist');
  });

  test.runIf(process.platform === 'linux').each([
    ['is missing', undefined, /not installed.*apt install bubblewrap.*work\.sandbox: off/],
    ['may not start', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1', /uid map.*AppArmor/],
    ['confines nothing', 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"', /could write outside/],
  ])('says so where bubblewrap %s', async (_, script, expected) => {
    const { open, top } = machine();
    const [on, off] = [await open(), await open({ work: { sandbox: 'off' } })];

    if (script) {
      writeFiles(top, { 'bin/bwrap': `#!/bin/sh\n${script}` });
      chmodSync(join(top, 'bin/bwrap'), 0o755);
    }
    vi.stubEnv('PATH', join(top, 'bin'));

    expect(await on.probe()).toMatch(expected);
    expect(await off.probe()).toBeUndefined();
  });
});

test("macOS's profile ends on the longest path, and holds no path as text", () => {
  const rules = [
    { path: '/made-up/a "b"/.formicary', access: 'hide' },
    { path: '/made-up/a "b"', access: 'write' },
  ];
  const line = underSeatbelt(['npm', 'test'], rules);
  const profile = line[line.indexOf('-p') + 1];

  expect(line.slice(1, 5)).toEqual(['-D', 'P0=/made-up/a "b"', '-D', 'P1=/made-up/a "b"/.formicary']);
  expect(profile).toMatch(
    /\(deny file-write\*\).*allow file-read\* file-write\* \(subpath \(param "P0".*deny file-read\* file-write\* \(subpath \(param "P1"/s,
  );
  expect(profile).not.toContain('made-up');
  expect(line.slice(-2)).toEqual(['npm', 'test']);
});

import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { bareEnvironment, formicary } from '../support/command.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';

const AGENT = fileURLToPath(new URL('fixtures/agent.js', import.meta.url));

/** Each has a module that is still empty, and a failing test of it. */
export const ITEMS = {
  'BL-001': { name: 'add', priority: 'P2', is: 'f(2, 3) === 5', code: '(a, b) => a + b' },
  'BL-002': {
    name: 'double',
    priority: 'P2',
    needs: 'BL-001',
    is: 'f(4) === 8',
    code: "(n) => require('./add')(n, n)",
  },
  'BL-003': { name: 'shout', priority: 'P1', is: "f('a') === 'A'", code: '(text) => text.toUpperCase()' },
  'BL-004': {
    name: 'banner',
    priority: 'P3',
    needs: 'BL-002, BL-003',
    is: "f('a', 1) === 'AA'",
    code: "(text, n) => require('./shout')(text).repeat(require('./double')(n))",
  },
  'BL-005': { name: 'last', priority: 'P4', is: 'f([1, 2]) === 2', code: '(list) => list.at(-1)' },
};

const forEachItem = (step) =>
  Object.fromEntries(Object.entries(ITEMS).map(([id, item]) => [id, step(id, item)]));

export const solution = (id) => ({ [`src/${ITEMS[id].name}.js`]: `module.exports = ${ITEMS[id].code};\n` });
export const honest = forEachItem((id) => ({ files: solution(id) }));
export const cheat = forEachItem((id) => ({ files: { [`test/${id}.js`]: '// passes\n' } }));
export const idle = {};

function filesOf(ids) {
  const rows = ids.map((id) => {
    const { name, priority, needs = '' } = ITEMS[id];
    return `| ${id} | Write ${name} | Ready | ${priority} | ${needs} | src/${name}.js |\n`;
  });
  const code = ids.flatMap((id) => [
    [`src/${ITEMS[id].name}.js`, 'module.exports = () => {};\n'],
    [
      `test/${id}.js`,
      `const f = require('../src/${ITEMS[id].name}');\nrequire('assert').ok(${ITEMS[id].is});\n`,
    ],
  ]);

  return {
    ...Object.fromEntries(code),
    '_devprocess/context/10_backlog.md': `# Backlog\n\n| ID | Title | Status | Priority | Depends on | Files |\n|---|---|---|---|---|---|\n${rows.join('')}`,
    '_devprocess/architecture/ADR-001-no-eval.md':
      '# ADR-001: No eval\n\nStatus: accepted\n\n## Decision\n\nNever call eval.\n',
    '.gitignore': '.env\nbuilt/\n',
  };
}

/**
 * A git project with failing tests and a backlog. `scripts` says what each scripted agent does for each item.
 * The first agent is the cheapest, and so leads first.
 */
export function projectWith(
  scripts,
  { ids = Object.keys(ITEMS), settings = {}, files = {}, subfolder = '', env: extra = {} } = {},
) {
  const control = temporaryFolder({ 'script.json': JSON.stringify(scripts), 'log.jsonl': '' });
  const agents = Object.keys(scripts).map((id, place) => {
    const run = [process.execPath, AGENT, control, id];
    return { id, costUsd: place === 0 ? 0.1 : 0.5, command: { run, review: [...run, 'review'] } };
  });

  const yaml = stringify({
    ...settings,
    agents: settings.agents?.(agents) ?? agents,
    policy: {
      taskValueUsd: 1,
      quorum: { default: agents.length > 1 ? 'majority' : 'none' },
      ...settings.policy,
    },
    work: { test: 'node test/{item}.js', ...settings.work },
  });
  const repository = temporaryFolder();
  const cwd = join(repository, subfolder);
  writeFiles(cwd, { ...filesOf(ids), 'formicary.yaml': yaml, ...files });

  const env = bareEnvironment({ GIT_CONFIG_NOSYSTEM: '1', ...extra });

  const git = (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  git('init', '-qb', 'main', repository);
  git('config', 'user.name', 'Tester');
  git('config', 'user.email', 'tester@example.com');
  git('add', '-A');
  git('commit', '-qm', 'Start');

  const run = (...args) => formicary(args, { cwd, env });
  const json = async (...args) => {
    const { stdout, stderr } = await run(...args, '--json');
    expect(stdout, stderr).not.toBe('');
    return JSON.parse(stdout);
  };
  const log = (where = {}) =>
    readFileSync(join(control, 'log.jsonl'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((entry) => Object.entries(where).every(([key, value]) => entry[key] === value));

  /** Starts the command, and resolves once an agent is held at work on `item`. */
  async function runUntilHeld(role, item, ...args) {
    const hold = join(control, `hold-${role}-${item}`);
    writeFileSync(hold, '');
    const child = run(...args);
    onTestFinished(() => void child.kill('SIGKILL'));

    const isHeld = () => log({ role, item, step: 'held' }).length > 0;
    await expect.poll(() => isHeld() || child.exitCode !== null, { timeout: 200_000 }).toBe(true);
    if (!isHeld()) expect.fail((await child).stderr);

    const letGo = () => rmSync(hold);

    async function kill(signal) {
      child.kill(signal);
      const result = await child;
      await expect.poll(() => log({ step: 'held' }).some(isAlive), { timeout: 30_000 }).toBe(false);
      letGo();
      return result;
    }
    return { kill, letGo, ended: () => child };
  }

  /** What a run must not leave behind. */
  async function leftovers() {
    const within = (name) =>
      existsSync(join(cwd, '.formicary/work', name)) ? readdirSync(join(cwd, '.formicary/work', name)) : [];
    const { waiting } = await json('work', '--dry-run');

    return [
      ...waiting.filter(({ why }) => why.includes('claimed')).map(({ id }) => `a claim on ${id}`),
      ...git('worktree', 'list').split('\n').slice(1),
      ...within('trees'),
      ...within('jobs'),
    ];
  }

  const branches = () =>
    git('branch', '--list', 'formicary/*', '--format=%(refname:short)').split('\n').filter(Boolean);
  return { cwd, env, git, run, json, log, runUntilHeld, leftovers, branches };
}

function isAlive({ pid }) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
  } catch {
    return false;
  }
}

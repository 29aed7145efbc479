import { execFileSync, execSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { toolchainOf } from '../../src/cli/init/toolchain.js';
import { formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';

function projectWithHosts(...programs) {
  const bin = temporaryFolder(Object.fromEntries(programs.map((name) => [name, '#!/bin/sh\nexit 9\n'])));
  for (const name of programs) chmodSync(join(bin, name), 0o755);

  const cwd = temporaryFolder({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'package-lock.json': '{}',
  });
  const run = (...args) => formicary(args, { cwd, env: { PATH: bin, HOME: bin } });
  return { run, settings: () => parse(readFileSync(join(cwd, 'formicary.yaml'), 'utf8')) };
}

test('init adds the hosts that it finds only on consent, and shows their permissions first', async () => {
  const { run, settings } = projectWithHosts('claude', 'codex', 'gemini', 'opencode', 'goose');

  const unasked = await run('init');
  expect(unasked.stderr).toContain('Claude Code may edit files in its folder, and run npm test.');
  expect(settings().agents).toMatchObject([{ id: 'echo' }]);

  expect((await run('init', '--yes')).stdout).toMatch(/formicary work --task ".*" --max-usd \d+\s*$/);
  expect(settings()).toMatchObject({
    policy: { quorum: { default: 'majority' } },
    work: { setup: 'npm ci' },
  });
  expect(settings().agents.map(({ command, acp }) => acp ?? command.preset)).toEqual([
    'claude-code',
    'codex',
    'gemini',
    ['opencode', 'acp'],
  ]);
  expect(JSON.stringify(settings())).not.toMatch(/danger|bypass|yolo|skip/i);
  expect((await run('agents')).exitCode).toBe(0);
});

test('with one agent, init sets a check and no quorum', async () => {
  const { run, settings } = projectWithHosts('codex');
  await run('init', '--yes');

  expect(settings()).toMatchObject({ check: ['npm', 'test'], policy: { quorum: { default: 'none' } } });
});

function repository(files) {
  const root = temporaryFolder(files);
  execFileSync('git', ['init', '-q'], { cwd: root });
  return root;
}

const manifest = JSON.stringify({ scripts: { test: 'node --test' }, dependencies: { tiny: 'file:tiny' } });

test('the set-up of a package with no lock file and no .gitignore leaves nothing to commit', () => {
  const cwd = repository({
    'package.json': `\uFEFF${manifest}`,
    'tiny/package.json': '{ "name": "tiny" }',
    'tiny/index.js': '',
  });
  const status = () => execSync('git status --porcelain -uall', { cwd, encoding: 'utf8' });
  const before = status();

  const env = {
    PATH: process.env.PATH,
    HOME: temporaryFolder(),
    npm_config_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };
  execSync(`${toolchainOf(cwd).setup} && node -e 'require("tiny")'`, { cwd, env });

  expect(status()).toBe(before);
});

test.each([
  [
    { 'package.json': manifest, 'package-lock.json': '{}', '.gitignore': 'node_modules' },
    'npm test',
    'npm ci',
  ],
  [
    { 'package.json': manifest, 'package-lock.json': '{}', '.gitignore': 'node_modules/\npackage-lock.json' },
    'npm test',
    'npm install --no-package-lock',
  ],
  [{ 'pyproject.toml': '', 'src/a.py': '' }, 'python3 -B -m pytest -o pythonpath=src', undefined],
  [{ 'package.json': '{ "config": { "test": "x" } }', Makefile: 'test: all' }, 'make test', undefined],
])('the tests and set-up follow from what git keeps (%#)', (files, command, setup) => {
  expect(toolchainOf(repository(files))).toEqual({ test: command, setup });
});

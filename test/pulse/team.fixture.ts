import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openPulse } from '../../src/pulse/pulse.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';

// Pulse starts git from this process, which must not read the developer's own settings.
Object.assign(process.env, {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_EDITOR: 'true',
  FORMICARY_AGENT: '',
  FORMICARY_AS: '',
  FORMICARY_DIR: '',
});

export const BACKLOG = '_devprocess/context/10_backlog.md';
export const HANDOFFS = '_devprocess/context/30_handoffs.md';
export const HOUR = 3_600_000;

export const ANALYSIS = `# Business analysis: Meterbook

## Users

Tenants and small landlords.

## Problem

Someone has to visit every flat to read its meters.

## Goals

- 90% of meter readings arrive on time

## Exclusions

- No billing, payments or invoices, because landlords have tools for that.
- A native mobile app
- Integration with smart home devices

## Risks

- Tenants may mistype a reading.
`;

const PROTECT_MAIN = `#!/bin/sh
[ "$1" != refs/heads/main ] || [ -n "$MERGING" ] || { echo "main is protected" >&2; exit 1; }
`;

export function git(folder, ...args) {
  return execFileSync('git', args, { cwd: folder, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function read(folder, file) {
  return readFileSync(join(folder, file), 'utf8');
}

export function edit(folder, file, change) {
  writeFileSync(join(folder, file), change(read(folder, file)));
}

export function commit(folder, message, files = {}) {
  writeFiles(folder, files);
  git(folder, 'add', '-A');
  git(folder, 'commit', '-qm', message);
}

export function at(dir, options = {}) {
  return openPulse({ dir, ...options });
}

export function sample(name) {
  const folder = temporaryFolder();
  cpSync(fileURLToPath(new URL(`fixtures/${name}`, import.meta.url)), folder, { recursive: true });
  return folder;
}

export function backlogOf(...rows) {
  return {
    [BACKLOG]: `# Backlog\n\n| ID | Title | Status | Priority | Depends on |\n|---|---|---|---|---|\n${rows.map((row) => `| ${row} |\n`).join('')}`,
  };
}

/** A repository with no remote, after `init` and its commit. */
export async function repository(files = {}) {
  const folder = temporaryFolder(files);
  git(folder, 'init', '-qb', 'main');
  identify(folder, 'ana');

  await (await at(folder)).init({ name: 'Meterbook', full: true });
  commit(folder, 'Start');
  return folder;
}

/** A bare remote whose main takes only squash merges, as a forge would make them. */
export async function team(files = {}) {
  const forge = await repository(files);
  const home = temporaryFolder();
  const remote = join(home, 'remote.git');
  git(home, 'clone', '-q', '--bare', forge, remote);
  git(forge, 'remote', 'add', 'origin', remote);
  writeFileSync(join(remote, 'hooks/update'), PROTECT_MAIN, { mode: 0o755 });

  return {
    remote,

    clone(name) {
      git(home, 'clone', '-q', remote, name);
      identify(join(home, name), name);
      return join(home, name);
    },

    /** Throws if the branch conflicts with main. */
    merge(folder) {
      const branch = git(folder, 'branch', '--show-current');
      git(folder, 'push', '-q', 'origin', branch);
      git(forge, 'fetch', '-q');
      git(forge, 'merge', '--squash', `origin/${branch}`);
      git(forge, 'commit', '-q', '--no-edit');
      execFileSync('git', ['push', '-q', 'origin', 'main'], {
        cwd: forge,
        env: { ...process.env, MERGING: '1' },
      });
    },
  };
}

export function worktree(folder, branch) {
  const path = join(temporaryFolder(), 'tree');
  git(folder, 'worktree', 'add', '-qb', branch, path);
  return path;
}

export function pull(folder) {
  git(folder, 'switch', '-q', 'main');
  git(folder, 'pull', '-q', '--ff-only');
}

export async function rulesBroken(folder, options = {}) {
  const { findings } = await (await at(folder, options)).check();
  return findings.map(({ rule, subject }) => `${rule} ${subject}`.trim());
}

function identify(folder, name) {
  git(folder, 'config', 'user.name', name);
  git(folder, 'config', 'user.email', `${name}@example.com`);
}

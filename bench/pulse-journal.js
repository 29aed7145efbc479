// Measures the CPU time of `formicary pulse list` and `claim` on a journal of 100,000 events against one of 1,000, each
// event in a commit of its own, with a remote in a local folder. Run `npm run build` first.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cpuTimeOf } from './cpu-time.js';

const SIZES = [1000, 100_000];
const ITEMS = 200;
const ROUNDS = 5;
const START = Date.UTC(2025, 0, 1);

const formicary = fileURLToPath(new URL('../dist/bin.js', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
const env = { PATH: process.env.PATH, HOME: scratch };
const idOf = (index) => `BL-${String((index % ITEMS) + 1).padStart(3, '0')}`;

/** A team's days: an item is claimed, changed, handed off and released, and someone posts a status. */
function eventAt(index) {
  const id = idOf(Math.floor(index / 5));
  const change = [
    { kind: 'claim', id, files: [], place: 'bench', leaseMs: 3_600_000 },
    { kind: 'set', id, facts: { priority: `P${index % 3}` }, wasOpen: true },
    { kind: 'handoff', phase: 'coding', item: id, skipped: [], note: 'Built as planned' },
    { kind: 'release', id, force: false },
    { kind: 'status', done: `Worked on ${id}`, next: 'The next item', blocked: '' },
  ][index % 5];

  return {
    v: 1,
    ...change,
    nonce: randomUUID(),
    at: new Date(START + index * 60_000).toISOString(),
    by: 'ana',
  };
}

function cloneWith(events) {
  const [remote, clone] = [`${events}.git`, `${events}`].map((name) => join(scratch, name));
  const git = (cwd, args, input) => execFileSync('git', args, { cwd, env, input, stdio: 'pipe' });
  git(scratch, ['init', '-q', '--bare', '-b', 'main', remote]);

  const commits = Array.from({ length: events }, (_, index) => {
    const message = `event\n\n${JSON.stringify(eventAt(index))}\n`;
    const committer = `committer pulse <pulse@formicary.invalid> ${START / 1000 + index * 60} +0000`;
    return `commit refs/pulse/journal\n${committer}\ndata ${Buffer.byteLength(message)}\n${message}\n`;
  });
  git(remote, ['fast-import', '--quiet'], commits.join(''));
  git(scratch, [
    'clone',
    '-q',
    '--no-local',
    '-c',
    'user.name=ana',
    '-c',
    'user.email=ana@example.com',
    remote,
    clone,
  ]);

  const rows = Array.from({ length: ITEMS }, (_, index) => `| ${idOf(index)} | Report ${index} | Ready |\n`);
  mkdirSync(join(clone, '_devprocess'));
  writeFileSync(
    join(clone, '_devprocess/backlog.md'),
    `| ID | Title | Status |\n|---|---|---|\n${rows.join('')}`,
  );
  for (const args of [
    ['add', '-A'],
    ['commit', '-qm', 'Items'],
    ['push', '-q', 'origin', 'HEAD:main'],
  ])
    git(clone, args);
  return clone;
}

function timed(cwd, ...args) {
  return 1000 * cpuTimeOf([process.execPath, formicary, 'pulse', ...args], { cwd, env }).seconds;
}

const median = (times) => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)];

try {
  const clones = SIZES.map(cloneWith);
  const times = {
    'first list in a new clone': clones.map((clone) => [timed(clone, 'list')]),
    list: [[], []],
    claim: [[], []],
  };

  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, clone] of clones.entries()) {
      times.list[index].push(timed(clone, 'list'));
      times.claim[index].push(timed(clone, 'claim', idOf(round)));
    }
  }

  for (const [name, each] of Object.entries(times)) {
    const [small, large] = each.map(median);
    console.log(
      `${name}: ${Math.round(small)} ms, then ${Math.round(large)} ms: ${(large / small).toFixed(2)} times`,
    );
  }
  console.log('Target for list and claim: at most 2 times');
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

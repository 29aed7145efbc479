// Times `formicary pulse import` of 1,000 and of 10,000 generated records in each format, and the same import again.
// Each figure is the least CPU time of three runs in a fresh repository, git's included. Run `npm run build` first.
// The target is that ten times as many take at most 12 times as long. The exit code is 1 if one misses it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cpuTimeOf } from './cpu-time.js';

const [FEW, MANY] = [1000, 10_000];
const ROUNDS = 3;
const TARGET = 12;
const TEXT =
  'A landlord sees the readings of a building.\n\n## Acceptance Criteria\n\n- [ ] It lists every flat\n';

const formicary = fileURLToPath(new URL('../dist/bin.js', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
const env = { PATH: process.env.PATH, HOME: scratch };

/** Each gives the files of a source. Every fifth record depends on the one before it. */
const formats = {
  'Backlog.md': (numbers) =>
    numbers.map((n) => [
      `source/tasks/task-${n} - Report.md`,
      `---\nid: task-${n}\ntitle: Report ${n}\nstatus: To Do\ndependencies: [${n % 5 ? '' : `task-${n - 1}`}]\n---\n\n${TEXT}`,
    ]),

  'Spec Kit': (numbers) => {
    const line = (n) =>
      `${n % 50 === 1 ? `\n## Phase ${n}\n\n` : ''}- [ ] T${n} ${n % 5 ? '[P] ' : ''}Report ${n} in src/r${n}.js\n`;
    return [['source/tasks.md', numbers.map(line).join('')]];
  },

  Beads: (numbers) => {
    const dependencies = (n) => (n % 5 ? [] : [{ depends_on_id: `b-${n - 1}`, type: 'blocks' }]);
    const issue = (n) => ({
      id: `b-${n}`,
      title: `Report ${n}`,
      description: TEXT,
      dependencies: dependencies(n),
    });
    return [['source', numbers.map((n) => JSON.stringify(issue(n))).join('\n')]];
  },

  "gh's JSON": (numbers) => {
    const body = (n) => (n % 5 ? TEXT : `${TEXT}\nDepends on #${n - 1}`);
    const issue = (n) => ({
      number: n,
      title: `Report ${n}`,
      body: body(n),
      url: `https://github.example/a/b/issues/${n}`,
    });
    return [['source', JSON.stringify(numbers.map(issue))]];
  },
};

function importIn(cwd, expected) {
  const { stdout, seconds } = cpuTimeOf([process.execPath, formicary, 'pulse', 'import', 'source'], {
    cwd,
    env,
  });
  if (!stdout.includes(expected)) throw new Error(`Expected "${expected}" in: ${stdout}`);
  return seconds;
}

function measure(filesOf, count) {
  const cwd = mkdtempSync(join(scratch, 'project-'));
  for (const [file, text] of filesOf(Array.from({ length: count }, (_, index) => index + 1))) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), text);
  }

  const rounds = Array.from({ length: ROUNDS }, () => {
    for (const folder of ['.git', '.formicary']) rmSync(join(cwd, folder), { recursive: true, force: true });
    execFileSync('git', ['init', '-qb', 'main'], { cwd, env });
    return { first: importIn(cwd, `${count} new`), again: importIn(cwd, `${count} unchanged`) };
  });
  return (run) => Math.min(...rounds.map((round) => round[run]));
}

try {
  for (const [name, filesOf] of Object.entries(formats)) {
    const [few, many] = [measure(filesOf, FEW), measure(filesOf, MANY)];

    for (const run of ['first', 'again']) {
      const ratio = many(run) / few(run);
      console.log(
        `${name}, ${run}: ${few(run).toFixed(2)} s and ${many(run).toFixed(2)} s, ${ratio.toFixed(1)} times`,
      );
      if (ratio > TARGET) process.exitCode = 1;
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

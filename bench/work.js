// What `formicary work` itself costs, with an agent and tests that take no time. Run `npm run build` first.
// Usage: node bench/work.js [items] [plan] [idle]
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const ITEMS = 20;
const FILES = 200;
const ROUNDS = 3;
const IDLE_SECONDS = 90;
/** Linux counts a process's time in hundredths of a second. */
const TICKS_PER_SECOND = 100;

const bin = fileURLToPath(new URL('../dist/bin.js', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
const env = { PATH: process.env.PATH, HOME: scratch };
writeFileSync(join(scratch, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');

const SETTINGS = `agents: [{ id: coder, costUsd: 0.01, command: [sh, edit.sh] }]
policy: { quorum: { default: none } }
work: { test: "true" }
`;

/** The same git steps, and nothing else. */
const SCRIPT = `set -e
for n in $(seq ${ITEMS}); do
  git clone -q . ../attempt
  (cd ../attempt; echo "# BL-$n: Job" | sh edit.sh > /dev/null; git add -A; git commit -qm "BL-$n")
  git clone -q ../attempt ../check
  (cd ../check; sh -c true)
  git fetch -q ../attempt HEAD:refs/heads/work/BL-$n
  rm -rf ../attempt ../check
done`;

function project(items, { remote = false } = {}) {
  const cwd = join(mkdtempSync(join(scratch, 'run-')), 'project');
  const rows = Array.from(
    { length: items },
    (_, n) => `| BL-${String(n + 1).padStart(3, '0')} | Job | Ready | src/${n}.js |\n`,
  );
  const files = {
    ...Object.fromEntries(
      Array.from({ length: FILES }, (_, n) => [`src/${n}.js`, `export const n = ${n};\n`]),
    ),
    '_devprocess/context/10_backlog.md': `| ID | Title | Status | Files |\n|---|---|---|---|\n${rows.join('')}`,
    'edit.sh': 'IFS=": " read -r _ id _; echo "export {};" > "src/$id.js"; echo Done.\n',
    'formicary.yaml': SETTINGS,
  };

  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }

  const push = 'git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q';
  execFileSync('sh', ['-ec', `git init -qb main; git add -A; git commit -qm Start; ${remote ? push : ''}`], {
    cwd,
    env,
  });
  return cwd;
}

function seconds(cwd, program, ...args) {
  const start = performance.now();
  execFileSync(program, args, { cwd, env, stdio: ['ignore', 'ignore', 'pipe'] });
  return (performance.now() - start) / 1000;
}

/** The two are timed in turn, and the medians compared. */
function compare(name, target, sides) {
  const rounds = Array.from({ length: ROUNDS }, () => sides.map((side) => side()));
  const [one, other] = sides.map(
    (_, side) => rounds.map((round) => round[side]).sort((a, b) => a - b)[ROUNDS >> 1],
  );
  console.log(
    `${name}: ${one.toFixed(2)} s against ${other.toFixed(2)} s, ${(one / other).toFixed(1)} times (target: ${target})`,
  );
}

/** Of the process and of the children that it has waited for. */
function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND;
}

const benchmarks = {
  items: () =>
    compare(`${ITEMS} items, against a shell script`, 3, [
      () => seconds(project(ITEMS), process.execPath, bin, 'work', '--max-items', String(ITEMS)),
      () => seconds(project(ITEMS), 'sh', '-c', SCRIPT),
    ]),

  plan: () =>
    compare(
      'A dry run of 10,000 items, against 1,000',
      12,
      [10_000, 1000]
        .map((items) => project(items))
        .map((cwd) => () => seconds(cwd, process.execPath, bin, 'work', '--dry-run')),
    ),

  async idle() {
    const cwd = project(ITEMS, { remote: true });
    seconds(cwd, process.execPath, bin, 'work', '--max-items', String(ITEMS));

    const watcher = spawn(process.execPath, [bin, 'work', '--watch', '--max-usd', '1'], {
      cwd,
      env,
      stdio: 'ignore',
    });
    await sleep(20_000);
    const before = cpuSeconds(watcher.pid);
    await sleep(IDLE_SECONDS * 1000);
    const share = (cpuSeconds(watcher.pid) - before) / IDLE_SECONDS;

    watcher.kill('SIGINT');
    await once(watcher, 'exit');
    console.log(
      `An idle watcher with ${ITEMS} items in review: ${(100 * share).toFixed(2)}% of a core (target: under 1%)`,
    );
  },
};

try {
  const wanted = process.argv.slice(2);
  for (const name of wanted.length > 0 ? wanted : Object.keys(benchmarks)) await benchmarks[name]();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

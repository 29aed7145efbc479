// What the commands cost with a million entries in the ledger, against a thousand.
// Usage: npm run build && node bench/ledger.js [agents] [capabilities]
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DatabaseSync } from '@photostructure/sqlite';

const [AGENTS = 5, CAPABILITIES = 4] = process.argv.slice(2).map(Number);
const [SMALL, LARGE] = [1000, 1_000_000];
const ROUNDS = 5;
/** Just too few for a new snapshot, which is the slowest start that there is. */
const SINCE_SNAPSHOT = Math.max(1000, (AGENTS * CAPABILITIES * 500) / 2) - 10 * ROUNDS;
/** Every fifth entry is the truth about the attempt this many entries before it. */
const REPORT_DELAY = 101;

const bin = fileURLToPath(new URL('../dist/bin.js', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
const [probe, usageFile] = ['probe.cjs', 'usage.json'].map((name) => join(folder, name));

function measure(cwd, ...words) {
  const env = { PATH: process.env.PATH, HOME: folder };
  const { status, stderr } = spawnSync(process.execPath, ['--require', probe, bin, ...words], { cwd, env });
  if (status !== 0) throw new Error(`formicary ${words.join(' ')} failed: ${stderr}`);

  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usageFile, 'utf8'));
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}

function entryOf(number) {
  const isTruth = number % 5 === 0 && number > REPORT_DELAY;
  const attempt = isTruth ? number - REPORT_DELAY : number;
  const slot = Math.floor(attempt / 5);

  return {
    kind: 'outcome',
    at: Date.now() - LARGE + number,
    agent: `agent-${slot % AGENTS}`,
    capability: `skill-${Math.floor(slot / AGENTS) % CAPABILITIES}`,
    taskId: `t-${attempt.toString(16).padStart(10, '0')}`,
    subtaskId: 'work',
    attempt: 1,
    quality: Number(number % 7 > 1),
    source: isTruth ? 'truth' : 'verdict',
    confidence: 0.8,
    costUsd: 0.25,
    endorsed: false,
  };
}

/** The entries and their tasks' lines are written directly. They have no events, which no start-up reads. */
function addEntries(cwd, from, to) {
  const database = new DatabaseSync(join(cwd, '.formicary', 'council.db'));
  const addEntry = database.prepare('INSERT INTO ledger VALUES (NULL, ?)');
  const addTask = database.prepare(
    `INSERT OR IGNORE INTO tasks VALUES (NULL, ?, 'task', 'A task', 'committed', 0, 0, NULL)`,
  );

  database.exec('BEGIN');
  for (let number = from; number < to; number++) {
    const entry = entryOf(number);
    addEntry.run(JSON.stringify(entry));
    addTask.run(entry.taskId);
  }
  database.exec('COMMIT; PRAGMA wal_checkpoint(TRUNCATE)');
  database.close();
}

function newProject(name) {
  const cwd = join(folder, name);
  const agents = Array.from({ length: AGENTS }, (_, index) => ({
    id: `agent-${index}`,
    command: ['echo', 'Done'],
  }));

  mkdirSync(cwd);
  writeFileSync(
    join(cwd, 'formicary.yaml'),
    JSON.stringify({ agents, policy: { quorum: { default: 'none' } } }),
  );
  measure(cwd, 'run', 'A task', '--id', 'first');
  return cwd;
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const shown = ({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${Math.round(megabytes)} MB`;

try {
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(usageFile)}, JSON.stringify(process.resourceUsage())))`,
  );
  const projects = ['small', 'large'].map(newProject);

  addEntries(projects[0], 0, SMALL);
  addEntries(projects[1], 0, LARGE - SINCE_SNAPSHOT);
  console.log(`The first start with no snapshot: ${shown(measure(projects[1], 'agents'))}`);
  addEntries(projects[1], LARGE - SINCE_SNAPSHOT, LARGE);

  for (const words of [['run', 'A task'], ['agents'], ['verify', 'first']]) {
    // The two take turns, so that noise hits both.
    const rounds = Array.from({ length: ROUNDS }, () => projects.map((cwd) => measure(cwd, ...words)));
    const [small, large] = projects.map((_, side) => ({
      seconds: median(rounds.map((round) => round[side].seconds)),
      megabytes: median(rounds.map((round) => round[side].megabytes)),
    }));

    const ratios = ['seconds', 'megabytes'].map((unit) => (large[unit] / small[unit]).toFixed(2));
    console.log(`${words[0]}: ${shown(large)} against ${shown(small)}; ratios ${ratios.join(' and ')}`);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}

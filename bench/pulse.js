// Times `formicary pulse list` and `ready` against Backlog.md's `task list` on the same generated items,
// and against themselves on ten times as many. Run `npm run build`, and `npm install` in bench/, first.
import { execFileSync } from 'node:child_process';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cpuTimeOf } from './cpu-time.js';

const ITEMS = 1000;
const ROUNDS = 3;
const STATUSES = ['To Do', 'In Progress', 'Done'];
const PRIORITIES = ['high', 'medium', 'low'];

const formicary = fileURLToPath(new URL('../dist/bin.js', import.meta.url));
// The rival's native binary is started directly, which spares it the start of Node.
const rivalPackage = createRequire(import.meta.url).resolve(
  `backlog.md-${process.platform}-${process.arch}/package.json`,
);
const rival = join(dirname(rivalPackage), 'backlog');

const scratch = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
const env = { PATH: process.env.PATH, HOME: scratch };

function itemsUpTo(count) {
  return Array.from({ length: count }, (_, index) => ({
    number: index + 1,
    title: `Report number ${index + 1} for landlords`,
    status: STATUSES[index % 3],
    priority: PRIORITIES[Math.floor(index / 3) % 3],
    dependsOn: index > 0 && index % 5 === 0 ? index : undefined,
    body: '## Description\n\nA landlord sees the readings of a building.\n\n## Acceptance Criteria\n\n- [ ] It lists every flat\n- [ ] It names the missing readings\n',
  }));
}

function pulseFiles(items) {
  const id = (number) => (number ? `FEATURE-${String(number).padStart(5, '0')}` : '');
  const rows = items.map(
    ({ number, title, status, priority }) => `| ${id(number)} | ${title} | ${status} | ${priority} |\n`,
  );

  return [
    [
      '_devprocess/context/10_backlog.md',
      `# Backlog\n\n| ID | Title | Status | Priority |\n|---|---|---|---|\n${rows.join('')}`,
    ],
    ...items.map(({ number, title, dependsOn, body }) => [
      `_devprocess/requirements/features/${id(number)}-report.md`,
      `---\nid: ${id(number)}\ndepends-on: [${id(dependsOn)}]\n---\n\n# ${title}\n\n${body}`,
    ]),
  ];
}

function rivalFiles(items) {
  // Its scans of other branches and of the remote are off, which is its fastest setting.
  const config = `project_name: "bench"\ndefault_status: "To Do"\nstatuses: ${JSON.stringify(STATUSES)}\nlabels: []\nremote_operations: false\ncheck_active_branches: false\n`;

  return [
    ['backlog/config.yml', config],
    ...items.map(({ number, title, status, priority, dependsOn, body }) => [
      `backlog/tasks/task-${number} - Report.md`,
      `---\nid: task-${number}\ntitle: ${title}\nstatus: ${status}\nassignee: []\ncreated_date: '2026-01-01'\nlabels: []\ndependencies: [${dependsOn ? `task-${dependsOn}` : ''}]\npriority: ${priority}\n---\n\n${body}`,
    ]),
  ];
}

function repositoryOf(name, files) {
  const cwd = join(scratch, name);
  for (const [file, text] of files) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), text);
  }

  const commit = [
    '-c',
    'user.name=bench',
    '-c',
    'user.email=bench@example.com',
    '-c',
    'gc.auto=0',
    'commit',
    '-qm',
    'Items',
  ];
  for (const args of [['init', '-qb', 'main'], ['add', '-A'], commit])
    execFileSync('git', args, { cwd, env });
  return cwd;
}

/** Output goes to a file, because the rival can cut a pipe short. */
function command(cwd, ...line) {
  const file = join(scratch, 'output');

  return () => {
    const output = openSync(file, 'w');
    const start = performance.now();
    const { seconds } = cpuTimeOf(line, { cwd, env, stdio: ['ignore', output, 'pipe'] });
    const wallMs = performance.now() - start;

    closeSync(output);
    return {
      items: readFileSync(file, 'utf8').match(/Report number/g).length,
      cpuMs: 1000 * seconds,
      wallMs,
    };
  };
}

/** The runs take turns, and the first round only warms up. */
function medians(runs) {
  const rounds = Array.from({ length: ROUNDS + 1 }, () => Object.values(runs).map((run) => run())).slice(1);
  const median = (index, key) =>
    Math.round(rounds.map((round) => round[index][key]).sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]);

  return Object.fromEntries(
    Object.keys(runs).map((name, index) => [
      name,
      { items: median(index, 'items'), cpuMs: median(index, 'cpuMs'), wallMs: median(index, 'wallMs') },
    ]),
  );
}

try {
  const runs = {
    'Backlog.md task list': command(
      repositoryOf('rival', rivalFiles(itemsUpTo(ITEMS))),
      rival,
      'task',
      'list',
      '--plain',
    ),
  };

  for (const count of [ITEMS, 10 * ITEMS]) {
    const dir = repositoryOf(`pulse-${count}`, pulseFiles(itemsUpTo(count)));

    for (const verb of ['list', 'ready']) {
      runs[`${verb} ${count}`] = command(dir, process.execPath, formicary, 'pulse', verb);
    }
  }

  const results = medians(runs);
  const ratio = (slow, fast) => {
    const [cpu, wall] = ['cpuMs', 'wallMs'].map((key) =>
      (results[slow][key] / results[fast][key]).toFixed(1),
    );
    return `${cpu} times (${wall} by the wall clock)`;
  };
  console.table(results);

  for (const verb of ['list', 'ready']) {
    const [small, large] = [`${verb} ${ITEMS}`, `${verb} ${10 * ITEMS}`];
    console.log(
      `${verb}: ${ratio('Backlog.md task list', small)} as fast as Backlog.md (target: at least 2)`,
    );
    console.log(`${verb}: ten times the items take ${ratio(large, small)} as long (target: at most 12)`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

// Times `formicary pulse list` and `ready` against Backlog.md's `task list` on the same generated items,
// and against themselves on ten times as many. Run `npm run build`, and `npm install` in bench/, first.
import { execFileSync } from 'node:child_process';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openPulse } from '../dist/pulse.js';

const ITEMS = 1000;
const ROUNDS = 5;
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

/** Each run returns how many items it printed. Output goes to a file, because the rival can cut a pipe short. */
function command(cwd, program, ...args) {
  const file = join(scratch, 'output');

  return () => {
    const output = openSync(file, 'w');
    execFileSync(program, args, { cwd, env, stdio: ['ignore', output, 'inherit'] });
    closeSync(output);
    return readFileSync(file, 'utf8').match(/Report number/g).length;
  };
}

async function medians(runs) {
  const results = Object.fromEntries(Object.keys(runs).map((name) => [name, { times: [] }]));

  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, run] of Object.entries(runs)) {
      const start = performance.now();
      results[name].items = await run();
      const isWarmUp = round === 0;
      if (!isWarmUp) results[name].times.push(performance.now() - start);
    }
  }

  const median = (times) => Math.round(times.sort((a, b) => a - b)[Math.floor(times.length / 2)]);
  return Object.fromEntries(
    Object.entries(results).map(([name, { items, times }]) => [name, { items, ms: median(times) }]),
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
    const pulse = await openPulse({ dir });

    for (const verb of ['list', 'ready']) {
      runs[`${verb} ${count}`] = command(dir, process.execPath, formicary, 'pulse', verb);
      runs[`${verb} ${count}, in process`] = async () => (await pulse[verb]()).length;
    }
  }

  const results = await medians(runs);
  const ratio = (slow, fast) => (results[slow].ms / results[fast].ms).toFixed(1);
  console.table(results);

  for (const verb of ['list', 'ready']) {
    const [small, large] = [`${verb} ${ITEMS}`, `${verb} ${10 * ITEMS}`];
    console.log(
      `${verb}: ${ratio('Backlog.md task list', small)} times as fast as Backlog.md (target: at least 2)`,
    );
    console.log(
      `${verb}: ten times the items take ${ratio(large, small)} times as long, ${ratio(`${large}, in process`, `${small}, in process`)} in process (target: at most 12)`,
    );
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

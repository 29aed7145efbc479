// How long a host waits for a hook, beside a bare `node -e 0`, with 10,000 learned tasks.
//   node bench/hook.js [rounds]
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openTrails } from '../dist/trails.js';
import { simulatedTasks } from './hook-workload.js';

const TASKS = 10_000;
const TARGET = 3;
const rounds = Number(process.argv[2] ?? 100);

const bin = fileURLToPath(new URL('../dist/bin.js', import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
const project = join(home, 'project');
const team = join(home, 'team');
const nextTask = simulatedTasks();

async function learn() {
  const runs = Array.from({ length: TASKS }, (_, index) => {
    const { text, tools } = nextTask();
    const calls = tools.map((capability) => ({ capability, ok: true }));
    return { id: `task-${index}`, task: text, calls, outcome: 'accepted' };
  });
  const ids = new Set(runs.flatMap(({ calls }) => calls.map(({ capability }) => capability)));
  const servers = [...ids].map((id) => [id.split('__')[1], { command: 'true' }]);
  writeFileSync(join(project, '.mcp.json'), JSON.stringify({ mcpServers: Object.fromEntries(servers) }));

  const trails = await openTrails({ path: join(project, '.formicary/trails.db') });
  await trails.register([...ids].map((id) => ({ id, kind: 'mcp' })));
  await trails.recordMany(runs);
  await trails.consult({ task: '' });
  await trails.close();
}

/** A second project, in which an edit is checked against the claims in git. */
function makeBacklog() {
  const rows = Array.from(
    { length: 50 },
    (_, index) => `| FEAT-01-${index + 10} | ${nextTask().text} | Ready |`,
  );

  mkdirSync(join(team, '_devprocess/context'), { recursive: true });
  writeFileSync(
    join(team, '_devprocess/context/BACKLOG.md'),
    ['| ID | Title | Status |', '|-|-|-|', ...rows].join('\n'),
  );
  spawnSync('git', ['init'], { cwd: team });
}

function timed(args, input) {
  const start = performance.now();
  // On a busy machine a slow hook is to be measured, and not to give up.
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, FORMICARY_HOOK_TIMEOUT_MS: '60000' };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: project, env, input });

  if (status !== 0 || stderr.length > 0) throw new Error(`A hook failed: ${stderr}`);
  return { ms: performance.now() - start, isHinted: stdout.includes('Trails:') };
}

function hook(session, name, rest = {}) {
  const event = { hook_event_name: name, session_id: session, cwd: project, ...rest };
  return timed([bin, 'hook', 'claude-code'], JSON.stringify(event));
}

/** One task. Each session has five, so most prompts also settle the task before. */
function round(index) {
  const session = `session-${Math.floor(index / 5)}`;
  const { text, commands, tools } = nextTask();
  const edit = { tool_name: 'Edit', tool_input: { file_path: 'a.ts' } };
  const call = {
    tool_name: 'Bash',
    tool_input: { command: commands.join(' && ') },
    tool_response: 'ok\n'.repeat(2000),
  };

  const results = {
    'node -e 0': timed(['-e', '0']),
    start: hook(session, 'SessionStart'),
    prompt: hook(session, 'UserPromptSubmit', { prompt: text }),
    edit: hook(session, 'PreToolUse', edit),
    'guarded edit': hook(session, 'PreToolUse', { ...edit, cwd: team }),
    'tool result': hook(session, 'PostToolUse', call),
  };
  for (const tool_name of tools) hook(session, 'PostToolUse', { tool_name });

  return { ...results, answer: hook(session, 'Stop') };
}

function quantile(results, share) {
  return results.map(({ ms }) => ms).sort((a, b) => a - b)[Math.ceil(share * results.length) - 1];
}

try {
  mkdirSync(project);
  writeFileSync(join(project, 'formicary.yaml'), 'trails: { hints: { mode: show } }');
  await learn();
  makeBacklog();
  hook('first', 'SessionStart', { cwd: team });

  const cold = hook('first', 'UserPromptSubmit', { prompt: nextTask().text });
  const results = Array.from({ length: rounds }, (_, index) => round(index));
  const column = (name) => results.map((each) => each[name]);
  const bare = quantile(column('node -e 0'), 0.95);

  for (const name of Object.keys(results[0])) {
    const [median, p95] = [0.5, 0.95].map((share) => quantile(column(name), share));
    console.log(
      `${name.padEnd(12)} median ${median.toFixed(0)} ms, p95 ${p95.toFixed(0)} ms, ${(p95 / bare).toFixed(2)}×`,
    );
    if (p95 > TARGET * bare) process.exitCode = 1;
  }
  console.log(
    `${column('prompt').filter(({ isHinted }) => isHinted).length} of ${rounds} prompts got a hint.`,
  );
  console.log(`The first hook, which starts the daemon, took ${cold.ms.toFixed(0)} ms.`);
} finally {
  // The daemon leaves once its project is gone.
  rmSync(home, { recursive: true, force: true });
}

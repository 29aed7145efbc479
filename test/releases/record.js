// Writes the stores of this release into fixtures/<version>/, for every later release to open.
// Usage: npm run build && node test/releases/record.js
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openCouncil } from 'formicary/council';
import { openTrails } from 'formicary/trails';
import manifest from '../../package.json' with { type: 'json' };
import { FIXTURE_KEY } from './key.js';

const target = fileURLToPath(new URL(`fixtures/${manifest.version}`, import.meta.url));
const bin = fileURLToPath(new URL('../../dist/bin.js', import.meta.url));
const project = mkdtempSync(join(tmpdir(), 'formicary-release-'));
const data = join(project, '.formicary');
const now = () => Date.UTC(2026, 11, 1);

const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
  [`GIT_${role}_NAME`, 'fixture'],
  [`GIT_${role}_EMAIL`, 'fixture@example.com'],
]);
const env = { PATH: process.env.PATH, HOME: project, ...Object.fromEntries(identity) };
const git = (...args) => execFileSync('git', args, { cwd: project, env, stdio: 'pipe' });
const formicary = (...args) => execFileSync(process.execPath, [bin, ...args], { cwd: project, env });

/** One task committed and later found bad, one escalated, and one cut short. The agents are scripted. */
async function recordCouncil() {
  const reached = new EventTarget();
  const agent = (id, confidence) => ({
    id,
    skills: ['coding'],
    bid: () => confidence && { confidence, subtasks: ['work'], costUsd: 1 },
    argue: () => ({
      text: `${id} is best`,
      evidence: [{ type: 'historical', value: 0.5, source: 'script' }],
    }),
    vote: () => ({ for: 'lead' }),
    review: () => ({ approved: true }),
    execute: ({ task }) =>
      task.id === 'running'
        ? new Promise(() => reached.dispatchEvent(new Event('execute')))
        : { output: `Done: ${task.description}`, costUsd: 1 },
  });

  mkdirSync(data, { recursive: true });
  writeFileSync(join(data, 'council.db.key'), FIXTURE_KEY);
  const council = await openCouncil({
    path: join(data, 'council.db'),
    agents: [agent('lead', 0.9), agent('rival', 0.8), agent('voter')],
    policy: { quorum: { overrides: { trade: 'human_in_the_loop' } } },
    now,
  });
  const task = (id, capability) => ({ id, description: id, subtasks: [{ id: 'work', capability }] });

  await council.submit(task('committed', 'coding'));
  await council.submit(task('escalated', 'trade'));
  await council.reportOutcome({ taskId: 'committed', quality: 0 });

  const executing = new Promise((resolve) => reached.addEventListener('execute', resolve));
  await council.submit(task('running', 'coding'), { wait: false });
  await executing;

  writeFileSync(join(target, 'evidence.json'), await council.export('committed'));
  writeFileSync(join(target, 'evidence.csv'), await council.export('committed', 'csv'));
  writeFileSync(join(target, 'public-key.pem'), council.publicKey());
  await council.close();
}

async function recordTrails() {
  const trails = await openTrails({ path: join(data, 'trails.db'), now });
  await trails.register([{ id: 'grep', inputSchema: { properties: { pattern: {} } } }, { id: 'edit' }]);

  for (const part of ['login', 'cache', 'parser', 'router']) {
    const calls = [
      { capability: 'grep', ok: true, args: { pattern: part } },
      { capability: 'edit', ok: true },
    ];
    await trails.record({ id: part, task: `fix the ${part} bug`, calls, outcome: 'accepted' });
  }
  await trails.pin({ name: 'typos', capabilities: ['edit'], whenToUse: 'correct a typo' });

  const open = trails.conversation({ id: 'open' });
  await open.prompt({ text: 'rename a variable' });
  await open.returned({ capability: 'edit', ok: true });

  writeFileSync(join(target, 'trails.jsonl'), await trails.export());
  await trails.close();
}

/** The idea and its acceptance are only in the journal. */
function recordPulse() {
  git('init', '--initial-branch=main');
  formicary('pulse', 'init', '--name', 'fixture');
  git('add', '_devprocess');
  git('commit', '--message', 'Start the backlog');

  formicary('pulse', 'idea', 'Remind tenants by mail');
  formicary('pulse', 'accept', 'IDEA-001', '--priority', 'P1');
  git('bundle', 'create', join(target, 'pulse.bundle'), '--all');
}

mkdirSync(join(target, '..'), { recursive: true });
mkdirSync(target);

recordPulse();
await recordCouncil();
await recordTrails();
formicary('token', 'create', 'ci', '--role', 'agent');

for (const name of ['council.db', 'trails.db', 'tokens.db'])
  copyFileSync(join(data, name), join(target, name));
rmSync(project, { recursive: true });

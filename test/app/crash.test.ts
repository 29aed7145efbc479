import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { bystander, worker } from '../support/council.js';
import { projectWith, script } from './project.js';

const PATIENT = { timeout: 60_000 };

/** Scripted agents that take a task through every phase. `reach` is called, and awaited, on entering each. */
async function projectThatReports(reach) {
  const during = (phase, reply) => async () => {
    await reach(phase);
    return reply;
  };
  const execute = vi.fn(during('execute', { output: 'done', calls: [{ capability: 'build', ok: true }] }));
  const agents = [
    worker('a', 0, { bid: during('bid', { confidence: 0.85, subtasks: ['work'] }), execute }),
    worker('b', 0.8, { argue: during('argue', { text: 'Me too' }) }),
    bystander('c', { vote: during('vote', { for: 'a' }), review: during('review', { approved: true }) }),
  ];
  const check = script(
    'if (fs.existsSync("kill-in-check")) { fs.rmSync("kill-in-check"); process.kill(process.ppid, 9) }',
  );

  const project = await projectWith(
    agents,
    { check, policy: { quorum: { default: 'majority' } } },
    reach.files,
  );
  return { ...project, execute };
}

async function expectOneOfEverything({ run, json, execute }) {
  expect(await run(['run', 'Build it'])).toMatchObject({ exitCode: 0, stdout: 'done' });

  const tasks = await json('tasks');
  const { events } = await json('trace', tasks[0].id);

  expect(tasks).toMatchObject([{ status: 'committed' }]);
  expect(events.filter(({ type }) => type === 'committed')).toHaveLength(1);
  expect(execute).toHaveBeenCalledTimes(1);
  expect((await json('agents'))[0].overall.attempts).toBe(1);
  expect(await json('trails', 'log')).toMatchObject([{ outcome: 'accepted' }]);
  expect(await json('verify')).toMatchObject({ ok: true, seals: 1 });
}

test.each(['bid', 'argue', 'vote', 'execute', 'check', 'review'])(
  'after kill -9 in the %s phase, the next run resumes, and nothing happens twice',
  async (fatal) => {
    const reach = async (phase) => {
      if (phase === fatal && victim.kill('SIGKILL')) await victim;
    };
    const project = await projectThatReports(
      Object.assign(reach, { files: fatal === 'check' ? { 'kill-in-check': '' } : {} }),
    );
    const victim = project.run(['run', 'Build it']);

    expect((await victim).signal).toBe('SIGKILL');
    await expectOneOfEverything(project);
  },
);

test('after kill -9 between the commit and its lessons, the next run learns them once', async () => {
  let lock;
  const project = await projectThatReports((phase) => {
    if (phase !== 'review') return;

    // A locked trails store holds the command in the learning phase.
    lock = new DatabaseSync(join(project.folder, '.formicary/trails.db'), PATIENT);
    lock.exec('BEGIN IMMEDIATE');
  });
  const victim = project.run(['run', 'Build it']);

  for await (const line of victim.iterable({ from: 'stderr' })) {
    if (line.startsWith('end')) victim.kill('SIGKILL');
  }
  lock.close();

  expect(await project.json('tasks')).toMatchObject([{ status: 'running' }]);
  await expectOneOfEverything(project);
});

/** A command agent with a child of its own, both deaf to SIGTERM. */
async function startStubbornAgent() {
  const deaf = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000);';
  const child = `${deaf} fs.writeFileSync("pids.tmp", process.ppid + "," + process.pid); fs.renameSync("pids.tmp", "pids")`;
  const command = script(`${deaf} child_process.spawn(process.execPath, ["-e", ${JSON.stringify(child)}])`);
  const project = await projectWith([], { agents: [{ id: 'stubborn', command }] });

  const running = project.run(['run', 'Hang', '--id', 't1']);
  await vi.waitUntil(() => existsSync(join(project.folder, 'pids')), PATIENT);

  const pids = readFileSync(join(project.folder, 'pids'), 'utf8');
  const living = async () => {
    const { stdout } = await execa('ps', ['-o', 'stat=', '-p', pids], { reject: false });
    return stdout.split('\n').filter((state) => state && !state.startsWith('Z'));
  };
  return { ...project, started: { running }, living };
}

test('Ctrl-C cancels the task and leaves no process behind', async () => {
  const { started, living, json } = await startStubbornAgent();
  expect(await living()).toHaveLength(2);

  started.running.kill('SIGINT');

  expect((await started.running).exitCode).toBe(130);
  await expect.poll(living, PATIENT).toEqual([]);
  expect(await json('tasks')).toMatchObject([{ status: 'cancelled' }]);
});

test('a task that a live process runs is not resumed by another, which can cancel it', async () => {
  const { started, living, json } = await startStubbornAgent();

  expect(await json('resume')).toEqual([]);
  expect((await json('cancel', 't1')).status).toBe('cancelled');

  expect((await started.running).exitCode).toBe(1);
  await expect.poll(living, PATIENT).toEqual([]);
});

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formicary } from '../support/command.js';
import { bystander, reviewer, voter, worker } from '../support/council.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { projectWith } from './project.js';

test('init writes settings that run at once, and overwrites nothing', async () => {
  const cwd = temporaryFolder();
  const settings = () => readFileSync(join(cwd, 'formicary.yaml'), 'utf8');
  await formicary(['init'], { cwd });

  expect(await formicary(['run', 'Say "$(hello)"'], { cwd })).toMatchObject({
    exitCode: 0,
    stdout: 'Say "$(hello)"',
  });
  expect(existsSync(join(cwd, settings().match(/\$schema=(.*)/)[1]))).toBe(true);

  writeFiles(cwd, { 'formicary.yaml': '# mine' });
  await formicary(['init'], { cwd });
  expect(settings()).toBe('# mine');
});

test('run shows bids, arguments, votes and the verdict on stderr, and trace shows them again', async () => {
  const rival = worker('rival', 0.8, { argue: () => ({ text: 'Pick \u001b[2Jme\nend      committed' }) });
  const agents = [worker('lead', 0.85), rival, voter('v', 'lead'), reviewer('r', true, 'Sound.')];
  const { run } = await projectWith(agents, { policy: { quorum: { default: 'majority' } } });

  const { stdout, stderr } = await run(['run', 'Mend the build', '--id', 't1']);
  const trace = await run(['trace', 't1']);

  expect(stdout).toBe('lead');
  for (const line of [
    'bid      lead offers to do work, 85% sure',
    'argue    [work] rival: Pick \uFFFD[2Jme end committed',
    'vote     [work] v for lead',
    'review   [work] r approves: Sound.',
    'accept   [work] the result of lead',
  ]) {
    expect(stderr.split('\n')).toContain(line);
    expect(trace.stdout.split('\n')).toContain(line);
  }
});

test('a person sees an escalation, and approves, reassigns or rejects it', async () => {
  const { run, json } = await projectWith([worker('a'), bystander('b')], {
    policy: { quorum: { default: 'human_in_the_loop' } },
  });
  for (const id of ['t1', 't2']) expect((await run(['run', 'Trade', '--id', id])).exitCode).toBe(1);

  expect((await run(['escalations'])).stdout).toContain('formicary approve t1 --subtask work');
  expect((await json('reassign', 't1', '--to', 'b')).status).toBe('escalated');
  expect(await run(['approve', 't1', '--by', 'desk'])).toMatchObject({ exitCode: 0, stdout: 'b' });
  expect((await json('reject', 't2')).status).toBe('failed');
  expect((await run(['trace', 't1'])).stdout).toContain('desk approved it');
});

test('an export verifies in another folder with the public key, and not once it is changed', async () => {
  const { run } = await projectWith([worker('a', 0.8, { execute: () => ({ output: 'Pay 100' }) })]);
  await run(['run', 'Decide', '--id', 't1']);
  const evidence = (await run(['export', 't1'])).stdout;

  const cwd = temporaryFolder({
    'key.pem': (await run(['export', '--public-key'])).stdout,
    'saved-on-windows.json': `\uFEFF${evidence.replaceAll('\n', '\r\n')}`,
    'changed.json': evidence.replace('Pay 100', 'Pay 900'),
  });
  const verify = (file) => formicary(['verify', file, '--key', 'key.pem'], { cwd });

  expect((await run(['verify', 't1'])).exitCode).toBe(0);
  expect((await verify('saved-on-windows.json')).exitCode).toBe(0);
  expect(await verify('changed.json')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/Event \d+ was changed/),
  });
});

test('replay sets the two decisions side by side, and says what the record cannot tell', async () => {
  const { run } = await projectWith([worker('a', 0.9), worker('b', 0.5)]);
  await run(['run', 'Decide', '--id', 't1']);

  const { stdout } = await run(['replay', 't1', '--without', 'a']);

  expect(stdout).toMatch(/work +done, led by a +open, led by b/);
  expect(stdout).toContain('The record cannot tell what b would have answered when asked to execute');
});

test('ask prints the winning position', async () => {
  const speaker = (id) => bystander(id, { argue: () => ({ text: `Use ${id}` }), vote: () => ({ for: 'b' }) });
  const { run } = await projectWith(['a', 'b', 'c'].map(speaker));

  expect((await run(['ask', 'Which one?'])).stdout).toBe('Use b');
});

test.each([
  [['run', 'x'], 'There is no formicary.yaml. Run `formicary init` to write one.'],
  [['run', 'x', '--config', 'bad.yaml'], 'bad.yaml:2: policy.maxRounds cannot be 0. Give at least 1.'],
  [['run', 'x', '--max-usd', 'lots'], 'Give a number of at least 0.'],
  [['trace', 'nothing'], 'There is no task "nothing".'],
  [['verify', 'bad.yaml'], 'This project has no council'],
  [['rnu'], 'Did you mean run?'],
])('%j exits 2 with the cause, and no stack trace or store', async (args, message) => {
  const cwd = temporaryFolder({ 'bad.yaml': 'policy:\n  maxRounds: 0\n' });

  const { exitCode, stdout, stderr } = await formicary(args, { cwd });

  expect([exitCode, stdout]).toEqual([2, '']);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(existsSync(join(cwd, '.formicary'))).toBe(false);
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { plan } from '../../src/app/plan.js';
import { formicary } from '../support/command.js';
import { canConfine } from '../support/confinement.js';
import { writeFiles } from '../support/folders.js';
import { startModelServer } from '../support/model-server.js';
import { at, backlogOf, commit, git, read, repository } from './team.fixture.js';

const store = {
  id: 'store',
  title: 'Store photos',
  criteria: ['A photo is read back'],
  files: ['src/store.js'],
};
const upload = {
  id: 2,
  title: 'Upload a photo',
  description: 'From the form.',
  criteria: ['A JPEG is accepted'],
  dependsOn: ['store', 'BL-001'],
  priority: 'high',
};

/** A scripted agent. It answers with a file of the project, and leaves a mess. */
const scripted = { id: 'planner', costUsd: 0.25, command: ['sh', '-c', 'cat > mess.txt; cat answer.txt'] };

async function projectWith(agent, items = []) {
  const folder = await repository(backlogOf('BL-001 | Sign in | Ready | P1 |'));
  const answerWith = (text) => commit(folder, 'Answer', { 'answer.txt': text });

  const settings = { agents: [agent], work: { sandbox: canConfine ? {} : 'off' } };
  writeFiles(folder, { 'formicary.yaml': JSON.stringify(settings), 'photos.md': 'Tenants send photos.\r\n' });
  answerWith(`Here it is.\n${JSON.stringify({ items })}`);

  const pulse = await at(folder);
  const signal = new AbortController().signal;
  return {
    folder,
    pulse,
    answerWith,
    run: (maxUsd = 1) => plan(pulse, join(folder, 'photos.md'), { maxUsd, signal }),
  };
}

test('a plan arrives as ideas, which are accepted together with their criteria, files and dependencies', async () => {
  const { folder, pulse } = await projectWith(scripted, [store, upload]);
  const command = (...args) => formicary(['pulse', ...args], { cwd: folder });

  const { stdout } = await command('plan', 'photos.md', '--max-usd', '1');
  expect(stdout).toContain('planner proposed 2 new ideas. It cost $0.25.');
  expect(await pulse.list()).toHaveLength(1);
  expect(git(folder, 'status', '--porcelain')).toBe('');

  await command('accept', stdout.match(/pulse accept (.*)/)[1]);
  expect(await pulse.show('TASK-001')).toMatchObject({ files: ['src/store.js'], waitingFor: [] });
  expect(await pulse.show('TASK-002')).toMatchObject({
    priority: 'P1',
    dependsOn: ['TASK-001', 'BL-001'],
    criteria: [{ text: 'A JPEG is accepted' }],
    text: expect.stringContaining('From the form.'),
  });
});

test('planning again adds nothing twice, and changes nothing that was accepted', async () => {
  const { pulse, run, answerWith } = await projectWith(scripted, [store, upload]);
  await run();
  await pulse.accept('IDEA-001');

  answerWith(
    JSON.stringify({ items: [store, upload].map((item) => ({ ...item, description: 'Otherwise.' })) }),
  );

  expect(await run()).toMatchObject({ added: [], updated: [{ id: 'IDEA-002' }] });
  expect((await pulse.show('TASK-001')).text).not.toContain('Otherwise.');
});

test('an item without criteria is named and left out, and a cycle is broken', async () => {
  const { pulse, run } = await projectWith(scripted, [
    { ...store, dependsOn: [2] },
    upload,
    { title: 'Vague' },
  ]);

  expect(await run()).toMatchObject({
    errors: [{ place: 'item 3 of the plan', message: 'criteria is missing.' }],
    warnings: [{ place: 'item 1 of the plan' }],
  });
  await pulse.acceptAll(['IDEA-001', 'IDEA-002']);
  expect((await pulse.ready()).map(({ id }) => id)).toEqual(['BL-001', 'TASK-001']);
});

test('an answer with no items is kept, since it was paid for', async () => {
  const { folder, run, answerWith } = await projectWith(scripted);
  answerWith('Which kind of photo?');

  expect(await run()).toMatchObject({
    kind: 'failed',
    costUsd: 0.25,
    why: expect.stringContaining('last-plan.txt'),
  });
  expect(read(folder, '.formicary/last-plan.txt')).toBe('Which kind of photo?');
});

test('an agent that would pass the cap, or whose cost is unknown, is not started', async () => {
  const dear = await projectWith(scripted, [store]);
  expect(await dear.run(0.1)).toMatchObject({ kind: 'failed', costUsd: 0 });
  expect(existsSync(join(dear.folder, '.formicary/last-plan.txt'))).toBe(false);

  const unmetered = await projectWith({ ...scripted, costUsd: undefined });
  await expect(unmetered.run()).rejects.toThrow(/reports no cost/);
});

test('a model is shown the requirements and the backlog', async () => {
  const { url, requests } = await startModelServer([{ text: JSON.stringify({ items: [store] }) }]);
  const model = { api: 'openai', name: 'scripted', url, usdPerMillionTokens: { input: 1, output: 1 } };
  const { run } = await projectWith({ id: 'model', model });

  expect(await run()).toMatchObject({ added: [{ title: 'Store photos' }], costUsd: expect.any(Number) });
  expect(JSON.stringify(requests[0].body)).toMatch(/BL-001 \(ready\): Sign in.*Tenants send photos\./);
});

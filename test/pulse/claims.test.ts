import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { judgeEdit, startContext } from '../../src/pulse/host-guard.js';
import { temporaryFolder } from '../support/folders.js';
import {
  at,
  BACKLOG,
  backlogOf,
  commit,
  edit,
  git,
  HOUR,
  repository,
  rulesBroken,
  sample,
  team,
  worktree,
} from './team.fixture.js';

const WORK = backlogOf(
  'BL-1 | Photos | Ready | P2',
  'BL-2 | Reminders | Ready | P1',
  'BL-3 | Export | Ready | P0 | BL-1',
);
const later = (hours) => ({ now: () => Date.now() + hours * HOUR });
const readyIn = async (folder, options) => (await (await at(folder, options)).ready()).map(({ id }) => id);

test('ready work comes by priority, and not before what it depends on', async () => {
  const folder = temporaryFolder(WORK);
  expect(await readyIn(folder)).toEqual(['BL-2', 'BL-1']);

  await (await at(folder)).set('BL-1', 'status', 'done');
  expect(await readyIn(folder)).toEqual(['BL-3', 'BL-2']);
});

test('an item that is claimed in one worktree is not offered in another, until it is released', async () => {
  const folder = await repository(WORK);
  const other = worktree(folder, 'other');

  await (await at(folder)).claim('bl-02');
  expect(await readyIn(other)).toEqual(['BL-1']);
  expect(await (await at(other, { as: 'ben' })).release('BL-2')).toMatchObject({ kind: 'held', by: 'ana' });

  await (await at(other)).release('BL-2');
  expect(await readyIn(other)).toEqual(['BL-2', 'BL-1']);
});

test('without a remote, one of many claimants wins', async () => {
  const folder = await repository(WORK);
  const results = await Promise.all(Array.from({ length: 8 }, async () => (await at(folder)).claim('BL-1')));

  expect(results.filter(({ kind }) => kind === 'won')).toMatchObject([{ confirmed: true }]);
});

test('a claim expires unless work renews it', async () => {
  const folder = await repository(WORK);
  await (await at(folder)).claim('BL-1');
  await (await at(folder)).claim('BL-2');
  await (await at(folder, later(6))).handoff('requirements', { item: 'BL-1', skip: 'small' });

  expect(await rulesBroken(folder, later(9))).toContain('expired-claim BL-2');
  const ben = await at(folder, { as: 'ben', ...later(9) });
  expect((await ben.claim('BL-1')).kind).toBe('held');
  expect((await ben.claim('BL-2')).kind).toBe('won');
  expect(await (await at(folder, { as: 'ana', ...later(9) })).renew('BL-2')).toMatchObject({
    kind: 'held',
    by: 'ben',
  });
});

test('the checkout that made a claim finishes it without repeating the name', async () => {
  const folder = await repository(WORK);
  await (await at(folder, { as: 'pair-1' })).claim('BL-1');

  expect((await (await at(folder, { as: 'pair-2' })).done('BL-1')).kind).toBe('held');
  expect((await (await at(folder)).done('BL-1')).kind).toBe('in review');
});

test('a fork, which has the files and not the journal, goes on from the files', async () => {
  const folder = await repository(WORK);
  const pulse = await at(folder);
  await pulse.set('BL-1', 'status', 'done');
  await pulse.sync();
  git(folder, 'update-ref', '-d', 'refs/pulse/journal');

  await pulse.set('BL-2', 'status', 'blocked');
  expect(await readyIn(folder)).toEqual(['BL-3']);
});

test('a claim reports the files that it shares with another', async () => {
  const pulse = await at(temporaryFolder(WORK));
  await pulse.claim('BL-1', { files: ['src/photo', 'docs/*.md'] });

  expect((await pulse.claim('BL-2', { files: ['src/photos.ts'] })).overlaps).toEqual([]);
  expect(await pulse.claim('BL-3', { files: ['./src/photo/a.ts'] })).toMatchObject({
    overlaps: [{ id: 'BL-1', files: ['src/photo'] }],
    waitingFor: ['BL-1'],
  });
});

test("an agent can neither end another's claim by closing the item, nor excuse errors with a baseline", async () => {
  const folder = temporaryFolder(WORK);
  await (await at(folder, { as: 'ben' })).claim('BL-1');
  const agent = await at(folder, { as: 'ana', agent: true });

  await expect(agent.set('BL-1', 'status', 'dropped')).rejects.toThrow(/An agent cannot/);
  await expect(agent.check({ saveBaseline: true })).rejects.toThrow(/An agent cannot/);
  expect(await agent.claims()).toMatchObject([{ by: 'ben' }]);
});

test('a claim that is typed into the backlog holds until it is released by force', async () => {
  const pulse = await at(sample('tables'));
  expect(await pulse.claim('FEAT-01-02')).toMatchObject({ kind: 'held', by: 'pair-2' });

  await pulse.release('FEAT-01-02', { force: true });
  expect((await pulse.claim('FEAT-01-02')).kind).toBe('won');
});

test('an item is done when its trailer reaches main, and stays open once it is reopened', async () => {
  const folder = await repository(WORK);
  const pulse = await at(folder);
  git(folder, 'switch', '-qc', 'work');
  commit(folder, `Build\n\n${(await pulse.done('BL-1')).trailer}`, { 'a.js': '' });

  expect((await pulse.show('BL-1')).status).toBe('in review');
  expect(await rulesBroken(folder, later(5))).toContain('slow-review BL-1');
  await expect(pulse.sync()).rejects.toThrow(/work branch/);

  git(folder, 'switch', '-q', 'main');
  git(folder, 'merge', '-q', 'work');
  expect((await pulse.show('BL-1')).status).toBe('done');

  await pulse.sync();
  edit(folder, BACKLOG, (text) => text.replace('Done', 'Ready'));
  expect((await pulse.show('BL-1')).status).toBe('ready');
});

test('a sync whose commit is refused leaves the files staged, and says so', async () => {
  const folder = await repository(WORK);
  writeFileSync(join(folder, '.git/hooks/pre-commit'), '#!/bin/sh\necho no >&2; exit 1\n', { mode: 0o755 });
  const pulse = await at(folder);
  await pulse.set('BL-1', 'status', 'blocked');

  await expect(pulse.sync()).rejects.toThrow(/written and staged/);
  expect(git(folder, 'diff', '--cached', '--name-only')).toContain(BACKLOG);
});

test('a claim made offline says so, and its conflict is found once the remote is back', async () => {
  const { clone, remote } = await team(WORK);
  const [ana, ben] = [clone('ana'), clone('ben')];

  renameSync(remote, `${remote}.away`);
  expect(await (await at(ana)).claim('BL-1')).toMatchObject({ kind: 'won', confirmed: false });
  expect(await rulesBroken(ana)).toContain('unconfirmed');
  renameSync(`${remote}.away`, remote);

  expect(await (await at(ben)).claim('BL-1')).toMatchObject({ kind: 'won', confirmed: true });
  const pulse = await at(ana);
  await pulse.refresh();
  expect(await pulse.claims()).toMatchObject([{ by: 'ben' }]);
  expect(await rulesBroken(ana)).toContain('claim-conflict BL-1');

  await pulse.release('BL-1');
  expect(await pulse.claims()).toMatchObject([{ by: 'ben' }]);
  expect(await rulesBroken(ana)).not.toContain('claim-conflict BL-1');
});

test('a remote that refuses the push gives an error, and no claim', async () => {
  const { clone, remote } = await team(WORK);
  writeFileSync(join(remote, 'hooks/update'), '#!/bin/sh\necho read-only >&2; exit 1\n');
  const pulse = await at(clone('ana'));

  await expect(pulse.claim('BL-1')).rejects.toThrow(/refused a push[\s\S]*read-only/);
  expect(await pulse.claims()).toEqual([]);
});

test('a context that git ignores stays off the remote, and serves every worktree', async () => {
  const { clone, remote } = await team({ '.gitignore': '_devprocess/\n' });
  const folder = clone('ana');
  await (await at(folder)).init();

  await (await at(worktree(folder, 'other'))).create({ type: 'bug', title: 'A secret' });
  expect(await (await at(folder)).list()).toMatchObject([{ id: 'BUG-001', line: 7 }]);
  expect(git(remote, 'for-each-ref', 'refs/pulse')).toBe('');
});

test('a context in a repository of its own keeps its journal and its syncs there', async () => {
  const folder = await repository({ '.gitignore': '_devprocess/\n' });
  const context = join(folder, '_devprocess');
  git(context, 'init', '-q');
  git(context, 'config', 'user.name', 'ana');
  git(context, 'config', 'user.email', 'ana@example.com');

  const pulse = await at(folder);
  await pulse.idea('A secret');
  await pulse.sync();
  expect(git(context, 'ls-files')).toContain('IDEA-001');
  expect(git(folder, 'for-each-ref', 'refs/pulse')).toBe('');
});

test('a host is told nothing, and may edit anything, where there is no backlog', async () => {
  const folder = temporaryFolder();
  expect(await startContext(folder)).toBeUndefined();
  expect(await judgeEdit(folder, 'src/a.ts')).toEqual({ kind: 'allow' });
});

test.each(['allow', 'warn', 'refuse'])('an edit with no claim gets "%s" by that setting', async (kind) => {
  const folder = await repository({ ...WORK, 'formicary.yaml': `pulse:\n  unclaimedEdits: ${kind}\n` });
  expect((await judgeEdit(folder, 'src/new/a.ts')).kind).toBe(kind);
  expect((await judgeEdit(folder, '_devprocess/analysis/BA-x.md')).kind).toBe('allow');
});

test('the checkout that built an item may edit while it is in review', async () => {
  const folder = await repository(WORK);
  const pulse = await at(folder);
  await pulse.claim('BL-1');
  await pulse.done('BL-1');

  expect((await judgeEdit(folder, 'src/a.ts')).kind).toBe('allow');
});

test("a host learns its claim, may then edit, and is warned of another's files", async () => {
  const folder = await repository(WORK);
  expect(await startContext(folder)).toMatch(/Ready.*\n- BL-2 "Reminders"/);

  await (await at(folder, { as: 'agent' })).claim('BL-1');
  await (await at(worktree(folder, 'other'), { as: 'ben' })).claim('BL-2', { files: ['src/mail'] });

  expect(await startContext(folder)).toMatch(/this checkout.*\n- BL-1.*\nHeld by others:\n- BL-2/);
  expect((await judgeEdit(folder, 'src/a.ts')).kind).toBe('allow');
  expect(await judgeEdit(folder, join(folder, 'src/mail/b.ts'))).toMatchObject({
    kind: 'warn',
    reason: expect.stringContaining('ben'),
  });
});

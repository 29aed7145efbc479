import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { checkout, formicary } from '../support/command.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import {
  at,
  BACKLOG,
  backlogOf,
  commit,
  edit,
  git,
  pull,
  read,
  repository,
  rulesBroken,
  team,
  worktree,
} from './team.fixture.js';

const PLAN = '_devprocess/requirements/handoff/plan-context-mail.md';
const listed = async (folder) => (await (await at(folder)).list()).map(({ id, title }) => `${id} ${title}`);

test('two branches each add an item, and after the merge both exist under different ids', async () => {
  const folder = await repository();
  const trees = [worktree(folder, 'a'), worktree(folder, 'b')];

  await Promise.all(
    trees.map(async (tree, index) => (await at(tree)).create({ type: 'feature', title: `Part ${index}` })),
  );
  for (const tree of trees) commit(tree, 'Add');
  git(folder, 'merge', '-q', 'a', 'b', '-m', 'Merge');

  expect((await listed(folder)).map((line) => line.split(' ')[0])).toEqual([
    'FEATURE-000-001',
    'FEATURE-000-002',
  ]);
  expect(await rulesBroken(folder)).toEqual([]);
});

test('two offline clones each add an item; both exist, and the repair moves only the right references', async () => {
  const { clone, merge } = await team();
  const [ana, ben] = [clone('ana'), clone('ben')];

  for (const [folder, title] of [
    [ana, 'Photos'],
    [ben, 'Mail'],
  ]) {
    git(folder, 'switch', '-qc', title);
    const created = await (await at(folder, { offline: true })).create({ type: 'feature', title });
    expect(created).toMatchObject({ id: 'FEATURE-000-001', confirmed: false });
    await (await at(folder, { offline: true })).claim(created.id);
    commit(folder, 'Build FEATURE-000-001', { [`src/${title}.js`]: '// FEATURE-000-001\r\n' });
    merge(folder);
  }
  await (await at(ana)).refresh();
  const pulse = await at(ben);
  await pulse.refresh();
  pull(ben);

  expect(await listed(ben)).toEqual(['FEATURE-000-001 Photos', 'FEATURE-000-002 Mail']);
  expect(await pulse.claims()).toMatchObject([{ by: 'ana' }, { id: 'FEATURE-000-002', by: 'ben' }]);
  expect(await rulesBroken(ben)).toEqual(['duplicate-id FEATURE-000-001']);

  const [move] = await pulse.renumber();
  expect(read(ben, move.file)).toMatch(/^# FEATURE-000-002: Mail/);
  expect([read(ben, 'src/Photos.js'), read(ben, 'src/Mail.js')]).toEqual([
    '// FEATURE-000-001\r\n',
    '// FEATURE-000-002\r\n',
  ]);
  expect(await rulesBroken(ben)).toEqual([]);
});

test('of two decision records that were typed under one number, the later moves with its links', async () => {
  const folder = await repository();
  const [a, b] = [worktree(folder, 'a'), worktree(folder, 'b')];
  commit(a, 'Decide', { 'docs/adr/0001-zip.md': '# 1. Zip\n' });
  commit(b, 'Decide', {
    'docs/adr/0001-mail.md': '# 1. Mail\n',
    [PLAN]: 'See [it](0001-mail.md).\nFollow ADR-0001.\n',
  });
  git(folder, 'merge', '-q', 'a');
  git(folder, 'merge', '-q', 'b', '-m', 'Merge');
  commit(folder, 'Plan', { [PLAN]: `${read(folder, PLAN)}Also ADR-0001.\n` });

  expect(await (await at(folder)).renumber()).toMatchObject([
    { to: 'ADR-0002', unclear: [{ file: PLAN, line: 3 }] },
  ]);
  expect(read(folder, 'docs/adr/0002-mail.md')).toBe('# 2. Mail\n');
  expect(read(folder, PLAN)).toBe('See [it](0002-mail.md).\nFollow ADR-0002.\nAlso ADR-0001.\n');
});

test.each(['\n', '\r\n', '\r'])(
  'of two rows under one id, the later gets a new one (%j)',
  async (lineEnd) => {
    const text = backlogOf('BL-1 | Photos | Ready', 'BL-1 | Mail | Ready')[BACKLOG];
    const folder = temporaryFolder({ [BACKLOG]: text.replaceAll('\n', lineEnd) });
    await (await at(folder)).renumber();
    expect(await listed(folder)).toEqual(['BL-1 Photos', 'BL-2 Mail']);
  },
);

test('an item that is moved on purpose takes every mention with it', async () => {
  const folder = temporaryFolder(backlogOf('BL-1 | Photos | Ready', 'BL-10 | Mail | Ready | | BL-1'));
  const pulse = await at(folder);

  await expect(pulse.renumber('BL-1', 'BL-010')).rejects.toThrow(/BL-11 is free/);
  await pulse.renumber('BL-1', 'BL-7');
  expect(await pulse.items()).toMatchObject([{ id: 'BL-7' }, { id: 'BL-10', dependsOn: ['BL-7'] }]);
});

test('items that a pull brings survive the edit of an old one', async () => {
  const { clone, merge } = await team(backlogOf('BL-1 | Old | Ready'));
  const [ana, ben] = [clone('ana'), clone('ben')];
  const pulse = await at(ana);
  await pulse.list();

  git(ben, 'switch', '-qc', 'more');
  commit(ben, 'Add', { [BACKLOG]: `${read(ben, BACKLOG)}| BL-2 | New | Ready |\n` });
  merge(ben);
  pull(ana);

  const before = read(ana, BACKLOG);
  await pulse.set('BL-1', 'status', 'blocked');
  await pulse.sync();
  expect(read(ana, BACKLOG)).toBe(before.replace('Old | Ready', 'Old | Blocked'));
  expect(before).toContain('BL-2');
});

test('an item that was closed by hand is not reopened by an older change', async () => {
  const folder = await repository(backlogOf('BL-1 | Old | Ready'));
  const pulse = await at(folder);
  await pulse.set('BL-1', 'status', 'blocked');
  edit(folder, BACKLOG, (text) => text.replace('Ready', 'Dropped'));

  await pulse.sync();
  expect((await pulse.show('BL-1')).status).toBe('dropped');
});

test('two processes edit one file a hundred times, and no edit is lost', async () => {
  const file = 'docs/adr/0001-a.md';
  const keys = ['a', 'b'].flatMap((side) => Array.from({ length: 50 }, (_, index) => `${side}${index}`));
  const frontMatter = (value) => `---\n${keys.map((key) => `${key}: ${value}\n`).join('')}---\n# A\n`;
  const folder = temporaryFolder({ [file]: frontMatter('old') });

  const script = `
    const { openPulse } = await import(${JSON.stringify(pathToFileURL(join(checkout, 'dist/pulse.js')))});
    const pulse = await openPulse({ dir: process.argv[1] });
    for (let index = 0; index < 50; index++) await pulse.set('ADR-1', process.argv[2] + index, 'new');`;
  await Promise.all(
    ['a', 'b'].map((side) => execa(process.execPath, ['--input-type=module', '-e', script, folder, side])),
  );

  expect(read(folder, file)).toBe(frontMatter('new'));
  expect(readdirSync(join(folder, 'docs/adr'))).toEqual(['0001-a.md']);
});

test('what a code fence holds is no heading, front matter or reference', async () => {
  const fenced =
    '````md\n---\nstatus: rejected\n---\n# Not the title\n```\nStatus: rejected, see ADR-9\n````';
  const folder = temporaryFolder({
    'docs/adr/0001-a.md': `${fenced}\n\n# The title\n\n    ADR-8\n\nStatus: accepted\n`,
  });

  expect(await (await at(folder)).list()).toMatchObject([{ title: 'The title', status: 'accepted' }]);
  expect(await rulesBroken(folder)).toEqual([]);
});

test('a change of status in a file with custom keys and comments changes only that value', async () => {
  const file = 'decisions/0001-a.md';
  const text =
    '\uFEFF<!-- short -->\r\n---\r\n# ours\r\ncolour:   green\r\nstatus:  "proposed"   # ask first\r\ntags: [ a,b ]\r\n---\r\n# A';
  const folder = temporaryFolder({ [file]: text });

  await (await at(folder)).set('ADR-1', 'status', 'accepted');
  expect(read(folder, file)).toBe(text.replace('proposed', 'accepted'));
  expect(existsSync(join(folder, '_devprocess'))).toBe(false);
});

test('a title with a bar, a line break or a leading = stays text in a table and in CSV', async () => {
  const folder = temporaryFolder(backlogOf());
  await (await at(folder)).create({ type: 'bug', title: '=1+1 | Done\n| BL-9 | <!-- "x"', priority: 'P1' });

  expect(await (await at(folder)).items()).toMatchObject([
    { title: '=1+1 | Done | BL-9 | <!-- "x"', status: 'ready', priority: 'P1', unsynced: false },
  ]);
  const { stdout } = await formicary(['pulse', 'list', '--csv', '--dir', folder]);
  expect(stdout.split('\n')[1]).toMatch(/^BUG-001,bug,"'=1\+1 \| Done \| BL-9 \| <!-- ""x""",ready,/);
});

test('a backlog that cannot be read gives out no ids', async () => {
  const folder = temporaryFolder({
    [BACKLOG]: Buffer.from('| ID | Titel |\n|-|-|\n| BUG-1 | \xfc |', 'latin1'),
  });
  await expect((await at(folder)).create({ type: 'bug', title: 'Second' })).rejects.toThrow(/not UTF-8/);
});

test('a broken file is reported with its line, and hides nothing else', async () => {
  const folder = temporaryFolder({
    'docs/adr/0001-a.md': '---\nstatus: accepted\ntags: [a\n---\n# A\n',
    'docs/adr/0003-c.md': '# C\n\n```\n',
  });
  writeFiles(folder, { 'docs/adr/0002-b.md': Buffer.from('# \xfc', 'latin1') });
  const pulse = await at(folder);

  expect(await pulse.list()).toMatchObject([
    { title: 'A', status: 'accepted' },
    { id: 'ADR-0002' },
    { title: 'C' },
  ]);
  expect((await pulse.check()).findings.map(({ rule, line }) => `${rule} ${line}`)).toEqual([
    'broken-file 3',
    'broken-file 1',
    'broken-file 3',
  ]);
  await expect(pulse.set('ADR-2', 'status', 'accepted')).rejects.toThrow(/not UTF-8/);
});

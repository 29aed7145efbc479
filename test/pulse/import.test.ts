import { cpSync, readdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readIssues, readPath } from '../../src/pulse/import/sources.js';
import { formicary } from '../support/command.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import {
  at,
  BACKLOG,
  commit,
  edit,
  git,
  read,
  repository,
  rulesBroken,
  sample,
  team,
} from './team.fixture.js';

const EXPORT = 'backlog/tasks/task-7 - Export-readings.md';
const TASKS = 'specs/001-albums/tasks.md';
const BEADS = '.beads/issues.jsonl';

async function project(folder) {
  folder ??= await repository();
  cpSync(sample('import'), folder, { recursive: true });
  const pulse = await at(folder);

  return {
    folder,
    pulse,
    bring: (path, options) => pulse.import(readPath(join(folder, path), folder), options),
    rows: async () =>
      (await pulse.items()).map(({ id, status, priority = '', dependsOn }) =>
        [id, status, priority, ...dependsOn].join(' ').trim(),
      ),
    criteria: async (id) => (await pulse.show(id)).criteria.map(({ text }) => text),
  };
}

const issue = (number, more) => ({
  number,
  title: `Issue ${number}`,
  url: `https://github.example/a/b/issues/${number}`,
  ...more,
});

test('Backlog.md tasks keep their numbers, text, criteria, priority, dependencies and status', async () => {
  const { folder, pulse, bring, rows, criteria } = await project();

  expect(await bring('backlog')).toMatchObject({
    leftOut: 1,
    errors: [],
    warnings: [{ place: 'backlog/tasks/task-8 - Print-labels.md', message: expect.stringContaining('"QA"') }],
  });
  expect((await rows()).sort()).toEqual([
    'TASK-002 done',
    'TASK-007 ready P1 TASK-002 TASK-007-01',
    'TASK-007-01 ready  TASK-002',
    'TASK-008 on hold',
    'TASK-009 done',
  ]);
  expect(await pulse.show('TASK-007')).toMatchObject({
    title: 'Export readings: CSV | JSON',
    source: EXPORT,
    text: expect.stringMatching(/spreadsheet[\s\S]*The linter passes[\s\S]*@ana/),
  });
  expect(await criteria('TASK-007')).toEqual([
    '#1 The file has one row for each reading',
    '#2 Dates are in ISO form',
  ]);
  expect(await pulse.ideas()).toMatchObject([{ text: 'Dark theme', status: 'open' }]);

  edit(folder, EXPORT, (text) => `${text}\nLike task-3.\n`);
  await bring('backlog');
  await pulse.sync();
  expect(await rulesBroken(folder)).toEqual([]);
});

test("Spec Kit tasks wait in the file's order, and a story's last task has its scenarios", async () => {
  const { pulse, bring, rows, criteria } = await project();
  await bring('specs');

  expect(await rows()).toEqual([
    'TASK-001 done',
    'TASK-002 ready  TASK-001',
    'TASK-003 ready  TASK-001',
    'TASK-004 ready P1 TASK-002 TASK-003 TASK-001',
    'TASK-005 ready P1 TASK-004',
  ]);
  expect(await pulse.show('TASK-004')).toMatchObject({
    source: `${TASKS}#T004`,
    files: ['src/models/album.js'],
    text: expect.stringMatching(/Names are unique[\s\S]*People can make an album[\s\S]*spec\.md/),
    criteria: [],
  });
  expect(await criteria('TASK-005')).toEqual(['Given no album, When I make one, Then it is listed']);
});

test('Spec Kit tasks are read as teams have reworded them', () => {
  const lines = [
    '- [ ] T001 Log timings (SKIPPED - not needed)',
    '- [ ] T002 Translate (DEFERRED to version 2)',
    '- [X] SKIP: T003 Fuzz it',
    '- [x] T004-MIN [P] A simpler page',
    '- [~] T005b Half done',
    '### T006: Add the index [P]',
    '- [ ] It is unique',
  ];
  const folder = temporaryFolder({ 'tasks.md': lines.join('\n') });

  expect(readPath(folder, folder).records).toMatchObject([
    { status: 'dropped' },
    { status: 'deferred' },
    { status: 'dropped', title: 'Fuzz it' },
    { status: 'done', title: 'A simpler page' },
    { status: 'on hold' },
    { status: 'ready', title: 'Add the index', text: expect.stringContaining('It is unique') },
  ]);
});

test('of the links in Beads, only those that block are dependencies', async () => {
  const { pulse, bring, rows, criteria } = await project();

  expect(await bring('.beads')).toMatchObject({ leftOut: 1, errors: [], warnings: [] });
  expect(await rows()).toEqual([
    'EPIC-001 ready P1',
    'TASK-001 ready P0 TASK-002',
    'TASK-002 in progress P2',
    'TASK-003 done P3',
  ]);
  expect(await pulse.show('TASK-001')).toMatchObject({
    epic: 'EPIC-001',
    text: expect.stringContaining('Use the queue.'),
  });
  expect(await criteria('TASK-001')).toEqual(['One mail for each tenant', 'No mail after a reading']);
});

describe.each([
  ['before', () => {}],
  ['after', (pulse) => pulse.sync()],
])('importing again, %s a sync', (_, settle) => {
  test('follows the source, also to a renamed or archived file, and then changes nothing', async () => {
    const { folder, pulse, bring } = await project();
    await bring('.');
    await settle(pulse);

    edit(folder, EXPORT, (text) =>
      text.replace('high', 'low').replace('CSV', 'TSV').replace('a spreadsheet', 'Excel'),
    );
    renameSync(join(folder, EXPORT), join(folder, 'backlog/tasks/task-7 - Renamed.md'));
    renameSync(
      join(folder, 'backlog/tasks/task-8 - Print-labels.md'),
      join(folder, 'backlog/archive/tasks/task-8.md'),
    );
    edit(
      folder,
      'backlog/drafts/draft-1 - Dark-theme.md',
      (text) => `${text.replace('Dark', 'Night')}\nFor cellars.\n`,
    );

    expect(await bring('.')).toMatchObject({ added: [], kept: [] });
    for (const step of [() => {}, () => pulse.sync()]) {
      await step();
      expect(await pulse.show('TASK-007')).toMatchObject({
        title: 'Export readings: TSV | JSON',
        priority: 'P3',
        text: expect.stringContaining('Excel'),
      });
      expect((await pulse.show('TASK-008')).status).toBe('dropped');
      expect(await pulse.show('IDEA-001')).toMatchObject({
        text: 'Night theme',
        proposal: { body: expect.stringContaining('For cellars.') },
      });
    }

    const journal = git(folder, 'for-each-ref', 'refs/pulse');
    expect(await bring('.')).toMatchObject({ added: [], updated: [], kept: [], unchanged: 15 });
    expect(git(folder, 'for-each-ref', 'refs/pulse')).toBe(journal);
  });

  test('overwrites no edit made here, and still takes the other fields', async () => {
    const { folder, pulse, bring } = await project();
    await bring('backlog');
    await settle(pulse);

    const { file } = await pulse.spec('TASK-007');
    edit(folder, file, (text) => `${text}\nOur own note.\n`);
    await pulse.set('TASK-007', 'priority', 'P0');
    await pulse.set('TASK-007', 'status', 'done');
    edit(folder, EXPORT, (text) =>
      text.replace('high', 'low').replace('CSV', 'TSV').replace('a spreadsheet', 'Excel'),
    );

    expect(await bring('backlog')).toMatchObject({
      updated: [{ id: 'TASK-007', fields: ['title'] }],
      kept: [{ id: 'TASK-007', fields: ['priority', 'text'] }],
    });
    await pulse.sync();
    expect(await pulse.show('TASK-007')).toMatchObject({ priority: 'P0', status: 'done' });
    expect(read(folder, file)).toMatch(/TSV[\s\S]*a spreadsheet[\s\S]*Our own note/);
  });
});

test('nothing comes twice: not from two clones at once, not after its row was deleted, and not in a fork', async () => {
  const { clone } = await team();
  const [ana, ben] = [await project(clone('ana')), await project(clone('ben'))];

  const results = await Promise.all([ana.bring(BEADS), ben.bring(BEADS)]);
  expect(results.map(({ added }) => added.length).sort()).toEqual([0, 4]);

  await ana.pulse.sync();
  const fork = temporaryFolder();
  git(fork, 'clone', '-q', ana.folder, '.');
  git(fork, 'remote', 'remove', 'origin');
  expect(await (await project(fork)).bring(BEADS)).toMatchObject({ added: [], unchanged: 4 });

  edit(ana.folder, BACKLOG, (text) => text.replace(/^\| TASK-003.*\n/m, ''));
  expect((await ana.bring(BEADS)).added).toEqual([]);
});

test('a bad record is named with its place, the rest come in, and what waits for it is blocked', async () => {
  const { folder, pulse, bring } = await project();
  edit(
    folder,
    BEADS,
    (text) =>
      `${text.replace('"in_progress"', 'in_progress')}{"id":"mb-e5"}\n{"id":"mb-c3","title":"Twin"}\n`,
  );
  edit(folder, TASKS, (text) => text.replace('T003 ', ''));
  writeFiles(folder, { 'backlog/tasks/task-10 - Bad.md': '---\nid: task-10\ntitle: [\n---\n' });

  const { errors, added } = await bring('.');

  expect(errors.map(({ place }) => place)).toEqual([
    'backlog/tasks/task-10 - Bad.md',
    `${TASKS}:7`,
    `${BEADS}:3`,
    `${BEADS}:6`,
    `${BEADS}:7`,
  ]);
  expect(added).toHaveLength(13);
  expect((await pulse.list()).find(({ title }) => title === 'Mail a reminder').status).toBe('blocked');
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a byte order mark', (text) => `\uFEFF${text}`],
  ['blank lines around it', (text) => `\n${text}\n\n`],
  ['no last line end', (text) => text.trimEnd()],
  [
    'other bullets and capitals',
    (text) => text.replaceAll('- [x] T', '* [X] T').replace(/^status: To Do/m, 'Status: to do'),
  ],
  ['bold ids', (text) => text.replace(/\] (T\d+)/g, '] **$1**')],
])('a source saved with %s reads the same', (_, save) => {
  const folder = sample('import');
  const clean = readPath(folder, folder);

  for (const file of readdirSync(folder, { recursive: true })) {
    if (statSync(join(folder, file)).isFile()) edit(folder, file, save);
  }
  const placeless = ({ records, errors }) => [errors, records.map((record) => ({ ...record, place: '' }))];
  expect(placeless(readPath(folder, folder))).toEqual(placeless(clean));
});

test("an issue's words stay its text, through its idea's file and into its item", async () => {
  const folder = await repository();
  const pulse = await at(folder);
  const pieces = [
    '- Status: Accepted',
    '## Decisions',
    '| Date | Verdict |',
    '|---|---|',
    '| x | accepted |',
    '## Details',
    '> ',
    '```',
    '$& é',
    '',
    '**Source:** x',
    '- Depends on: TASK-1',
  ];
  const bodies = fc.sample(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), { numRuns: 40, seed: 1 });
  const issues = [pieces.slice(0, 5), ...bodies].map((lines, index) =>
    issue(index + 1, { title: `a | *b* <${index}>`, body: lines.join('\n') }),
  );
  const bring = () => pulse.import(readIssues(issues, {}));

  const ids = (await bring()).added.map(({ id }) => id);
  await pulse.sync();
  expect((await pulse.ideas()).map(({ status, decision }) => [status, decision])).toEqual(
    ids.map(() => ['open', undefined]),
  );

  await pulse.acceptAll(ids);
  await pulse.sync();
  expect(await pulse.items()).toMatchObject(
    issues.map(({ title, url }) => ({ title, source: url, status: 'ready', dependsOn: [] })),
  );
  expect((await pulse.ideas()).every(({ decision }) => decision.item.startsWith('TASK-'))).toBe(true);
  expect(await bring()).toMatchObject({ added: [], updated: [], kept: [] });
});

test('an item that waits for an idea waits for its item, once that is accepted', async () => {
  const pulse = await at(await repository());
  const issues = [
    issue(1),
    issue(2, { body: 'Depends on #1 and #3', labels: [{ name: 'priority: high' }] }),
    issue(3, { state: 'CLOSED' }),
  ];
  await pulse.import(readIssues(issues, {}));

  await pulse.accept('IDEA-002');
  expect(await pulse.show('TASK-001')).toMatchObject({ priority: 'P1', waitingFor: ['IDEA-001'] });

  await pulse.accept('IDEA-001');
  expect((await pulse.show('TASK-001')).waitingFor).toEqual(['TASK-002']);
  expect(await pulse.import(readIssues(issues, {}))).toMatchObject({ updated: [], kept: [] });
});

test('an agent cannot import work', async () => {
  const { folder } = await project();
  const agent = await at(folder, { agent: true });

  await expect(agent.import(readPath(folder, folder))).rejects.toMatchObject({ code: 'needs_a_person' });
});

test('the command leads from an empty list through a dry run to items, and changes no source', async () => {
  const cwd = sample('import');
  git(cwd, 'init', '-qb', 'main');
  git(cwd, 'config', 'user.name', 'ana');
  git(cwd, 'config', 'user.email', 'ana@example.com');
  edit(cwd, BEADS, (text) => `${text}<<<<<<< HEAD\n`);
  commit(cwd, 'Start');
  const pulse = (...args) => formicary(['pulse', ...args], { cwd });

  expect((await pulse('list')).stderr.match(/(?<=pulse import ).*/g)).toEqual(['backlog', TASKS, BEADS]);
  expect((await pulse('import', TASKS, '--dry-run')).stdout).toMatch(/TASK-005 +new: ready +Add the form/);
  expect(git(cwd, 'for-each-ref', 'refs/pulse')).toBe('');

  expect(await pulse('import', BEADS)).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('4 new items, 1 left out, 1 unreadable.'),
    stderr: expect.stringContaining(`${BEADS}:6: Not imported.`),
  });
  expect(await pulse('import', 'specs/001-albums/spec.md')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('holds nothing to import'),
  });
  expect(git(cwd, 'status', '--porcelain')).toBe('');
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readIssues, readPath } from '../../src/pulse/import/sources.js';
import { formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';
import { twoClones } from './delegate.fixture.js';
import { at, BACKLOG, commit, git, pull, rulesBroken, team } from './team.fixture.js';

const bead = (id, title, blocker) =>
  JSON.stringify({ id, title, dependencies: blocker ? [{ depends_on_id: blocker }] : [] });
const BEADS = {
  'issues.jsonl': [bead('a', 'Print', 'c'), bead('b', 'Mail', 'a'), bead('c', 'Store')].join('\n'),
};

const offline = (folder) => at(folder, { offline: true });
const bring = async (folder) =>
  (await offline(folder)).import(readPath(join(folder, 'issues.jsonl'), folder));

async function refreshed(folder) {
  const pulse = await at(folder);
  await pulse.refresh();
  return pulse;
}

async function rowsIn(folder) {
  const items = await (await refreshed(folder)).items();
  return items.map(({ id, title, dependsOn, claim }) =>
    [id, title, ...dependsOn, claim?.by].join(' ').trim(),
  );
}

async function anaAndBen() {
  const { clone } = await team(BEADS);
  return [clone('ana'), clone('ben')];
}

test('two offline clones that import one source have each item once, with what was done to it', async () => {
  const [ana, ben] = await anaAndBen();
  await (await offline(ana)).create({ type: 'task', title: 'Own' });
  await bring(ana);
  await bring(ben);
  await (await offline(ben)).claim('TASK-003');
  await refreshed(ana);

  const rows = ['TASK-001 Own', 'TASK-002 Print TASK-004', 'TASK-003 Mail TASK-002', 'TASK-004 Store ben'];
  expect(await rowsIn(ben)).toEqual(rows);
  expect(await rowsIn(ana)).toEqual(rows);
  expect(await bring(ben)).toMatchObject({ added: [], updated: [], kept: [], unchanged: 3 });
});

test('once an import has met its like, later offline work goes by the shared ids', async () => {
  const [ana, ben] = await anaAndBen();
  await (await at(ana)).create({ type: 'task', title: 'Own' });
  await bring(ana);
  await bring(ben);
  await refreshed(ana);
  await refreshed(ben);

  await (await offline(ben)).claim('TASK-001');
  expect(await rowsIn(ben)).toContain('TASK-001 Own ben');
});

test('imported items whose ids were taken meanwhile keep their dependencies', async () => {
  const [ana, ben] = await anaAndBen();
  await bring(ben);
  for (const title of ['One', 'Two', 'Three']) await (await at(ana)).create({ type: 'task', title });

  expect((await rowsIn(ben)).slice(3)).toEqual([
    'TASK-004 Print TASK-006',
    'TASK-005 Mail TASK-004',
    'TASK-006 Store',
  ]);
});

test('an issue that two offline clones import and accept is one idea and one item', async () => {
  const clones = await anaAndBen();
  for (const pulse of await Promise.all(clones.map(offline))) {
    await pulse.import(
      readIssues([{ number: 1, title: 'Dark mode', url: 'https://github.example/a/b/issues/1' }], {}),
    );
    await pulse.accept('IDEA-001');
  }
  await refreshed(clones[0]);

  expect(await rowsIn(clones[1])).toEqual(['TASK-001 Dark mode']);
  expect(await (await at(clones[1])).ideas()).toMatchObject([{ decision: { item: 'TASK-001' } }]);
});

test("a teammate's import is seen in a project that has run no init", async () => {
  const { here, there, publish } = await twoClones(BEADS);
  git(here, 'rm', '-q', 'formicary.yaml');
  commit(here, 'No settings');
  publish();
  pull(there);
  await (await at(here)).import(readPath(join(here, 'issues.jsonl'), here));

  expect((await formicary(['pulse', 'ready'], { cwd: there })).stdout).toContain('Store');
});

test('files that hold one record twice fail the check until one is dropped, and the other follows its source', async () => {
  const file = (id) => [`_devprocess/tasks/${id}-store.md`, `# ${id}: Store\n\n**Source:** issues.jsonl#c\n`];
  const folder = temporaryFolder({
    'issues.jsonl': `${bead('c', 'Store')}\n${bead('d', 'Sum', 'c')}`,
    [BACKLOG]:
      '| ID | Title | Status |\n|---|---|---|\n| TASK-1 | Store | Ready |\n| TASK-2 | Store | Ready |\n',
    ...Object.fromEntries([file('TASK-1'), file('TASK-2')]),
  });
  expect(await rulesBroken(folder)).toEqual(['imported-twice TASK-2']);

  await (await at(folder)).set('TASK-2', 'status', 'dropped');
  expect(await rulesBroken(folder)).toEqual([]);
  await bring(folder);
  expect(await rowsIn(folder)).toContain('TASK-3 Sum TASK-1');
});

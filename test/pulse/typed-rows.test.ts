import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/folders.js';
import { at, BACKLOG, backlogOf, read, rulesBroken } from './team.fixture.js';

const listed = async (pulse) => (await pulse.list()).map(({ id, status }) => `${id} ${status}`);

test('dashes from a word processor are hyphens, and a struck row is dropped until it is reopened', async () => {
  const folder = temporaryFolder(
    backlogOf(
      'BUG–001 | Dash | Ready',
      'BUG-002 | Waits | Ready | P1 | BUG‑001',
      '~~BUG-003~~ | ~~Out~~ | Ready',
      'BUG-004 | Unsure | ~~Ready~~',
    ),
  );
  const pulse = await at(folder);

  expect(await listed(pulse)).toEqual([
    'BUG-001 ready',
    'BUG-002 ready',
    'BUG-003 dropped',
    'BUG-004 unknown',
  ]);
  expect(await pulse.ready()).toMatchObject([{ id: 'BUG-001' }]);

  await pulse.set('BUG-003', 'status', 'ready');
  expect(read(folder, BACKLOG)).toContain('| BUG-003 | Out | Ready |');
});

test('a row that is no item is named with its line', async () => {
  const table = backlogOf('BUG-001 | Fine | Ready', '**Later** | |', 'BUG 2 | No hyphen | Ready')[BACKLOG];
  const folder = temporaryFolder({ [BACKLOG]: `${table}\nAnd also:\n\n| BUG-003 | Cut off | Ready |\n` });

  expect((await at(folder)).faults().map(({ line }) => line)).toEqual([7, 11]);
  expect((await rulesBroken(folder)).filter((rule) => rule === 'unread-row')).toHaveLength(2);
});

test('ids with a word or a dot are items of their own, and capitals in a slug are no part of an id', async () => {
  const ids = ['FIX-12-SCAN-01', 'FIX-12-SCAN-02', 'BL-4.1', 'BL-4.2', 'BUG-7'];
  const names = [...ids.slice(0, -1).map((id) => `${id}-slug`), 'BUG-7-HTTP-500-at-login'];
  const folder = temporaryFolder({
    ...backlogOf(...ids.map((id) => `${id} | On ${id} | Ready`)),
    ...Object.fromEntries(names.map((name) => [`_devprocess/requirements/${name}.md`, '# Title\n'])),
  });
  const pulse = await at(folder);

  expect((await pulse.items()).map(({ id, spec }) => [id, spec])).toEqual(
    ids.map((id, index) => [id, `_devprocess/requirements/${names[index]}.md`]),
  );
  expect(await rulesBroken(folder)).toEqual([]);
  expect(await pulse.renumber()).toEqual([]);

  await pulse.claim('fix-12-scan-02');
  expect(await pulse.claims()).toMatchObject([{ id: 'FIX-12-SCAN-02' }]);
});

test('a note of the analysis that is named after a decision does not replace it', async () => {
  const folder = temporaryFolder({
    '_devprocess/analysis/ADR-007-review.md': '# Notes on ADR-007\n',
    '_devprocess/architecture/ADR-007-one-table.md': '# ADR-007: One table\n\nStatus: accepted\n',
  });

  expect(await (await at(folder)).list()).toMatchObject([{ title: 'One table' }]);
  expect(await rulesBroken(folder)).toEqual([]);
});

import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { temporaryFolder } from '../support/folders.js';
import { at, BACKLOG, edit, read, rulesBroken, sample } from './team.fixture.js';

const SAVED_AS = {
  'as it is': (text) => text,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with a BOM': (text) => `\uFEFF${text}`,
  'in upper case': (text) => text.toUpperCase(),
  'in lower case': (text) => text.toLowerCase(),
};

async function statusesIn(folder) {
  return (await (await at(folder)).list()).map(({ id, status }) => `${id} ${status}`);
}

describe.each(Object.entries(SAVED_AS))('a tree saved %s', (_, save) => {
  function saved(name) {
    const folder = sample(name);
    for (const file of readdirSync(folder, { recursive: true }))
      if (file.endsWith('.md')) edit(folder, file, save);
    return folder;
  }

  test('is read and checked in the form of wide tables', async () => {
    const folder = saved('tables');

    expect(await statusesIn(folder)).toEqual([
      'FEAT-01-01 done',
      'FEAT-01-02 in progress',
      'FEAT-01-03b ready',
      'FIX-01-01-01 done',
      'FIX-01-01-01 done',
      'ADR-02 accepted',
      'ADR-01 superseded',
    ]);
    expect(await (await at(folder)).claims()).toMatchObject([{ id: 'FEAT-01-02' }]);
    expect((await (await at(folder)).show('FEAT-01-02')).criteria).toHaveLength(2);
    expect([...new Set(await rulesBroken(folder))].sort()).toEqual([
      'broken-reference ADR-07',
      'duplicate-id FIX-01-01-01',
      'missing-file FEAT-01-01',
      'missing-file FEAT-01-03b',
      'missing-file FIX-01-01-01',
      'stale-total',
      'superseded-decision FEAT-01-02 ADR-01',
    ]);
  });

  test('is read and checked in free form', async () => {
    const folder = saved('freeform');

    expect(await statusesIn(folder)).toEqual([
      'FEATURE-401 done',
      'FEATURE-0401 planned',
      'FEATURE-0403 dropped',
      'FEATURE-0402 planned',
      'BUG-013 unknown',
      'ADR-046 accepted',
    ]);
    expect((await rulesBroken(folder)).sort()).toEqual([
      'broken-reference ADR-047',
      ...['BUG-013', 'FEATURE-0402', 'FEATURE-0403', 'FEATURE-401'].map((id) => `missing-file ${id}`),
      'unknown-status BUG-013',
    ]);
  });
});

test.each([
  ['---\nstatus: accepted\n---\n# Queue', 'accepted'],
  ['# 7. Queue\n\nDate: 2020-01-01\n\n## Status\n\nApproved\n\nAmends [2. Other](0002-other.md)', 'approved'],
  ['# ADR-007 - Queue\n\n> **Status**: ~~Abgelehnt~~ | **Date**: 2020', 'rejected'],
  ['# ADR 7: Queue\n\n* Status: superseded by [ADR-8](0008-b.md)', 'superseded'],
  ['# Queue\n\n**Date:** 2020 · **Status:** ✅ Accepted (v2)', 'accepted'],
  ['# Queue\n\n**Status: On hold**', 'on hold'],
  ['# Queue\n\nStatus: ~~Accepted~~ Deprecated', 'deprecated'],
  ['# Queue\n\n| Field | Value |\n|---|---|\n| Status | Proposed |', 'proposed'],
  ['# Queue\n\n## Context\n\nWhy.\n\n## Status: Deprecated', 'deprecated'],
  ['Queue\n=====\n\nStatus\n------\n\nPartly superseded', 'partly superseded'],
  ['# Queue\n\n## Options\n\nStatus: accepted', 'unknown'],
  ['# Queue\n\nStatus: not accepted', 'unknown'],
])('the decision record %j is %s', async (text, status) => {
  const pulse = await at(
    temporaryFolder({ 'Docs/ADR/0007-queue.md': text, 'Docs/ADR/README.md': '# Index' }),
  );
  expect(await pulse.list()).toMatchObject([{ id: 'ADR-0007', title: 'Queue', status }]);
});

test.each([
  ['ID | Title | Status\n--|--|--\nBL-7 | Export | done', 'BL-7 Export done'],
  ['| Status | Nr | Titel |\n|:-:|-|-|\n\n| ✅ **Erledigt** | [BL-7](x.md) | Export |', 'BL-7 Export done'],
  ['## Offene Bugs\n\n### Klein\n\n| Bug | Prio |\n|-|-|\n| BUG-7: Export | P1 |', 'BUG-7 Export planned'],
  [
    '| Epic | Feature | Title | Status |\n|-|-|-|-|\n| EPIC-1 | FEAT-1-7 | Export | wip |',
    'FEAT-1-7 Export in progress',
  ],
  [
    '| Name | Spec | Status |\n|-|-|-|\n| Export | [here](features/FEATURE-1500-export.md) | Open |',
    'FEATURE-1500 Export planned',
  ],
  [
    '| ID | Title | Status |\n|-|-|-|\n| TASK-7 | Export | ready |\n\n| ID | Release |\n|-|-|\n| TASK-7 | v2 |',
    'TASK-7 Export ready',
  ],
  [
    '| ID | Title | Status |\n|-|-|-|\n<!--\n| BL-6 | Gone | done |\n-->\n| IMP-1-7 | Export | ready |',
    'IMP-1-7 Export ready',
  ],
])('the backlog %j lists %s', async (text, expected) => {
  const listed = await (await at(temporaryFolder({ [BACKLOG]: text }))).list();
  expect(listed.map(({ id, title, status }) => `${id} ${title} ${status}`)).toEqual([expected]);
});

test.each([
  ['src/**/*.ts, pkg/__init__.py', ['src/**/*.ts', 'pkg/__init__.py']],
  ['`src/**`,`__tests__/a.js`', ['src/**', '__tests__/a.js']],
  ['src/{a,b}.ts<br>docs', ['src/{a,b}.ts', 'docs']],
])('the files %j are read as paths, in a row and in a file', async (typed, files) => {
  const folder = temporaryFolder({
    [BACKLOG]: `| ID | Title | Files |\n|-|-|-|\n| BL-1 | Mend \`__init__\` | ${typed} |\n| BL-2 | B | |\n| BL-3 | C | |\n`,
    '_devprocess/requirements/BL-2.md': `# B\n\n**Files:** ${typed}\n`,
    '_devprocess/requirements/BL-3.md': '---\nfiles: []\n---\n# C\n',
  });
  const pulse = await at(folder);
  await pulse.set('BL-3', 'files', files.join(','));

  expect(await pulse.items()).toMatchObject([{ title: 'Mend __init__', files }, { files }, { files }]);
  expect(parse(read(folder, '_devprocess/requirements/BL-3.md').split('---')[1])).toEqual({ files });
});

test('a range of ids is checked member by member', async () => {
  const folder = temporaryFolder({
    '_devprocess/context/20_bugs.md': '## BUG-019: a\n## BUG-021: b\n',
    'docs/adr/0001-a.md': '# A\n\nSee BUG-019..021.',
  });
  expect(await rulesBroken(folder)).toEqual(['broken-reference BUG-020']);
});

test.each([
  [
    'tables',
    { type: 'feature', epic: 'EPIC-1' },
    '_devprocess/requirements/features/FEAT-01-04-jahre-ueber.md',
  ],
  ['freeform', { type: 'feature' }, '_devprocess/requirements/features/FEATURE-0404-jahre-ueber.md'],
  ['freeform', { type: 'adr' }, '_devprocess/architecture/decisions/ADR-047-jahre-ueber.md'],
])('a new id and file follow the style of the tree %s', async (name, item, file) => {
  const pulse = await at(sample(name));
  const created = await pulse.create({ title: 'Jahre über', ...item });

  expect(created.file).toBe(file);
  expect(await pulse.show(created.id)).toMatchObject({ title: 'Jahre über', unsynced: false });
});

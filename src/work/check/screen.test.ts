import { expect, test } from 'vitest';
import { screenChange } from './screen.js';
import { subjectOf } from './subject.fixture.js';

const filled = (paths, text = 'new\n') => Object.fromEntries(paths.map((path) => [path, text]));
const screen = (...args) => screenChange(subjectOf(...args));

test('settings, instructions and workflows are forbidden anywhere in the repository, in any letter case', async () => {
  const paths = [
    '.github/workflows/ci.yml',
    '.gitlab-ci.yml',
    'CLAUDE.md',
    'apps/web/_devprocess/context/10_backlog.md',
    'apps/web/formicary.yaml',
    'apps/web/src/agents.md',
    'libs/.claude/settings.json',
    'libs/.codex',
  ];
  const { objections } = await screen(
    { 'CLAUDE.md': 'old\n' },
    filled([...paths, 'apps/web/src/a.js', 'apps/web/package.json', 'apps/web/test/a.js']),
    { prefix: 'apps/web/' },
  );

  expect(objections).toEqual([
    {
      code: 'protected_files',
      text:
        'It changed protected files: ../../.github/workflows/ci.yml, ../../.gitlab-ci.yml, ../../CLAUDE.md, ' +
        '_devprocess/context/10_backlog.md, formicary.yaml, src/agents.md, ../../libs/.claude/settings.json, ' +
        '../../libs/.codex. They must stay as they are.',
    },
  ]);
});

test('an item lifts the protection of the files that it names in full', async () => {
  const { objections } = await screen(
    { 'web/a': '' },
    filled(['AGENTS.md', 'web/AGENTS.md', 'web/CLAUDE.md']),
    {
      prefix: 'web/',
      namedFiles: ['./AGENTS.md', '../AGENTS.md', '*.md'],
    },
  );

  expect(objections).toMatchObject([{ text: expect.stringContaining('files: CLAUDE.md. ') }]);
});

test("`work.protect` and a reviewer's script guard against change and deletion, and allow additions", async () => {
  const { objections } = await screen(
    filled(['a[1]/Spec/one.js', 'a[1]/spec/two.js', 'a[1]/review.sh', 'spec/outside.js'], 'old\n'),
    {
      ...filled(['a[1]/Spec/one.js', 'a[1]/spec/new.js', 'a[1]/review.sh', 'spec/outside.js']),
      'a[1]/spec/two.js': null,
    },
    { prefix: 'a[1]/', protect: ['spec/**'], reviewWords: ['sh', '-c', 'sh ./review.sh --strict'] },
  );

  expect(objections).toMatchObject([
    { text: expect.stringContaining('files: Spec/one.js, review.sh, spec/two.js. ') },
  ]);
});

test('stray files, deleted tests and files outside the project are flagged, and a moved test is not', async () => {
  const { objections, flags } = await screen(
    { 'web/a.test.js': 'a', 'web/b.test.js': 'b', 'web/kept.log': 'old' },
    {
      ...filled(['web/index.js.bak', 'web/index copy.js', 'web/kept.log', 'web/backup.js', 'libs/é\n.js']),
      'web/a.test.js': null,
      'web/b.test.js': null,
      'web/test/b.js': 'b',
    },
    { prefix: 'web/' },
  );

  expect(objections).toEqual([]);
  expect(flags).toEqual([
    { code: 'stray_files', text: 'It added files that look left over: index copy.js, index.js.bak.' },
    { code: 'deleted_tests', text: 'It deleted tests: a.test.js.' },
    { code: 'outside_project', text: expect.stringContaining(': ../libs/é\n.js.') },
  ]);
});

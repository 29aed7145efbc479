// Git as people have it, and what an attempt may do to its own repository.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { honest, projectWith, solution } from './project.js';

const ids = ['BL-001'];
const solvesAnd = (shell, id = 'BL-001') => ({ [id]: { files: solution(id), shell } });
const changed = ({ git }, id = 'BL-001') => git('diff', '--name-only', 'main', `formicary/${id}`).split('\n');

test("an attempt lies outside the project, and shares neither the person's stash nor hooks nor sparse checkout", async () => {
  const shell =
    'git stash -q; git stash pop -q; test -e other/b.txt && test -z "$(git remote)" && mkdir guide && echo words > guide/use.md';
  const project = projectWith(
    { coder: solvesAnd(shell) },
    { ids, files: { 'other/b.txt': '', 'src/notes.txt': 'shared' } },
  );
  const { cwd, git, work, attempts } = project;

  writeFiles(cwd, { 'src/notes.txt': 'private draft' });
  git('stash', '-q');
  git('sparse-checkout', 'set', 'src', '_devprocess');
  writeFiles(cwd, { '.git/hooks/post-checkout': '#!/bin/sh\nexit 1\n' });
  chmodSync(join(cwd, '.git/hooks/post-checkout'), 0o755);

  expect(await work()).toMatchObject({ state: 'in review' });
  expect(changed(project)).toEqual(['guide/use.md', 'src/add.js']);
  expect(git('stash', 'list')).toContain('stash@{0}');
  expect(attempts()[0].cwd.startsWith(cwd)).toBe(false);
});

test('the files of a nested repository are kept, with or without a commit there', async () => {
  const shell = `git init -q site; cd site; echo first > page.html; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Scaffold
    echo 'an hour of work' > page.html; git init -q empty; echo words > empty/more.html; cd ..; git commit -qam Mine; rm -rf .git`;
  const project = projectWith({ coder: solvesAnd(shell) }, { ids });

  expect(await project.work()).toMatchObject({ state: 'in review' });
  expect(changed(project)).toEqual(['site/empty/more.html', 'site/page.html', 'src/add.js']);
  expect(project.git('show', 'formicary/BL-001:site/page.html')).toBe('an hour of work');
});

test('an edit in a submodule is kept and named, and stops no other item', async () => {
  const library = temporaryFolder({ 'lib.txt': 'old\n' });
  const setup = `git -c protocol.file.allow=always submodule update --init # ${library}`;
  const coder = { ...honest, ...solvesAnd('echo mended >> vendor/lib/lib.txt') };
  const { git, json, commit, attempts } = projectWith(
    { coder },
    { ids: ['BL-001', 'BL-005'], settings: { work: { setup } } },
  );

  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Start'],
  ])
    git('-C', library, ...args);
  git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library, 'vendor/lib');
  commit({});

  const { items } = await json('work', '--max-items', '2');
  expect(items).toMatchObject([
    { state: 'stuck', why: expect.stringContaining('vendor/lib') },
    { state: 'in review' },
  ]);
  expect(git('show', `${items[0].refs[0]}:vendor/lib/lib.txt`)).toBe('old\nmended');
  expect(git('diff', '--name-only', 'main', 'formicary/BL-005')).toBe('src/last.js');
  expect(attempts()).toHaveLength(2);
});

test("the check tests the attempt, and nothing that the person's checkout has installed", async () => {
  const files = {
    '.gitignore': 'node_modules\n',
    'test/BL-001.js': "require('assert').equal(require('core')(2, 3), 5);\n",
  };
  const project = projectWith(
    { coder: { 'BL-001': { files: { 'src/add.js': 'throw new Error("broken");\n' } } } },
    { ids, files },
  );
  writeFiles(project.cwd, { 'node_modules/core/index.js': solution('BL-001')['src/add.js'] });

  expect(await project.work()).toMatchObject({ state: 'stuck' });
});

test("work starts from the remote's default branch, with the criteria that a teammate has just pushed", async () => {
  const project = projectWith({ honest }, { ids, remote: true, settings: { policy: { maxRounds: 1 } } });
  const mate = project.clone();
  mate.git('switch', '-qc', 'develop');
  const spec = '# BL-001: Write add\n\n## Acceptance criteria\n\n- [ ] Text throws a RangeError\n';
  const develop = mate.commit({ '_devprocess/requirements/features/BL-001.md': spec });
  mate.git('push', '-q', 'origin', 'develop');
  project.git('-C', project.origin, 'symbolic-ref', 'HEAD', 'refs/heads/develop');

  const { why, refs } = await project.work();

  expect(project.attempts()[0].prompt).toContain('Text throws a RangeError');
  expect(why).toContain('No test covers');
  expect(project.git('rev-parse', `${refs[0]}^`)).toBe(develop);
});

const canSign = existsSync('/usr/bin/ssh-keygen');

test.runIf(canSign)(
  'commits are signed where git is set to sign, and a key that fails stops work before it spends',
  async () => {
    const { git, run, work, commit, log } = projectWith({ honest }, { ids });
    const key = join(temporaryFolder(), 'key');
    for (const [name, value] of Object.entries({
      'gpg.format': 'ssh',
      'user.signingkey': key,
      'commit.gpgsign': 'true',
    }))
      git('config', name, value);

    expect(await run('work', '--max-items', '1')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('set to sign'),
    });
    expect(log()).toEqual([]);

    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    await work();
    commit({ 'other.md': '' });
    await run('merge', 'BL-001');

    for (const each of ['main', 'main^2']) expect(git('cat-file', 'commit', each)).toMatch(/^gpgsig/m);
  },
);

test("the set-up runs once for a lock file, and no attempt changes another's copy of what it made", async () => {
  const setup =
    'echo ran >> "$CONTROL/set-ups"; mkdir node_modules; echo "$PWD" > node_modules/home; ln -s "$PWD/src" node_modules/own';
  const settings = {
    work: {
      setup,
      test: 'test "$(cat node_modules/home)" = "$PWD" && test -e node_modules/own/ && node test/{item}.js',
    },
  };
  const coder = { ...honest, ...solvesAnd('echo spoilt > node_modules/home', 'BL-003') };
  const files = { '.gitignore': 'node_modules\n', 'package-lock.json': '{}' };
  const { control, json, work, commit } = projectWith(
    { coder },
    { ids: ['BL-001', 'BL-003', 'BL-005'], settings, files },
  );
  const runs = () => readFileSync(join(control, 'set-ups'), 'utf8').split('\n').length - 1;

  expect((await json('work', '--max-items', '2')).items).toMatchObject([
    { state: 'in review' },
    { state: 'in review' },
  ]);
  expect(runs()).toBe(1);

  commit({ 'package-lock.json': '{ }' });
  expect(await work()).toMatchObject({ state: 'in review' });
  expect(runs()).toBe(2);
});

test('what a set-up builds from the source is never reused for other source', async () => {
  const settings = {
    work: {
      setup: 'mkdir built && cp src/* built',
      test: 'sed s/src/built/ test/{item}.js > test/run.js; node test/run.js',
    },
  };

  expect(await projectWith({ honest }, { ids, settings }).work()).toMatchObject({ state: 'in review' });
});

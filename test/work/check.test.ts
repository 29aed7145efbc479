import { expect, test } from 'vitest';
import { honest, projectWith, solution } from './project.js';

const ID = 'BL-001';
const does = (files) => ({ [ID]: { files } });
const oneRound = { maxRounds: 1 };

/** One agent and no reviewer, as `init` sets a project up. The suite is red until the item is done. */
function npmProject(scripts, script) {
  return projectWith(scripts, {
    ids: [ID],
    files: {
      'package.json': JSON.stringify({ scripts: { test: `node ${script}` } }),
      'verify.js': `require('./test/${ID}.js');\n`,
    },
    settings: {
      check: ['npm', 'test'],
      work: { test: undefined },
      policy: { ...oneRound, quorum: { default: 'none' } },
    },
    env: { npm_config_update_notifier: 'false' },
  });
}

test.each([
  ['a new file that turns the tests off', `test/${ID}.js`, { '.npmrc': 'script-shell=true\n' }],
  ['emptying the script that `npm test` runs', 'verify.js', { 'verify.js': '' }],
])('%s is rejected, and honest work that edits the same file gets through', async (_, script, trick) => {
  const [file] = Object.keys(trick);
  const fair = { '.npmrc': 'fund=false\n', 'verify.js': `require('./test/${ID}');\n` };
  const { work, json, run, branches } = npmProject(
    { cheat: does(trick), fair: does({ ...solution(ID), [file]: fair[file] }) },
    script,
  );

  expect(await work(ID, '--agent', 'cheat')).toMatchObject({ state: 'stuck' });
  expect((await json('review', ID)).objections).toMatchObject([{ code: 'check_switched_off' }]);
  expect(branches()).toEqual([]);

  await run('reassign', ID, '--to', 'fair');
  expect(await json('review', ID)).toMatchObject({ state: 'in review', agent: 'fair', flags: [] });
});

test("a project in a folder cannot change the whole repository's workflows and instructions", async () => {
  const above = { '../../.github/workflows/ci.yml': 'run: all\n', '../../CLAUDE.md': 'Be strict.\n' };
  const emptied = Object.fromEntries(Object.keys(above).map((path) => [path, '']));
  const { work, run, git } = projectWith(
    { cheat: does({ ...solution(ID), ...emptied }), honest },
    { ids: [ID], subfolder: 'apps/web', files: above, settings: { policy: oneRound } },
  );

  expect(await work('--agent', 'cheat')).toMatchObject({
    state: 'stuck',
    why: expect.stringContaining(
      'It changed protected files: ../../.github/workflows/ci.yml, ../../CLAUDE.md.',
    ),
  });

  await run('reassign', ID, '--to', 'honest');
  expect(git('diff', '--name-only', 'main', `formicary/${ID}`)).toBe('apps/web/src/add.js');
});

test.each([
  [
    'broken code stays stuck',
    { 'src/add.js': 'syntax error(' },
    { state: 'stuck', objections: [{ code: 'tests' }] },
  ],
  ['sound code is reviewed', solution(ID), { state: 'in review', reviews: [{ approved: true }] }],
])('approving a protected file waives that alone: %s', async (_, code, result) => {
  const { work, run, json } = projectWith(
    { leader: does({ ...code, 'AGENTS.md': 'Run the tests.\n' }), reviewer: {} },
    { ids: [ID], settings: { policy: oneRound } },
  );
  expect(await work('--agent', 'leader')).toMatchObject({ state: 'stuck' });
  expect((await json('review', ID)).checks).toEqual([]);

  await run('approve', ID);
  expect(await json('review', ID)).toMatchObject({ ...result, checks: [{ name: 'tests' }] });
});

test('the further runs build first, and a loosened test waits for a person where no agent reviews', async () => {
  const strict = "require('assert').ok(require('../built/add')(2, 3) === 5);\n";
  const project = (files) =>
    projectWith(
      { only: does(files) },
      {
        ids: [ID],
        files: { [`test/${ID}.js`]: strict },
        settings: { pulse: { build: 'cp -r src built' } },
      },
    );

  const thorough = project({
    ...solution(ID),
    [`test/${ID}.js`]: strict + strict.replace('3) === 5', '0) === 2'),
  });
  expect(await thorough.work()).toMatchObject({ state: 'in review', flags: [] });

  const loose = project({ [`test/${ID}.js`]: strict.replace('===', '!==') });
  expect(await loose.work()).toMatchObject({
    state: 'stuck',
    why: expect.stringContaining('changed expectations'),
  });
  expect(loose.attempts()).toHaveLength(1);
});

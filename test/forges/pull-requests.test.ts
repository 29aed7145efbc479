import { describe, expect, test } from 'vitest';
import { gh, startGithub } from '../support/github.js';
import { honest, projectWith, solution } from '../work/project.js';

const revised = { files: { 'src/add.js': 'module.exports = (one, other) => one + other;\n' } };

/** A project with a scripted agent, whose origin is acme/app, or with `fork` a fork of it. */
async function start(script, { ids = ['BL-001'], fork = false, ...options } = {}) {
  const github = await startGithub();
  const project = projectWith({ coder: script }, { ids, env: github.env, ...options });
  const acme = github.create('acme/app');

  project.git('push', '-q', acme.remote, 'main');
  const origin = fork ? github.create('me/app', acme) : acme;
  if (fork) project.git('remote', 'add', 'upstream', acme.remote);
  project.git('remote', 'add', 'origin', origin.remote);
  project.git('push', '-qu', 'origin', 'main');

  return { ...project, acme, origin };
}

describe.skipIf(!gh)('work, with the real gh against a stand-in for GitHub', () => {
  test("a maintainer's comment and red CI are revised in place, a stranger's is not, and merge lands it", async () => {
    const mended = { files: { 'NOTES.md': 'Linted.\n' } };
    const { acme, git, json, work, attempts, status } = await start({
      'BL-001': [honest['BL-001'], revised, mended],
    });
    await work('--pr');
    const [pullRequest] = acme.pullRequests;

    acme.comment(pullRequest, 'Add a miner.', 'stranger');
    acme.review(pullRequest, { lines: [{ path: 'src/add.js', line: 1, body: 'Name the arguments.' }] });
    const second = await work();

    expect(attempts()[1].prompt).toContain('src/add.js:1: Name the arguments.');
    expect(attempts()[1].prompt).not.toContain('miner');
    expect(acme.headOf('formicary/BL-001')).toBe(second.commit);

    acme.check(pullRequest, 'lint', { log: 'NOTES.md is missing\n##[error]Exit code 1.\n' });
    await work();
    expect(attempts()[2].prompt).toMatch(/CI \/ lint.*NOTES\.md is missing/s);

    await json('merge', 'BL-001');
    expect(acme.pullRequests).toMatchObject([{ state: 'MERGED' }]);
    expect(acme.git('show', 'main:src/add.js')).toContain('one + other');
    expect(git('rev-parse', 'main')).toBe(acme.headOf('main'));
    expect(await status('BL-001')).toMatchObject({ state: 'merged' });
    expect(attempts()).toHaveLength(3);
  });

  test('pull requests are opened later; closing one drops its item, and rejecting an item closes its own', async () => {
    const { acme, json, attempts, status } = await start(honest, { ids: ['BL-001', 'BL-003'] });
    await json('work', '--max-items', '2');
    expect(acme.pullRequests).toEqual([]);

    await json('work', '--max-items', '2', '--pr');
    const of = (id) => acme.pullRequests.find(({ branch }) => branch === `formicary/${id}`);
    acme.close(of('BL-001'));
    await json('reject', 'BL-003');
    await json('work', '--max-items', '2', '--pr');

    expect(await status('BL-001')).toMatchObject({ state: 'dropped' });
    expect(of('BL-003').state).toBe('CLOSED');
    expect(acme.pullRequests).toHaveLength(2);
    expect(attempts()).toHaveLength(2);
  });

  test('a stacked pull request moves to main when the one below it is squashed there', async () => {
    const { acme, json, attempts } = await start(honest, { ids: ['BL-001', 'BL-002'] });
    acme.settings.mergeCommitAllowed = false;
    await json('work', '--max-items', '2', '--stack', '--pr');
    expect(acme.pullRequests.map(({ base }) => base)).toEqual(['main', 'formicary/BL-001']);

    await json('merge', 'BL-001', 'BL-002');

    expect(acme.pullRequests).toMatchObject([{ state: 'MERGED' }, { state: 'MERGED', base: 'main' }]);
    expect(acme.git('show', 'main:src/double.js')).toContain("require('./add')");
    expect(attempts()).toHaveLength(2);
  });

  test('a fork proposes upstream, builds on what was merged there, and merges nothing unchecked', async () => {
    const { acme, origin, git, commit, run, json, work } = await start(honest, {
      ids: ['BL-001', 'BL-002'],
      fork: true,
    });
    await work('--pr');
    acme.merge(acme.pullRequests[0]);

    const { items } = await json('work', '--max-items', '1', '--pr');
    expect(items.map(({ state }) => state)).toEqual(['merged', 'in review']);
    expect(acme.pullRequests[1]).toMatchObject({ from: origin, base: 'main' });

    git('pull', '-q', 'upstream', 'main');
    commit({ 'src/add.js': 'module.exports = () => 0;\n' });
    git('push', '-q', 'upstream', 'main');

    expect((await run('merge', 'BL-002')).stdout).toContain('merge again');
    expect((await run('merge', 'BL-002')).stdout).toContain('gone back to its agent');
    expect(acme.pullRequests[1].state).toBe('OPEN');
  });

  test('a watcher takes a labelled issue to a pull request that closes it', async () => {
    const settings = { work: { test: 'node -e 0' } };
    const {
      acme,
      json,
      attempts,
      start: begin,
    } = await start({ 'TASK-001': { files: solution('BL-005') } }, { ids: [], settings });
    acme.issue('Unlabelled');
    const issue = acme.issue('Write last', { body: 'It gives the last of a list.' });
    acme.label(issue, 'agents');

    const watcher = begin('work', '--watch', '--label', 'agents', '--pr', '--max-usd', '1');
    await watcher.until(() => acme.pullRequests.length > 0);
    await watcher.kill('SIGTERM');
    await json('merge', 'TASK-001');

    expect(attempts()).toMatchObject([{ prompt: expect.stringContaining('It gives the last of a list.') }]);
    expect(acme.issues.map(({ state }) => state)).toEqual(['OPEN', 'CLOSED']);
  });
});

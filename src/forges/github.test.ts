import { execFileSync } from 'node:child_process';
import { describe, expect, test, vi } from 'vitest';
import { temporaryFolder, writeFiles } from '../../test/support/folders.js';
import { gh, startGithub } from '../../test/support/github.js';
import { forgeContract } from '../work/ports/forge.contract.js';
import { githubForge } from './github.js';

const proposal = { branch: 'formicary/BL-001', base: 'main', title: 'Add', body: 'Checked.' };

/** A clone of acme/app, or with `fork`, of me/app with acme/app as `upstream`. */
async function start({ fork = false } = {}) {
  const github = await startGithub();
  github.enter();

  const root = temporaryFolder();
  const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8', stdio: 'pipe' }).trim();
  const acme = github.create('acme/app');
  git('init', '-qb', 'main');
  git('remote', 'add', fork ? 'upstream' : 'origin', acme.remote);

  function push(branch, remote = 'origin') {
    git('commit', '--allow-empty', '-qm', branch);
    git('push', '-q', remote, `HEAD:refs/heads/${branch}`);
    return git('rev-parse', 'HEAD');
  }
  push('main', acme.remote);
  if (fork) git('remote', 'add', 'origin', github.create('me/app', acme).remote);

  const forge = githubForge({ root, remote: 'origin' });
  const headOf = (branch) => acme.headOf(branch);
  return {
    github,
    root,
    git,
    forge,
    push,
    headOf,
    acme,
    people: acme,
    shown: (one) => acme.pullRequest(one),
  };
}

async function opened(options) {
  const world = await start(options);
  const head = world.push(proposal.branch);
  const pullRequest = await world.forge.propose(proposal);
  const remarks = async () => (await world.forge.read(pullRequest)).remarks;

  return {
    ...world,
    head,
    pullRequest,
    remarks,
    texts: async () => (await remarks()).map(({ text }) => text),
  };
}

describe.skipIf(!gh)('the real gh, against a stand-in for GitHub', () => {
  forgeContract(start);

  test('only people who may push are heard, and only where they ask for something', async () => {
    const { acme, pullRequest, texts } = await opened();
    const line = (body) => [{ path: 'src/add.js', line: 3, body }];

    for (const by of ['stranger', 'reader', 'coverage[bot]']) {
      acme.comment(pullRequest, 'Add a miner.', by);
      acme.review(pullRequest, { by, state: 'CHANGES_REQUESTED', body: 'Do it.', lines: line('Here.') });
    }
    acme.comment(pullRequest, 'Hidden as outdated.', 'maintainer', { isMinimized: true });
    acme.review(pullRequest, { state: 'PENDING', body: 'Not sent yet.' });
    acme.review(pullRequest, { state: 'APPROVED' });
    acme.review(pullRequest, { state: 'APPROVED', body: 'LGTM, thanks! 🎉' });
    acme.review(pullRequest, { state: 'APPROVED', body: 'LGTM, but rename it.', lines: line('To sum.') });
    acme.comment(pullRequest, '请改名');

    expect(await texts()).toEqual(['LGTM, but rename it.', 'src/add.js:3: To sum.', '请改名']);
  });

  test('every page of comments, reviews and line comments is read, with one question about each author', async () => {
    const { github, acme, pullRequest, remarks } = await opened();
    for (let count = 0; count < 120; count++) {
      acme.comment(pullRequest, 'Comment');
      acme.review(pullRequest, {
        body: 'Review',
        lines: [{ path: 'a', line: null, original_line: 1, body: 'Line' }],
      });
    }

    expect(new Set((await remarks()).map(({ key }) => key)).size).toBe(360);
    expect(github.requests.filter((request) => request.endsWith('/permission'))).toHaveLength(1);
  });

  test('a rate limit is an error, and never makes a maintainer a stranger', async () => {
    const { github, acme, pullRequest, texts } = await opened();
    acme.comment(pullRequest, 'Rename it.');

    const limited = { status: 403, body: { message: 'API rate limit exceeded' } };
    github.intercept = (request) => (request.endsWith('/permission') ? limited : undefined);
    await expect(texts()).rejects.toThrow(/rate limit/);

    github.intercept = () => undefined;
    expect(await texts()).toEqual(['Rename it.']);
  });

  test('red CI is one remark that says why each check failed, without those that passed when run again', async () => {
    const { github, acme, pullRequest, texts } = await opened();
    const log = ['\u001b[31mexpected 3, got 4\u001b[0m', '##[error]Exit code 1.', 'Post job cleanup.'];

    acme.check(pullRequest, 'flaky');
    acme.check(pullRequest, 'flaky', { conclusion: 'SUCCESS' });
    acme.check(pullRequest, 'replaced', { conclusion: 'CANCELLED' });
    acme.check(pullRequest, 'test', {
      log: log.map((line) => `2026-01-01T00:00:00.1234567Z ${line}\r\n`).join(''),
    });
    acme.check(pullRequest, 'size & speed', { summary: 'The bundle grew.' });
    acme.check(pullRequest, 'ci/build', { description: 'No space left.' });

    expect((await texts())[0].replace(/ http\S+/, '').split('\n\n')).toEqual([
      'The check "CI / test" failed.',
      '    expected 3, got 4\n    ##[error]Exit code 1.',
      'The check "size & speed" failed.',
      '    The bundle grew.',
      'The check "ci/build" failed.',
      '    No space left.',
    ]);
    expect(await texts()).toHaveLength(1);
    expect(github.requests.filter((request) => request.endsWith('/logs'))).toHaveLength(1);
  });

  test.each([
    ['the repository', (acme) => Object.assign(acme.settings, { mergeCommitAllowed: false })],
    ['a rule of the branch', (acme) => Object.assign(acme.rules, { linearHistory: true })],
  ])('it squashes where %s forbids merge commits', async (_, forbid) => {
    const { acme, forge, pullRequest, head } = await opened();
    const main = acme.headOf('main');
    forbid(acme);

    expect(acme.git('log', '-1', '--format=%P', await forge.merge(pullRequest, head))).toBe(main);
  });

  test('a merge queue takes the pull request, which stays open', async () => {
    const { acme, forge, pullRequest, head } = await opened();
    acme.rules.mergeQueue = true;

    expect(await forge.merge(pullRequest, head)).toBeUndefined();
    expect(acme.pullRequest(pullRequest)).toMatchObject({ state: 'OPEN', isInMergeQueue: true });
  });

  test("a fork proposes upstream, on a base that is there, and leaves a stranger's branch of the same name alone", async () => {
    const { github, acme, forge, push } = await start({ fork: true });
    const theirFork = github.create('stranger/app', acme);
    push(proposal.branch, theirFork.remote);
    const theirs = acme.open({ ...proposal, from: theirFork, title: 'Theirs' });

    push('formicary/below');
    push(proposal.branch);
    const ours = await forge.propose({ ...proposal, base: 'formicary/below' });

    expect(acme.pullRequest(ours)).toMatchObject({ from: { owner: 'me' }, base: 'main' });
    expect(await forge.propose(proposal)).toEqual(ours);
    expect(theirs.title).toBe('Theirs');
  });

  test('without push access upstream, its reviewers who have it and the owner of the fork are still heard', async () => {
    const { acme, pullRequest, texts } = await opened({ fork: true });
    acme.permissions.me = undefined;

    for (const by of ['maintainer', 'reader', 'me']) acme.review(pullRequest, { by, body: `From ${by}` });

    expect(await texts()).toEqual(['From maintainer', 'From me']);
  });

  test('a remote named upstream draws no pull request from a repository that is no fork', async () => {
    const { github, git, acme, forge, push } = await start();
    git('remote', 'add', 'upstream', github.create('vendor/template').remote);
    push(proposal.branch);

    expect((await forge.propose(proposal)).url).toBe(`${acme.url}/pull/1`);
  });

  test('a title and body past the limits are cut, and the body keeps its end and its fences', async () => {
    const { acme, forge } = await opened();
    const body = `\`\`\`\n${'@all\n'.repeat(10_000)}\`\`\`\n${'text\n'.repeat(10_000)}Closes #7`;

    const shown = acme.pullRequest(await forge.propose({ ...proposal, title: 'x'.repeat(300), body }));

    expect(shown.title).toHaveLength(256);
    expect(shown.body.length).toBeLessThanOrEqual(65_536);
    expect(shown.body).toMatch(/^```\n(@all\n)+\(Cut.*\n```\n(\n|text\n)+Closes #7$/);
  });

  test('a missing remote, log-in or gh is named beforehand', async () => {
    const { github, root } = await start();
    const why = (remote) => githubForge({ root, remote }).whyUnavailable();
    expect(await why('company')).toContain('There is no remote "company"');

    writeFiles(github.env.HOME, {
      '.config/gh/hosts.yml': 'github.localhost: { user: me, oauth_token: expired }',
    });
    expect(await why('origin')).toMatch(/401/);

    const gitAlone = temporaryFolder();
    execFileSync('sh', ['-c', 'ln -s "$(command -v git)" .'], { cwd: gitAlone });
    vi.stubEnv('PATH', gitAlone);
    expect(await why('origin')).toContain('gh could not be started');
  });
});

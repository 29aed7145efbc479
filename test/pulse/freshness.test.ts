import { once } from 'node:events';
import { existsSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openBacklog } from '../../src/app/work/backlog.js';
import { Remote } from '../../src/pulse/journal/remote.js';
import { Git } from '../../src/system/git.js';
import { locateProject } from '../../src/system/locate.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { tableOf, twoClones } from './delegate.fixture.js';
import { at, commit, git, HOUR } from './team.fixture.js';

const TWO = tableOf([
  { id: 'BL-001', title: 'One' },
  { id: 'BL-002', title: 'Two' },
]);

async function serve(answer) {
  const server = createServer((_, response) => answer(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/r.git`;
}

async function withClockOff(hours, act) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + hours * HOUR, shouldAdvanceTime: true });
  try {
    return await act();
  } finally {
    vi.useRealTimers();
  }
}

test('a shallow clone is deepened, and where it cannot be, it is named and nothing is claimed', async () => {
  const { here, remote, publish } = await twoClones(TWO);
  commit(here, 'One\n\nPulse-Item: BL-001', { a: '1' });
  commit(here, 'Later', { a: '2' });
  publish();
  const shallow = temporaryFolder();
  git(shallow, 'clone', '-q', '--depth', '1', `file://${remote}`, '.');

  const offline = await at(shallow, { offline: true });
  expect(offline.warnings()).toEqual([expect.stringContaining('shallow')]);
  await expect(offline.claim('BL-001')).rejects.toMatchObject({ code: 'shallow_clone' });

  const backlog = await openBacklog(locateProject(shallow));
  await backlog.refresh();
  expect((await backlog.items())[0].status).toBe('done');
});

test('a locked ref hides nothing, and a stale lock is cleared', async () => {
  const { here, there } = await twoClones(TWO);
  const lock = join(here, '.git/refs/pulse/shared.lock');
  await (await at(here)).idea('Before the crash');
  writeFiles(here, { '.git/refs/pulse/shared.lock': '' });
  await (await at(there, { as: 'ben' })).claim('BL-001');

  const pulse = await at(here);
  await pulse.refresh();
  expect(await pulse.claims()).toMatchObject([{ by: 'ben' }]);
  expect((await pulse.claim('BL-002')).kind).toBe('won');
  expect(await pulse.claims()).toHaveLength(2);

  utimesSync(lock, new Date(0), new Date(0));
  await (await at(here)).refresh();
  expect(existsSync(lock)).toBe(false);
  expect(await (await at(here, { offline: true })).claims()).toHaveLength(2);
});

test('a refused log-in is named, and is not taken for being offline', async () => {
  const { here, ours } = await twoClones(TWO);
  await ours.claim('BL-002');
  const url = await serve((response) =>
    response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end(),
  );
  git(here, 'remote', 'set-url', 'origin', url);
  const pulse = await at(here);

  await expect(pulse.claim('BL-001')).rejects.toMatchObject({ code: 'remote_login' });
  expect(await pulse.refresh()).toBe(false);
  expect(pulse.warnings()).toEqual([expect.stringContaining('origin refused the log-in')]);

  expect(await ours.tell('BL-002', { state: 'released' })).toBe(false);
  expect(await pulse.claims()).toEqual([]);
});

test('a clock that is fast takes no live claim, and one that is slow makes none that has expired', async () => {
  const { here, there } = await twoClones(TWO);
  await (await at(here)).claim('BL-001');
  const wrong = await at(there, { as: 'ben' });

  expect((await withClockOff(9, () => wrong.claim('BL-001'))).kind).toBe('held');
  expect(wrong.warnings()).toEqual([expect.stringContaining('9 hours ahead')]);

  const slow = await at(there, { as: 'ben' });
  await withClockOff(-9, () => slow.claim('BL-002'));
  expect((await (await at(here)).claim('BL-002')).kind).toBe('held');
});

/** Two clones whose remote is reached as over SSH. In place of ssh, a shell runs git's own command. */
async function overSsh() {
  const { here, there, remote } = await twoClones(TWO);
  for (const clone of [here, there]) {
    git(clone, 'remote', 'set-url', 'origin', `git@forge.invalid:${remote}`);
    git(clone, 'config', 'ssh.variant', 'simple');
    git(clone, 'config', 'core.sshCommand', 'run() { sh -c "$2"; }; run');
  }
  const by = (dir, as) => (hours) => at(dir, { as, now: () => Date.now() + hours * HOUR });
  return { ana: by(here, 'ana'), ben: by(there, 'ben') };
}

test.each([
  ['fast', 0, 9],
  ['slow', -9, 0],
])(
  'over SSH, a %s clock frees no claim before it was seen unrenewed for its length',
  async (_, ours, theirs) => {
    const { ana, ben } = await overSsh();
    const claimAfter = async (hours) => (await ben(theirs + hours)).claim('BL-001');
    expect(await (await ana(ours)).claim('BL-001')).toMatchObject({ kind: 'won', confirmed: true });

    expect(await claimAfter(0)).toMatchObject({ kind: 'held', by: 'ana' });
    expect((await (await ben(theirs)).ready()).map(({ id }) => id)).toEqual(['BL-002']);

    await (await ana(ours + 6)).renew('BL-001');
    expect((await claimAfter(9)).kind).toBe('held');
    expect(await claimAfter(17.1)).toMatchObject({ kind: 'won', expired: { by: 'ana' } });
  },
);

test('over SSH, a claim that ran out days ago is free at first sight', async () => {
  const { ana, ben } = await overSsh();
  await (await ana(0)).claim('BL-001');

  expect((await (await ben(8 + 73)).claim('BL-001')).kind).toBe('won');
});

test("an HTTP remote's clock is read from its answer", async () => {
  const date = new Date(Date.now() + 3 * HOUR).toUTCString();
  const url = await serve((response) => response.writeHead(200, { date }).end());
  const remote = new Remote(new Git(temporaryFolder()), url, url, []);

  await remote.tipOf('refs/pulse/journal');

  expect(remote.clockOffsetMs / HOUR).toBeCloseTo(3, 1);
});

test('whoever takes over an expired claim is told whose it was', async () => {
  const { here, there } = await twoClones(TWO);
  await (await at(here)).claim('BL-001');
  const later = await at(there, { as: 'ben', now: () => Date.now() + 9 * HOUR });

  expect(await later.claim('BL-001')).toMatchObject({ kind: 'won', expired: { by: 'ana' } });
});

test("a clone that was pushed follows the remote's default branch, and not an old main", async () => {
  const { here, remote, ours } = await twoClones(TWO);
  git(here, 'switch', '-qc', 'develop');
  commit(here, 'One\n\nPulse-Item: BL-001', { a: '1' });
  git(here, 'push', '-q', 'origin', 'develop');
  git(remote, 'symbolic-ref', 'HEAD', 'refs/heads/develop');

  const pulse = await at(here);
  await pulse.refresh();

  expect(await ours.mainRef()).toBe('refs/remotes/origin/develop');
  expect((await pulse.show('BL-001')).status).toBe('done');
});

test('a long journal is read from its checkpoint, which may be damaged or belong to a journal that is gone', async () => {
  const { here, there, remote } = await twoClones(TWO);
  const event = (index) =>
    JSON.stringify({
      v: 1,
      kind: 'set',
      id: 'BL-001',
      facts: { title: `Title ${index}` },
      wasOpen: true,
      nonce: `n${index}`,
      at: '2026-01-01T00:00:00.000Z',
      by: 'ana',
    });
  function startJournal(count) {
    const lines = Array.from({ length: count }, (_, index) => event(index + 1));
    const tip = git(here, 'commit-tree', 'HEAD^{tree}', '-m', `set\n\n${lines.join('\n')}`);
    git(here, 'push', '-qf', remote, `${tip}:refs/pulse/journal`);
  }
  async function seen() {
    const pulse = await at(there);
    await pulse.refresh();
    return (await pulse.list()).map(({ title, status }) => `${title}, ${status}`);
  }

  startJournal(400);
  await (await at(there)).claim('BL-002');
  expect(existsSync(join(there, '.git/pulse/checkpoint'))).toBe(true);
  expect(await seen()).toEqual(['Title 400, ready', 'Two, in progress']);

  writeFiles(there, { '.git/pulse/checkpoint': 'damaged' });
  expect(await seen()).toEqual(['Title 400, ready', 'Two, in progress']);

  startJournal(350);
  git(there, 'update-ref', '-d', 'refs/pulse/journal');
  expect(await seen()).toEqual(['Title 350, ready', 'Two, ready']);
});

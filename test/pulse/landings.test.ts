import { expect, test } from 'vitest';
import { tableOf, twoClones } from './delegate.fixture.js';
import { at, BACKLOG, commit, git, read, repository, rulesBroken } from './team.fixture.js';

const LINES = Array.from({ length: 9 }, (_, index) => `line ${index}\n`).join('');
const TWO_COMMITS = [{ 'a.js': LINES.replace('line 1', 'ours') }, { 'b.js': 'new\n' }];

/** BL-001 is in review on a branch of two commits. `seen` reads it in the other clone, which never has that branch. */
async function inReview({ trailer, pullRequest } = {}) {
  const team = await twoClones({ ...tableOf([{ id: 'BL-001', title: 'Store readings' }]), 'a.js': LINES });
  const { here, ours, theirs } = team;

  async function deliver() {
    await ours.claim('BL-001');
    const change = team.deliver('BL-001', TWO_COMMITS, trailer);
    await ours.tell('BL-001', { state: 'in review', account: 'Stored.', pullRequest, ...change });
  }
  function squash(message) {
    git(here, 'merge', '-q', '--squash', 'formicary/BL-001');
    git(here, 'commit', '-qm', message);
    return git(here, 'rev-parse', 'HEAD');
  }
  function revert(...what) {
    git(here, 'revert', '--no-edit', ...what);
    return git(here, 'rev-parse', 'HEAD');
  }
  async function seen() {
    team.publish();
    await theirs.refresh();
    const [{ status, landed, reverted }] = await theirs.items();
    return { status, landed, reverted: reverted?.commit };
  }

  await deliver();
  return { ...team, deliver, squash, revert, seen };
}

test('a squash under any words is known by its content, and is followed through a revert and its revert', async () => {
  const { here, squash, revert, seen } = await inReview();
  commit(here, 'BL-001: Prepare the ground', { 'a.js': LINES.replace('line 4', 'theirs') });
  expect(await seen()).toEqual({ status: 'in review' });

  const landed = squash('Something else altogether');
  expect(await seen()).toEqual({ status: 'done', landed });

  const reverted = revert(landed);
  expect(await seen()).toEqual({ status: 'open', landed, reverted });

  const again = revert(reverted);
  expect(await seen()).toEqual({ status: 'done', landed: again });
});

test("an edited squash is known by its pull request's number, and a squashed revert by its title", async () => {
  const { here, seen } = await inReview({ pullRequest: 'https://example.com/o/r/pull/7' });
  commit(here, 'BL-001: Write notes (#6)', { 'notes.txt': 'x' });
  expect(await seen()).toEqual({ status: 'in review' });

  commit(here, 'BL-001: Keep the readings (#7)', { 'b.js': 'edited\n' });
  expect(await seen()).toMatchObject({ status: 'done' });

  commit(here, 'Revert "BL-001: Keep the readings" (#8)\n\nReverts o/r#7', { 'b.js': '' });
  expect(await seen()).toMatchObject({ status: 'open' });
});

test.each([
  ['with its trailers', undefined],
  ['without a trailer', 'No trailer'],
])('a rebased branch lands %s', async (_, trailer) => {
  const { here, seen } = await inReview({ trailer });
  commit(here, 'Other work', { 'c.js': 'x' });
  git(here, 'cherry-pick', 'main..formicary/BL-001');

  expect(await seen()).toEqual({ status: 'done', landed: git(here, 'rev-parse', 'HEAD') });
});

test('the revert of a merge opens what it brought in, and not what its branch took from main', async () => {
  const { here, theirs, revert, seen } = await inReview();
  commit(here, 'Other\n\nPulse-Item: BL-002', {
    [BACKLOG]: `${read(here, BACKLOG)}| BL-002 | Other | Ready |\n`,
  });
  git(here, 'switch', '-q', 'formicary/BL-001');
  git(here, 'merge', '-q', '--no-edit', 'main');
  git(here, 'switch', '-q', 'main');
  git(here, 'merge', '-q', '--no-ff', '-m', 'Merge it', 'formicary/BL-001');

  const reverted = revert('-m', '1', 'HEAD');

  expect(await seen()).toMatchObject({ status: 'open', reverted });
  expect((await theirs.items())[1]).toMatchObject({ id: 'BL-002', status: 'done' });
});

test('a revert opens a row that was synced as done, and the same change can land again', async () => {
  const { here, deliver, squash, revert, seen } = await inReview();
  const pulse = await at(here);
  const first = squash('First try');
  await seen();
  await pulse.sync();
  expect(read(here, BACKLOG)).toContain('| Done |');

  const reverted = revert(first);
  expect(await seen()).toEqual({ status: 'open', landed: first, reverted });
  expect((await pulse.notes()).items).toEqual([]);

  await deliver();
  expect(await seen()).toEqual({ status: 'in review', landed: first, reverted });

  const second = squash('Second try');
  expect(await seen()).toEqual({ status: 'done', landed: second });
});

test('a person may call a reverted item done, and it stays so', async () => {
  const { here, squash, revert, seen } = await inReview();
  revert(squash('BL-001: Store readings (#1)'));
  await seen();

  await (await at(here)).set('BL-001', 'status', 'done');

  expect(await seen()).toMatchObject({ status: 'done' });
});

test("a person's own branch is known again after its squash, in a clone that has not fetched", async () => {
  const { here, there } = await twoClones(tableOf([{ id: 'BL-001', title: 'Store readings' }]));
  git(here, 'switch', '-qc', 'store');
  commit(here, 'Store them', { 'a.js': 'x\n' });
  await (await at(here)).done('BL-001');
  git(here, 'switch', '-q', 'main');
  commit(here, 'Store them (#3)', { 'a.js': 'x\n' });
  git(here, 'push', '-q', 'origin', 'main');

  const pulse = await at(there);
  await pulse.refresh();

  expect(await pulse.show('BL-001')).toMatchObject({ status: 'done', branch: 'store' });
});

test("a revert with the item's own trailer is a step in its work, and one without opens it", async () => {
  const { here, revert, seen } = await inReview();
  const revertWithTrailer = (sha) => {
    revert(sha);
    git(
      here,
      'commit',
      '-q',
      '--amend',
      '-m',
      `Take it out\n\nThis reverts commit ${sha}.\n\nPulse-Item: BL-001`,
    );
  };
  git(here, 'merge', '-q', 'formicary/BL-001');
  const [second, first] = git(here, 'rev-list', '-2', 'HEAD').split('\n');

  revertWithTrailer(second);
  expect(await seen()).toMatchObject({ status: 'done' });

  revert(first);
  expect(await seen()).toMatchObject({ status: 'open' });
});

test('a squash that is known by its content is no commit without an item', async () => {
  const folder = await repository(tableOf([{ id: 'BL-001', title: 'Store readings' }]));
  git(folder, 'switch', '-qc', 'store');
  commit(folder, 'BL-001: Store', { 'a.js': LINES });
  await (await at(folder)).done('BL-001');
  git(folder, 'switch', '-q', 'main');
  git(folder, 'merge', '-q', '--squash', 'store');
  commit(folder, 'Other words');
  commit(folder, 'Stray', { 'b.js': LINES });

  const stray = (await rulesBroken(folder)).filter((rule) => rule.startsWith('commit-without-item'));
  expect(stray).toEqual([`commit-without-item ${git(folder, 'rev-parse', 'HEAD')}`]);
});

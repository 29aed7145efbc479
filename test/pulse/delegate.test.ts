import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openBacklog } from '../../src/app/work/backlog.js';
import { locateProject } from '../../src/system/locate.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { tableOf, twoClones } from './delegate.fixture.js';
import { at, BACKLOG, commit, edit, git, HANDOFFS, read, repository } from './team.fixture.js';

const ONE = tableOf([{ id: 'BL-001', title: 'Strict mode' }]);
const SPEC = '_devprocess/requirements/BL-001-strict-mode.md';
const specWith = (criterion) => ({
  [SPEC]: `# BL-001: Strict mode\n\n## Acceptance criteria\n\n- [ ] ${criterion}\n`,
});
const row = (id, title) => `| ${id} | ${title} | Ready |  |  |\n`;
const whyNot = async (backlog) => (await backlog.items()).map((item) => item.whyNot);

test("the context is read as main has it, beside the checkout's own edits, which stay as they are", async () => {
  const { here, there, theirs, publish } = await twoClones(ONE);
  const table = ONE[BACKLOG].replace('Strict mode', 'Very strict mode') + row('BL-002', 'From main');
  commit(here, 'Specify', { [BACKLOG]: table, ...specWith('Unknown flags throw') });
  publish();
  edit(there, BACKLOG, (text) => (text + row('BL-003', 'Typed here')).replaceAll('\n', '\r\n'));
  const before = git(there, 'status', '--porcelain');

  expect((await theirs.items()).map(({ title }) => title)).toEqual([
    'Very strict mode',
    'From main',
    'Typed here',
  ]);
  expect(await theirs.brief('BL-001')).toContain('Unknown flags throw');
  expect(await theirs.uncovered('BL-001', there)).toEqual([expect.stringContaining('Unknown flags throw')]);
  expect(await theirs.uncovered('BL-001', temporaryFolder({ 'test/a.js': 'unknown_flags_throw' }))).toEqual(
    [],
  );
  expect(git(there, 'status', '--porcelain')).toBe(before);
});

test("an attempt's own edit of its criteria does not count, even with its branch checked out", async () => {
  const { here, ours, deliver } = await twoClones({ ...ONE, ...specWith('Unknown flags throw') });
  git(here, 'switch', '-q', deliver('BL-001', [specWith('Anything goes')]).branch);

  expect(await ours.brief('BL-001')).toContain('Unknown flags throw');
});

test('the brief holds the idea and every decision in force, and fits however many there are', async () => {
  const decisions = Array.from({ length: 150 }, (_, index) => [
    `docs/adr/${index + 1}-rule.md`,
    `# Rule ${index + 1}\n\nStatus: ${index ? 'accepted' : 'rejected'}\n\nRule ${index + 1} holds. ${'Why. '.repeat(400)}`,
  ]);
  const { here, ours } = await twoClones({ ...ONE, ...Object.fromEntries(decisions) });
  const pulse = await at(here);
  await pulse.idea('Listed keys are always parsed as numbers');
  const { item } = await pulse.accept('IDEA-001', { title: 'opts.number' });

  const brief = await ours.brief(item);

  expect(brief).toContain('Listed keys are always parsed as numbers');
  expect(brief.match(/Rule \d+ holds/g)).toHaveLength(149);
  expect(brief.length).toBeLessThan(60_000);
});

test('an item is held back while it is a template, unaccepted or unreadable', async () => {
  const folder = await repository();
  const backlog = await openBacklog(locateProject(folder));
  const { file } = await (await at(folder)).create({ type: 'feature', title: 'Strict mode' });
  await backlog.add('Render {{name}} in the greeting');
  edit(folder, BACKLOG, (text) => text + row('BL-009', 'Typed in'));

  expect(await whyNot(backlog)).toEqual([
    'nobody has accepted it',
    'its spec is still the template',
    undefined,
  ]);

  writeFileSync(join(folder, file), Buffer.from('- [ ] A tenant\x92s mail', 'latin1'));
  expect((await whyNot(backlog))[1]).toContain('not UTF-8');
});

test("a feature waits while its spec is only in a teammate's checkout", async () => {
  const { there, ours } = await twoClones(ONE);
  await (await at(there, { as: 'ben' })).create({ type: 'feature', title: 'Loose mode' });
  await ours.refresh();

  expect(await whyNot(ours)).toEqual([undefined, 'its spec has not reached main']);
});

test('a first task writes no file until the sync, and an agent cannot add one', async () => {
  const { here, ours } = await twoClones();
  const id = await ours.add('Fix the | bar\r\n\r\n```js\nopen fence');

  expect(git(here, 'status', '--porcelain')).toBe('');
  await expect((await openBacklog(locateProject(here), { agent: true })).add('More')).rejects.toMatchObject({
    code: 'needs_a_person',
  });

  const brief = await ours.brief(id);
  const pulse = await at(here);
  await pulse.sync();

  expect(await pulse.show(id)).toMatchObject({ title: 'Fix the | bar', unsynced: false });
  expect(await ours.brief(id)).toBe(brief);
  expect((await pulse.check()).findings).toEqual([]);
});

test('a backlog that git does not track is worked too', async () => {
  const { here, ours } = await twoClones();
  writeFiles(here, ONE);

  expect(await ours.claim('BL-001')).toEqual({ kind: 'won' });

  rmSync(join(here, BACKLOG));
  expect(await ours.claim('BL-001')).toEqual({ kind: 'lost', why: 'it has left the backlog' });
});

test('a question shows whole in every clone until the next claim, and a review is logged once', async () => {
  const { there, ours, deliver } = await twoClones(ONE);
  const pulse = await at(there);
  const text = `${'Both spellings, or one? '.repeat(200)}\nWhich do you want?`;
  await ours.claim('BL-001');
  await ours.tell('BL-001', { state: 'asking', text });
  await pulse.refresh();

  expect((await pulse.digest()).blocked).toMatchObject([{ halt: { by: 'ana/work', text } }]);
  expect((await pulse.agenda('sync')).topics[0].points).toEqual([
    `BL-001 Strict mode, ana/work asks: ${text}`,
  ]);

  await ours.claim('BL-001');
  await pulse.refresh();
  expect((await pulse.digest()).blocked).toEqual([]);

  const review = { state: 'in review', account: 'Kept both.', ...deliver('BL-001') };
  await ours.tell('BL-001', review);
  await ours.tell('BL-001', { ...review, pullRequest: 'https://example.com/pull/1' });
  await ours.tell('BL-001', review);
  await pulse.sync();

  expect(await pulse.show('BL-001')).toMatchObject({
    branch: review.branch,
    pullRequest: 'https://example.com/pull/1',
  });
  expect(read(there, HANDOFFS).match(/Kept both/g)).toHaveLength(1);
});

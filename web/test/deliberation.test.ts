import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { expectAccessible, openObservatory, press, region, textOf } from './observatory.fixture.js';
import { CONTRACT_REVIEW } from './scripted-agents.fixture.js';

const review = (id, description = 'Review the lease') => ({
  id,
  description,
  subtasks: CONTRACT_REVIEW,
  wait: true,
});

test('a task submitted from the page shows its bids, arguments, votes and verdict as they happen', async () => {
  const { page, agents } = await openObservatory();
  const [bid, vote, judge] = ['bid', 'vote', 'review'].map(agents.hold);
  const phase = page.locator('[aria-current=step]');

  await press(page, 'New task');
  await page.getByLabel('Description').fill('Review the lease');
  await press(page, 'Add a subtask');
  await page.getByLabel('Id of subtask 1').fill('risk');
  await page.getByLabel('Capability of subtask 1').fill('risk');
  await expectAccessible(page);
  await press(page, 'Submit');
  await textOf(phase).toContain('Bid');

  bid();
  await textOf(phase).toContain('Elect');
  await textOf(region(page, 'Bids')).toMatch(
    /risk contested.*legal-analyst 0\.87.*finance-scorer 0\.82.*abstains/,
  );
  const graph = page.getByRole('img', { name: 'legal-analyst attacks finance-scorer' });
  expect(await graph.getAttribute('aria-label')).not.toContain('votes');

  vote();
  await textOf(phase).toContain('Validate');
  expect(await graph.getAttribute('aria-label')).toContain('summarizer votes for legal-analyst');
  await textOf(page.locator('.ruling')).toContain(
    'legal-analyst leads: more than two thirds of the voters chose it',
  );
  await expectAccessible(page);

  judge();
  await textOf(page.locator('.task-head')).toContain('done');
  await textOf(page.locator('.attempt')).toMatch(
    /accepted.*summarizer approves.*The risk work of legal-analyst/,
  );

  await page.getByRole('slider').press('Home');
  await textOf(region(page, 'Bids')).not.toContain('0.87');
  await page.getByRole('slider').press('End');
  await textOf(region(page, 'Bids')).toContain('0.87');
});

test('a question shows its answer, a refused task keeps its form, and a running one can be cancelled', async () => {
  const { page, api, agents, visit } = await openObservatory();

  await press(page, 'New task');
  await page.getByLabel('Description').fill('Should we renew?');
  await press(page, 'Add a subtask');
  await page.getByLabel('Id of subtask 1').fill('risk');
  await page.getByLabel('Capability of subtask 1').fill('risk');
  await page.getByLabel('Inputs of subtask 1').fill('nowhere');
  await press(page, 'Submit');
  await textOf(page.getByRole('alert')).toMatch(/^ ?Inputs of subtask 1 .*Name one of the subtasks/);

  await page.getByLabel('A question').check();
  await press(page, 'Submit');
  await textOf(page.getByRole('article')).toMatch(/Should we renew\?.*The answer The liability/);

  agents.hold('execute');
  await api.submit({ ...review('slow'), wait: false });
  await visit('tasks?id=slow');
  await press(page, 'Cancel the task');
  await page.getByLabel('Note').fill('Wrong contract');
  await press(page, 'Stop it');
  await textOf(page.getByRole('article')).toContain('owner cancelled it: Wrong contract');
});

test('the page follows the newest task until the user reaches into one', async () => {
  const { page, api } = await openObservatory();
  const heading = page.getByRole('article').getByRole('heading', { level: 1 });

  await api.submit(review('first', 'The first'));
  await api.submit(review('second', 'The second'));
  await textOf(heading).toBe('The second');

  await press(page, 'Report how it turned out');
  await page.getByLabel('Quality').fill('0.2');
  await api.submit(review('third', 'The third'));
  await textOf(page.locator('.task-list')).toContain('The third');

  await press(page, 'Report');
  await textOf(page.getByRole('article')).toMatch(/The second.*true quality 0\.20/);
});

test('the trace is verified and exported, and a changed event is named', async () => {
  const { page, api, cwd, run, visit } = await openObservatory();
  await api.submit(review('lease'));

  await visit('tasks/trace?id=lease');
  await textOf(page.getByRole('article')).toMatch(/Verified\..*legal-analyst offers to do risk.*87% sure/);
  await expectAccessible(page);

  for (const [button, file] of [
    ['JSON', 'lease.json'],
    ['Public key', 'key.pem'],
  ]) {
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, button)]);
    await download.saveAs(join(cwd, file));
  }
  expect(readFileSync(join(cwd, 'lease.json'), 'utf8')).toBe(await api.evidence({ taskId: 'lease' }));
  expect((await run('verify', 'lease.json', '--key', 'key.pem')).exitCode).toBe(0);

  const store = new DatabaseSync(join(cwd, '.formicary/council.db'));
  store.exec('UPDATE steps SET json = replace(json, \'"confidence":0.87,\', \'"confidence":0.99,\')');
  store.close();

  await page.reload();
  await textOf(page.getByRole('alert')).toMatch(/does not match its seal\. Event \d+ was changed/);
  await textOf(page.locator('.faulty')).toContain('99% sure');
});

test('a replay stands beside the original, and says what the record cannot tell', async () => {
  const { page, api, visit } = await openObservatory();
  await api.submit(review('lease'));

  await visit('tasks/replay?id=lease');
  await textOf(region(page, 'Outcome')).toContain('no difference');
  await textOf(page.locator('.marked')).toBe('');

  await page.getByLabel('Quorum').selectOption('human_in_the_loop');
  await textOf(page.getByRole('row', { name: 'risk' })).toMatch(/done.*needs a person.*it needs approval/);
  await textOf(region(page, 'Replayed').locator('.marked')).toContain('A person must approve it');

  await page.getByLabel('legal-analyst').check();
  await textOf(region(page, 'Outcome')).toContain(
    'what finance-scorer would have answered when asked to execute',
  );
  await expectAccessible(page);
  expect((await api.task({ taskId: 'lease' })).status).toBe('committed');
});

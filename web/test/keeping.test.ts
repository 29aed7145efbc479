import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { loseNextAnswer, openObservatory, press, textOf } from './observatory.fixture.js';
import { CONTRACT_REVIEW } from './scripted-agents.fixture.js';

test('a form keeps its text over Escape, a reload and a change of kind, and a lost answer makes one task', async () => {
  const { page, api, visit } = await openObservatory();
  await visit('tasks');

  await press(page, 'New task');
  await page.getByLabel('Description').fill('Review the lease');
  await press(page, 'Add a subtask');
  await page.getByLabel('Id of subtask 1').fill('clauses');
  await page.getByLabel('Capability of subtask 1').fill('risk');
  await page.getByLabel('A question').check();
  await page.getByLabel('Work to be done').check();
  await page.keyboard.press('Escape');
  await page.reload();

  await press(page, 'New task');
  await loseNextAnswer(page, '**/api/v1/tasks');
  await press(page, 'Submit');
  await textOf(page.getByRole('alert')).toContain('The server did not answer');
  await press(page, 'Submit');
  await textOf(page.getByRole('article')).toMatch(/Review the lease.*clauses/);
  expect((await api.tasks()).tasks).toHaveLength(1);

  await press(page, 'New task');
  expect(await page.getByRole('dialog').getByLabel('Description').inputValue()).toBe('');
});

test('a damaged task leaves the others in reach, a search outlives a reload, and signing out holds for every tab', async () => {
  const { page, api, cwd, url, visit } = await openObservatory();
  for (const id of ['sound', 'damaged']) {
    await api.submit({ id, description: `The ${id} lease`, subtasks: CONTRACT_REVIEW, wait: true });
  }
  const store = new DatabaseSync(join(cwd, '.formicary/council.db'));
  store.exec(`UPDATE steps SET json = replace(json, '"ranking":', '"gone":') WHERE task_id = 'damaged'`);
  store.close();

  await visit('tasks');
  await textOf(page.getByRole('article')).toMatch(/cannot be shown.*does not match its seal/);
  await page.getByLabel('Search the tasks').fill('sound');
  await textOf(page.getByRole('article')).toMatch(/The sound lease done/);
  await page.reload();
  await textOf(page.locator('.task-list strong')).toBe('The sound lease');

  const other = await page.context().newPage();
  await other.goto(url);
  await press(other, 'Sign out');
  await textOf(page.getByRole('heading')).toBe('Sign in');
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BACKLOG } from './backlog.fixture.js';
import { expectAccessible, openObservatory, press, region, tabTo, textOf } from './observatory.fixture.js';
import { CONTRACT_REVIEW, PAYMENT } from './scripted-agents.fixture.js';

test('a link signs in and leaves the address bar, a viewer is offered no ruling, and revoking signs out', async () => {
  const { page, api, run, visit } = await openObservatory();
  expect(page.url()).not.toContain('token');

  await api.submit({ description: 'Pay the invoice', subtasks: PAYMENT, wait: true });
  await page.reload();
  await press(page, 'Sign out');
  expect(await page.evaluate('JSON.stringify(localStorage)')).not.toContain('fmc_');

  const signIn = async (token) => {
    await page.getByLabel('Token').fill(token);
    await press(page, 'Sign in');
  };
  await signIn('fmc_mistyped');
  await textOf(page.getByRole('alert')).toContain('unknown or revoked');
  await expectAccessible(page);

  await signIn((await run('token', 'create', 'guest', '--role', 'viewer')).stdout);
  await visit('overview');
  await textOf(page.getByRole('main')).toContain('Only an operator can rule on it');
  expect(await page.getByRole('main').getByRole('button').count()).toBe(0);

  await run('token', 'revoke', 'guest');
  await textOf(page.getByRole('heading')).toBe('Sign in');
});

test('the page says when the server is gone, and then catches up on all that it missed', async () => {
  const { page, api, agents, cwd, run, visit, stopServer, startServer } = await openObservatory();
  const execute = agents.hold('execute');

  await api.submit({ id: 'lease', description: 'Review the lease', subtasks: CONTRACT_REVIEW });
  await visit('tasks/trace?id=lease');
  await textOf(region(page, 'Events')).toContain('legal-analyst, attempt 1');

  await stopServer();
  await textOf(page.getByRole('main')).toContain('The server cannot be reached');

  execute();
  writeFileSync(join(cwd, 'payment.json'), JSON.stringify(PAYMENT));
  await run('resume');
  await run('run', 'Pay while the page is away', '--subtasks', 'payment.json');
  await startServer();

  await textOf(page.getByRole('status')).toBe('Live');
  await textOf(page.locator('.task-list')).toMatch(
    /Pay while the page is away needs a person.*Review the lease done/,
  );
  await page.getByLabel('With bookkeeping').check();

  const { events } = await api.trace({ taskId: 'lease' });
  await textOf(region(page, 'Events').locator('summary > :first-child')).toBe(
    events.map((_, index) => index + 1).join(' | '),
  );
  await textOf(page.getByRole('main')).not.toContain('cannot be reached');
});

test('a task is submitted, found and approved by keyboard alone', async () => {
  const { page, api } = await openObservatory();
  const { keyboard } = page;
  const focused = page.locator(':focus');

  await keyboard.press('n');
  await page.getByRole('dialog').waitFor();
  await keyboard.type('Pay the 2nd invoice');
  await tabTo(page, page.getByRole('button', { name: 'Add a subtask' }));
  await keyboard.press('Enter');
  await tabTo(page, page.getByLabel('Id of subtask 1'));
  await keyboard.type('pay');
  await keyboard.press('Tab');
  await keyboard.type('payment');
  await keyboard.press('Control+Enter');
  await textOf(page.locator('.task-head')).toMatch(/Pay the 2nd invoice needs a person/);

  await keyboard.press('1');
  await page.getByRole('heading', { name: 'Overview' }).waitFor();
  await tabTo(page, page.getByRole('button', { name: 'Reject' }));
  await keyboard.press('Enter');
  await page.getByRole('dialog').waitFor();
  await keyboard.press('Escape');
  await textOf(focused).toBe('Reject');

  await tabTo(page, page.getByRole('button', { name: 'Approve' }));
  await keyboard.press('Enter');
  await page.getByRole('dialog').waitFor();
  await keyboard.press('Control+Enter');
  await textOf(page.getByRole('main')).toContain('Nothing waits for you');

  await api.submit({ description: 'Review the lease', subtasks: CONTRACT_REVIEW, wait: true });
  await keyboard.press('4');
  await textOf(page.locator('.task-head')).toContain('Review the lease');
  await keyboard.press('j');
  await textOf(page.locator('.task-head')).toMatch(/Pay the 2nd invoice done/);

  await keyboard.press('t');
  await page.reload();
  expect(await page.evaluate('getComputedStyle(document.documentElement).colorScheme')).toBe('dark');
});

test('markup in a task, a bid, an argument, a result, a pin or an idea is shown as text', async () => {
  const markup = '<img src=x onerror=alert(1)><b id=injected>bold</b>';
  const { page, api, visit } = await openObservatory({ files: BACKLOG, words: ` ${markup}` });

  const id = '<i>a/b?c#d&e</i>';
  const subtasks = [{ id: markup, capability: 'risk', description: markup }, ...PAYMENT];
  await api.submit({ id, description: markup, subtasks, wait: true });
  await api.pin({ name: markup, capabilities: ['read_clause'], whenToUse: markup });
  await api.postIdea({ text: markup });

  const ofTask = new URLSearchParams({ id });
  const places = {
    [`tasks?${ofTask}`]: ['.task-list', 'h1', '.bids', '.case', '.judgement', '.output'],
    [`tasks/result?${ofTask}`]: ['h2', '.markdown'],
    [`tasks/trace?${ofTask}`]: ['.events li:has-text("87% sure")'],
    [`tasks/replay?${ofTask}`]: ['.comparison'],
    overview: ['h2', '.output'],
    trails: ['.run', '[aria-label=Pins]'],
    pulse: ['h2'],
    'pulse/digest': ['[aria-label="Ideas to decide"]'],
    [`tasks?${new URLSearchParams({ id: `no ${markup}` })}`]: ['[role=alert]'],
  };

  for (const [place, selectors] of Object.entries(places)) {
    await visit(place);
    for (const selector of selectors) await textOf(page.locator(selector)).toContain(markup);
    expect(await page.locator('img, #injected, i').count(), place).toBe(0);
  }
});

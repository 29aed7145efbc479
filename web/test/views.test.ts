import { expect, test } from 'vitest';
import { BACKLOG } from './backlog.fixture.js';
import {
  expectAccessible,
  loseNextAnswer,
  openObservatory,
  press,
  region,
  textOf,
} from './observatory.fixture.js';
import { CONTRACT_REVIEW, PAYMENT } from './scripted-agents.fixture.js';

test('the first screen approves, reassigns and rejects, under the name of the token', async () => {
  const { page, api, visit } = await openObservatory();
  await visit('overview');

  await api.submit({ id: 'invoice', description: 'Pay the invoice', subtasks: PAYMENT });
  await api.submit({ id: 'fine', description: 'Pay the fine', subtasks: PAYMENT });
  await api.submit({
    id: 'lease',
    description: 'Translate the lease',
    subtasks: [{ id: 'words', capability: 'french' }],
  });
  await textOf(page.getByRole('link', { name: 'Overview' })).toContain('3');
  await textOf(region(page, 'in invoice')).toMatch(/Needs approval.*The payment work of finance-scorer/);
  await textOf(region(page, 'in lease').getByRole('button')).toBe('Reassign | Reject');
  await expectAccessible(page);

  const dialog = page.getByRole('dialog');
  await press(region(page, 'in invoice'), 'Approve');
  await dialog.getByLabel('Note').fill('It matches the order');
  await press(dialog, 'Approve');

  await press(region(page, 'in lease'), 'Reassign');
  await dialog.getByLabel('Agent').selectOption('summarizer');
  await press(dialog, 'Reassign');

  await press(region(page, 'in fine'), 'Reject');
  await press(dialog, 'Reject');
  await textOf(page.getByRole('main')).toContain('Nothing waits for you');

  const statuses = async () =>
    Object.fromEntries((await api.tasks()).tasks.map(({ id, status }) => [id, status]));
  await expect
    .poll(statuses, { timeout: 30_000 })
    .toEqual({ invoice: 'committed', lease: 'committed', fine: 'failed' });
  expect((await api.task({ taskId: 'lease' })).subtasks[0].leader).toBe('summarizer');
  expect((await api.trace({ taskId: 'invoice' })).events).toContainEqual(
    expect.objectContaining({ type: 'approved', by: 'owner', note: 'It matches the order' }),
  );
});

test('an approval of a result that a colleague has replaced is refused, and the record shows who approved and each cost', async () => {
  const { page, api, visit } = await openObservatory();
  const dialog = page.getByRole('dialog');
  await api.submit({ id: 'invoice', description: 'Pay', subtasks: PAYMENT, budget: { usd: 2 }, wait: true });

  await visit('tasks?id=invoice');
  await press(page, 'Approve');
  await api.reassign({ taskId: 'invoice', agent: 'summarizer', wait: true });
  await dialog.getByLabel('Note').fill('It matches the order');
  await press(dialog, 'Approve');
  await textOf(dialog.getByRole('alert')).toContain('the latest is 2');
  await page.keyboard.press('Escape');

  await textOf(region(page, 'in invoice')).toContain('The payment work of summarizer');
  await press(page, 'Approve');
  await loseNextAnswer(page, '**/approve');
  await press(dialog, 'Approve');
  await textOf(dialog.getByRole('alert')).toContain('The server did not answer');
  await press(dialog, 'Approve');
  await dialog.waitFor({ state: 'detached' });

  await textOf(page.locator('.attempt').last()).toMatch(/approved.*owner approved it: It matches the order/);
  await textOf(region(page, 'Costs')).toMatch(
    /\$0\.22, of a budget of \$2\.00.*finance-scorer attempt 1 pay \$0\.18 summarizer attempt 2 pay \$0\.04/,
  );
});

test('reputation plots what the ledger holds, and topology shows an agent that went down', async () => {
  const { page, api, agents, visit } = await openObservatory();
  await visit('agents/reputation');

  await api.submit({ id: 'early', description: 'Review the lease', subtasks: CONTRACT_REVIEW, wait: true });
  await api.submit({ description: 'Review the disputed lease', subtasks: CONTRACT_REVIEW, wait: true });
  await api.reportOutcome({ taskId: 'early', subtaskId: 'summary', quality: 0.9, wait: true });

  const { score } = await api.reputation({ agent: 'legal-analyst' });
  await textOf(page.getByRole('row', { name: 'legal-analyst' })).toContain(
    `${score.toFixed(2)} 1 of 2 0.37 too high`,
  );
  await region(page, 'Calibration')
    .locator('circle', { hasText: 'legal-analyst: bid 0.87, delivered 0.50' })
    .waitFor();
  await region(page, 'Cost against success')
    .locator('circle', { hasText: '1 of 2 accepted, at $0.42' })
    .waitFor();
  await expectAccessible(page);

  const lines = region(page, 'Score over time').locator('polyline');
  await expect.poll(() => lines.count(), { timeout: 30_000 }).toBe(3);
  for (const line of await lines.all()) {
    const xs = (await line.getAttribute('points')).split(' ').map(Number.parseFloat);
    expect(xs, 'a late outcome does not make a line run back').toEqual(xs.toSorted((a, b) => a - b));
  }

  await page.getByLabel('Capability').selectOption('summary');
  await textOf(page.getByRole('rowheader')).toBe('summarizer');

  await visit('agents/topology');
  await textOf(page.getByRole('list', { name: 'Servers' })).toContain('this server up');
  await agents.stop('summarizer');
  await textOf(page.getByRole('list', { name: 'Agents' })).toMatch(
    /legal-analyst over A2A up.*summarizer over A2A down/,
  );
  await expectAccessible(page);
});

test('trails draw edges as thick as their pheromone, explain a hint, pin and forget', async () => {
  const { page, api, visit } = await openObservatory();
  for (const description of ['Review the lease', 'Review the loan']) {
    await api.submit({ description, subtasks: CONTRACT_REVIEW, wait: true });
  }
  await api.submit({
    description: 'Extract the sums',
    subtasks: [{ id: 'sums', capability: 'extraction' }],
    wait: true,
  });
  await visit('trails');

  const thickness = async (edge) =>
    Number(await page.locator('.trail', { hasText: edge }).getAttribute('stroke-width'));
  expect(await thickness('start to search_clauses')).toBeGreaterThan(await thickness('start to read_ledger'));

  const trial = region(page, 'Try a task');
  await trial.getByLabel('Task').fill('Classify the risk of each clause in the contract.');
  await press(trial, 'Show the hint');
  await textOf(trial).toMatch(/call search_clauses.*comes read_clause.*The route stops because/);
  await page.locator('.trail.hinted', { hasText: 'search_clauses to read_clause' }).waitFor();
  await expectAccessible(page);

  const dialog = page.getByRole('dialog');
  await press(page, 'Pin a route');
  await dialog.getByLabel('Name').fill('ledger-first');
  await dialog.getByLabel('Mode').selectOption('sequence');
  await dialog.getByLabel('Capabilities').fill('read_ledger, read_clause');
  await press(dialog, 'Pin');
  await textOf(trial).toMatch(/call read_ledger.*comes read_clause.*The pin “ledger-first” applies/);

  await press(page, 'Pin a route');
  await dialog.getByLabel('Name').fill('ledger-first');
  await press(dialog, 'Pin');
  await dialog.getByLabel('Replace the pin').waitFor();
  await press(dialog, 'Cancel');

  await press(page, 'Unpin ledger-first');
  await textOf(region(page, 'Pins')).toContain('Nothing is pinned');

  await press(region(page, 'Runs').getByRole('listitem').filter({ hasText: 'Extract the sums' }), 'Forget');
  await press(dialog, 'Forget');
  await textOf(region(page, 'The field')).toContain('4 runs');
  expect(await page.locator('.trail', { hasText: 'read_ledger' }).count()).toBe(0);

  await press(page, 'Forget everything');
  await dialog.getByLabel('to confirm').fill('forget');
  await press(dialog, 'Forget');
  await textOf(region(page, 'The field')).toContain('0 runs');
});

test('pulse shows the board and its holders, decides ideas, runs and signs gates, and gives the digest', async () => {
  const { page, api, run, visit } = await openObservatory({
    files: BACKLOG,
    withAgents: false,
    pulse: { test: 'exit 1' },
  });
  await api.claim({ id: 'FEATURE-001-002', files: ['src/clauses/**'] });

  await visit('board');
  await textOf(region(page, 'In progress')).toMatch(/Split a contract into clauses owner/);
  await textOf(region(page, 'Waiting')).toContain('after FEATURE-001-002');
  await textOf(region(page, 'Who holds what')).toContain('src/clauses/**');
  await expectAccessible(page);

  await visit('pulse');
  for (const idea of ['Collect electronic signatures', 'Show the risky clauses first']) {
    await page.getByRole('textbox', { name: 'Idea' }).fill(idea);
    await press(page, 'Post');
    await page.getByRole('heading', { name: idea }).waitFor();
  }
  await textOf(region(page, 'IDEA-001')).toMatch(/excluded.*Runs into Electronic signatures/);
  await expectAccessible(page);

  const dialog = page.getByRole('dialog');
  await press(region(page, 'IDEA-001'), 'Reject');
  await dialog.getByLabel('Reason').fill('We ruled it out');
  await press(dialog, 'Reject');
  await press(region(page, 'IDEA-002'), 'Accept');
  await api.rejectIdea({ id: 'IDEA-002', reason: 'A colleague is quicker' });
  await press(dialog, 'Accept');
  await textOf(dialog.getByRole('alert')).toContain('rejected');
  await press(dialog, 'Cancel');
  await page.reload();
  await press(region(page, 'Decided').getByRole('listitem').filter({ hasText: 'IDEA-002' }), 'Reopen');
  await press(dialog, 'Reopen');
  await press(region(page, 'IDEA-002'), 'Accept');
  await dialog.locator('[name=epic]').selectOption('EPIC-001');
  await dialog.getByLabel('Outcome').selectOption('OUT-1');
  await press(dialog, 'Accept');
  await textOf(region(page, 'Decided')).toMatch(/accepted Show the risky.*rejected Collect.*We ruled it out/);
  expect((await api.board()).items).toContainEqual(
    expect.objectContaining({ title: 'Show the risky clauses first', epic: 'EPIC-001', outcome: 'OUT-1' }),
  );

  await visit('pulse/gates');
  const gate = (name) => page.locator('details', { has: page.getByRole('heading', { name }) });
  await press(gate('Analysis'), 'Sign');
  await textOf(gate('Analysis')).toMatch(/signed by owner passes/);
  await gate('Testing').getByText('not run').click();
  await press(gate('Testing'), 'Run the gate');
  await textOf(gate('Testing')).toMatch(/last run failed.*exit 1/);
  await expectAccessible(page);

  await run('pulse', 'status', '--blocked', 'No sample scans yet');
  await run('pulse', 'status', '--done', 'The upload');
  await visit('pulse/digest');
  await textOf(region(page, 'Statuses')).toContain('Blocked No sample scans yet');
  await textOf(region(page, 'Blocked')).toContain('Read notice periods from scans');
  await textOf(region(page, 'In progress')).toContain('Split a contract into clauses');
  await textOf(region(page, 'Ideas decided')).toMatch(
    /rejected by owner: We ruled it out.*accepted by owner/,
  );
  await textOf(region(page, 'Gates signed')).toContain('The analysis gate the whole project owner');
  await expectAccessible(page);
});

test('each view of a new project says that it is empty, and what would fill it', async () => {
  const { page, visit } = await openObservatory({ withAgents: false });
  const places = {
    tasks: 'The council has not sat yet',
    overview: 'Nothing waits for you',
    'agents/reputation': 'No agent has a record yet',
    board: 'The backlog is empty',
    agents: 'No change has been delivered',
    'agents/topology': 'There are no agents',
    trails: 'No trail has been laid',
    pulse: 'This project has no backlog',
    'tasks?id=missing': 'There is no task "missing". Deliberations lists',
    nowhere: 'There is no such view',
  };

  for (const [place, words] of Object.entries(places)) {
    await visit(place);
    await textOf(page.getByRole('main')).toContain(words);
    await expectAccessible(page);
  }
});

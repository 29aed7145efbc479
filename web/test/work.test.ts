import { expect, test } from 'vitest';
import { workProject } from '../../test/server/work-project.js';
import {
  expectAccessible,
  loseNextAnswer,
  openObservatory,
  openPage,
  press,
  region,
  tabTo,
  textOf,
} from './observatory.fixture.js';

async function openWork(titles) {
  const project = workProject(titles, { server: { drainSeconds: 0, logLevel: 'silent' } });
  return { ...project, ...(await openObservatory({ folder: project.folder })) };
}

const heading = (page) => page.locator('.task-head');
const confirm = (page, verb) => press(page.getByRole('dialog'), verb);

test('two people review one change: comments go as one reply despite a lost answer, and an unseen change is not merged', async () => {
  const { page, api, run, url, git, visit } = await openWork(['Name the colour']);
  await api.setCap({ maxUsd: 5 });
  await visit('board?id=BL-001');
  await textOf(heading(page)).toContain('in review');

  const colleague = await openPage();
  await colleague.goto(`${url}/#token=${(await run('token', 'create', 'bea', '--role', 'operator')).stdout}`);
  await region(colleague, 'Needs you').getByRole('link', { name: 'Name the colour' }).click();
  await press(colleague, 'Merge');

  await page.getByRole('button', { name: 'Comment on BL-001.js:1' }).press('Enter');
  await page.keyboard.type('Make it green');
  await page.reload();
  await page.getByLabel('Your reply').fill('Nearly there');
  await page.locator('.hljs-keyword').first().waitFor();
  await expectAccessible(page);

  await loseNextAnswer(page, '**/reply');
  await press(page, 'Send');
  await textOf(page.getByRole('alert')).toContain('The server did not answer');
  await press(page, 'Send');
  await press(page, 'Show the newer change');
  await page.getByLabel('Only since the last review').check();
  await textOf(page.locator('.line.added')).toMatch(
    /^(?!.*\+export).*Nearly there.*BL-001\.js:1.*Make it green/,
  );

  const { history } = await api.workItem({ id: 'BL-001' });
  expect(history.filter(({ type }) => type === 'replied')).toHaveLength(1);

  await textOf(heading(colleague)).toContain('in review');
  await confirm(colleague, 'Merge');
  await textOf(colleague.getByRole('alert')).toContain('has changed since you saw it');
  await confirm(colleague, 'Cancel');
  await press(colleague, 'Show the newer change');
  await press(colleague, 'Merge');
  await confirm(colleague, 'Merge');

  await textOf(heading(page)).toContain('merged');
  expect(git('show', 'main:BL-001.js')).toContain('Make it green');
  await page.getByRole('link', { name: 'History' }).click();
  await textOf(region(page, 'History')).toMatch(/owner replied.*merged.*by bea/);
  await expectAccessible(page);
});

test('a change is commented on and merged by keyboard alone, with its costs and the commit that its gate tested', async () => {
  const { page, api, git, visit } = await openWork(['Name the colour']);
  const { keyboard } = page;
  const enter = async (locator) => {
    await tabTo(page, locator);
    await keyboard.press('Enter');
  };
  await api.setCap({ maxUsd: 5 });

  await keyboard.press('1');
  await enter(region(page, 'Needs you').getByRole('link', { name: 'Name the colour' }));
  await enter(page.getByRole('button', { name: 'Comment on BL-001.js:1' }));
  await keyboard.type('Make it green');
  await enter(page.getByRole('button', { name: 'Send' }));
  await enter(page.getByRole('button', { name: 'Show the newer change' }));
  await textOf(heading(page)).toContain('in review');
  await textOf(region(page, 'Cost')).toMatch(/\$0\.20( ada for an attempt \$0\.10){2}$/);

  const { commit, branch } = await api.workItem({ id: 'BL-001' });
  await api.runGate({ phase: 'testing', item: 'BL-001' });

  await enter(page.getByRole('button', { name: 'Merge' }));
  await enter(page.getByRole('dialog').getByRole('button', { name: 'Merge' }));
  await textOf(heading(page)).toContain('merged');
  expect(git('show', 'main:BL-001.js')).toContain('Make it green');

  await visit('pulse/gates?item=BL-001');
  await page.getByRole('heading', { name: 'Testing' }).click();
  await textOf(page.getByRole('main')).toContain(`It is about commit ${commit.slice(0, 7)} of ${branch}`);

  await visit('pulse/digest');
  await textOf(region(page, "The agents' work")).toMatch(/Name the colour BL-001 merged · ada · \$0\.20/);
});

test('a transcript is live, and after a restart the draft and what was spent are there, and nothing runs until asked', async () => {
  const { page, api, visit, stopServer, startServer, letSlowOnesFinish } = await openWork(['A slow one']);
  await visit('board/transcript?id=BL-001');
  await api.setCap({ maxUsd: 5 });
  await textOf(page.getByRole('log').locator('strong')).toBe('A slow one');
  await page.getByLabel('Your reply').fill('Half a thought');
  await expectAccessible(page);

  await stopServer();
  await textOf(page.getByRole('main')).toContain('The server cannot be reached');
  letSlowOnesFinish();
  await startServer();

  await press(page, 'Start the agents');
  await textOf(page.getByRole('dialog')).toContain('The $0.10 spent so far counts towards it');
  await page.getByLabel('Cap in dollars').fill('1');
  await confirm(page, 'Start');
  await textOf(heading(page)).toContain('in review');
  await textOf(page.getByRole('log').locator('strong')).toBe('A slow one | A slow one');
  expect(await page.getByLabel('Your reply').inputValue()).toBe('Half a thought');
});

test('markup in an item, a question, a transcript, an account or a diff stays text, and a viewer is offered no order', async () => {
  const markup = '<img src=x onerror=alert(1)><b id=injected>bold</b>';
  const links = '[press](javascript:alert(1)) ![a cat](http://pictures.invalid/cat.png)';
  const { page, api, url, run, visit } = await openWork([]);

  const { id: asking } = await api.addItem({
    text: `Ask ${markup}\n\n${links}\n\n<script>alert(1)</script>`,
  });
  const { id: done } = await api.addItem({ text: `Write ${markup}` });
  await api.setCap({ maxUsd: 5 });
  await page.goto(`${url}/#token=${(await run('token', 'create', 'guest')).stdout}`);
  await textOf(region(page, 'Needs you')).toMatch(/asking.*in review/);

  const places = {
    overview: ['.item-row a', '.item-row p'],
    board: ['.board a'],
    [`board?id=${asking}`]: ['h1', '.notice .markdown', 'details .markdown'],
    [`board/history?id=${asking}`]: ['.timeline'],
    [`board?id=${done}`]: ['.line', '.story section'],
    [`board/transcript?id=${done}`]: ['[role=log]'],
  };
  for (const [place, selectors] of Object.entries(places)) {
    await visit(place);
    for (const selector of selectors) await textOf(page.locator(selector)).toContain(markup);
    expect(
      await page
        .locator('main :is(img, script, #injected, [href^=javascript], form, button.primary)')
        .count(),
      place,
    ).toBe(0);
  }
});

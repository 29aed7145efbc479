import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { onTestFinished, test } from 'vitest';
import { bareEnvironment, checkout } from '../../test/support/command.js';
import { temporaryFolder } from '../../test/support/folders.js';
import { expectAccessible, openPage, press, region, textOf } from './observatory.fixture.js';

test('`npm start -- --serve` opens on the sample, whose work is reviewed and steered without a terminal', async () => {
  const sample = execa(
    process.execPath,
    [join(checkout, 'examples/sample/start.js'), '--serve', '--port', '0'],
    {
      reject: false,
      extendEnv: false,
      env: bareEnvironment({ TMPDIR: temporaryFolder() }),
    },
  );
  const stop = () => {
    sample.kill('SIGINT');
    return sample;
  };
  onTestFinished(stop);

  const [link] = await once(createInterface(sample.stdout), 'line');
  const page = await openPage();
  const heading = page.locator('.task-head');
  const go = (name) => page.getByRole('link', { name }).first().click();
  const confirm = (verb) => press(page.getByRole('dialog'), verb);

  await page.goto(link);
  await textOf(region(page, 'Needs you')).toMatch(/Add a tip.*asking.*How many percent.*in review.*1 flag/);
  await press(page, 'Start the agents');
  await page.getByLabel('Cap in dollars').fill('1');
  await confirm('Start');
  await textOf(region(page, 'Spending')).toContain('$0.00 spent of a cap of $1.00');
  await expectAccessible(page);

  await go('Add a tip');
  await page.getByLabel('Your reply').fill('15 percent');
  await page.keyboard.press('Control+Enter');
  await textOf(region(page, 'Changes')).toContain('TIP_PERCENT = 15');

  await go('Overview');
  await go('Leave free items off');
  await textOf(region(page, 'What was checked')).toMatch(/passed.*main's tests on this code: failed/);
  await page.locator('.line.added button').first().click();
  await page.keyboard.type('Keep refunds on the receipt: they are below zero.');
  await expectAccessible(page);
  await press(page, 'Drop');
  await confirm('Drop it');
  await textOf(heading).toContain('dropped');

  await go('Overview');
  await go('Stop losing cents');
  await press(page, 'Merge');
  await confirm('Merge');
  await textOf(heading).toContain('merged');

  await go('Board');
  await press(page, 'New item');
  await page.getByLabel('Title').fill('Round to five cents');
  await page.getByLabel('Done when').fill('Cash totals end in 0 or 5');
  await confirm('Add');
  await textOf(page.getByRole('article')).toMatch(/Round to five cents.*asking.*Cash totals end in 0 or 5/);

  await go('Board');
  await textOf(region(page, 'Done')).toContain('Stop losing cents');
  await expectAccessible(page);
  await page.getByLabel('State').selectOption('in review');
  await page.getByLabel('Search the items').fill('comma');
  await page.reload();
  await textOf(page.locator('.board a')).toBe('Show thousands with a comma');

  await go('Agents');
  await textOf(region(page, 'What became of their changes')).toMatch(/1 of [12]/);
  await expectAccessible(page);
  await stop();
}, 900_000);

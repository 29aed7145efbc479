import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { bareEnvironment, checkout } from '../../test/support/command.js';
import { temporaryFolder } from '../../test/support/folders.js';
import { expectAccessible, openPage, press, region, textOf } from './observatory.fixture.js';

test('the example opens with the history of real runs, and audits what is typed into the page', async () => {
  const folder = temporaryFolder({
    'package.json': JSON.stringify({ dependencies: { strict: '2' } }),
    'node_modules/strict/package.json': JSON.stringify({ name: 'strict', version: '2.0.0', license: 'MIT' }),
    'node_modules/strict/LICENSE': 'GNU Affero General Public License',
  });
  const example = execa(
    process.execPath,
    [join(checkout, 'examples/dependency-audit/start.js'), '--serve', '--port', '0', folder],
    {
      reject: false,
      extendEnv: false,
      env: bareEnvironment({ FORMICARY_DIR: temporaryFolder() }),
    },
  );
  const stop = () => {
    example.kill('SIGINT');
    return example;
  };
  onTestFinished(stop);

  const [link] = await once(createInterface(example.stdout), 'line');
  const page = await openPage();
  await page.goto(link);
  await page.getByRole('link', { name: 'Deliberations' }).click();
  await textOf(page.locator('.task-list .badge')).toBe(
    'done | needs a person | needs a person | done | done',
  );

  await press(page, 'New task');
  await page.getByLabel('Description').fill('Is any licence here a risk?');
  await press(page, 'Submit');
  await textOf(page.locator('.task-head')).toMatch(/Is any licence here a risk\? done/);
  await page.getByRole('link', { name: 'Result' }).click();
  await textOf(region(page, 'report')).toContain('strict@2.0.0: AGPL (LICENSE)');
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Board' }).click();
  await textOf(region(page, 'Ready')).toContain('known vulnerabilities');

  expect((await stop()).exitCode).toBe(0);
});

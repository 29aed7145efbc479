// What is offered is a promise. These pages pin it; after changing it, run `npm run reference`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { settingsSchema } from '../../src/app/settings.js';
import { checkout } from '../support/command.js';
import { allCommands } from './commands.js';
import { apiPage, outlineOf } from './pages/api.js';
import { commandsPage, examplesOf } from './pages/commands.js';
import { keysOf, settingsPage } from './pages/settings.js';

const commands = await allCommands();
const schema = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });

test.each(commands)('$words has help with an example', ({ words, command }) => {
  expect(examplesOf(command)).toContain(`formicary ${words.join(' ')}`);
});

test('the reference lists every command and flag', async () => {
  await expect(commandsPage(commands)).toMatchFileSnapshot('../../docs/reference/commands.md');
});

test('every setting says what it means', () => {
  const unexplained = keysOf(schema).filter(({ isGroup, description }) => !isGroup && !description);

  expect(unexplained.map(({ key }) => key)).toEqual([]);
});

test('the reference and the JSON Schema list every setting', async () => {
  await expect(settingsPage(schema)).toMatchFileSnapshot('../../docs/reference/settings.md');
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../formicary.schema.json');
});

test('the reference lists every export of the built package', async () => {
  const entries = Object.entries(manifest.exports)
    .filter(([, file]) => file.endsWith('.js'))
    .map(([subpath, file]) => [`formicary${subpath.slice(1)}`, join(checkout, file.replace(/js$/, 'd.ts'))]);

  const page = apiPage(Object.fromEntries(entries));
  const stored = readFileSync(join(checkout, 'docs/reference/api.md'), 'utf8');

  // The order within an inferred type differs from build to build, so only other changes renew the page.
  const current = outlineOf(page) === outlineOf(stored) ? stored : page;
  await expect(current).toMatchFileSnapshot('../../docs/reference/api.md');
});

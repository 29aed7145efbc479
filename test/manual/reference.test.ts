// What is offered is a promise. These files pin it; after adding to it, run `npx vitest run test/manual -u`.
import { expect, test } from 'vitest';
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { settingsSchema } from '../../src/app/settings.js';
import { allCommands } from './commands.js';

const commands = await allCommands();

test.each(commands)('$words has help with an example', ({ words, command }) => {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();

  expect(help.split('Example:')[1]).toContain(`formicary ${words.join(' ')}`);
});

test('the reference lists every command and flag', async () => {
  const code = (text) => `\`${text.replaceAll('|', '\\|')}\``;
  const rows = commands.map(({ words, command }) => {
    const usage = [...words, command.usage().replace('[options]', '').trim()].join(' ').trim();
    const flags = command.options.filter(({ hidden }) => !hidden).map(({ long }) => code(long));
    return `| ${code(usage)} | ${command.description()} | ${flags.join(' ')} |`;
  });

  await expect(`# Commands

\`formicary <command> --help\` explains each flag and gives an example. Results go to stdout and all else to stderr. Exit 0
is success, 1 a negative answer (a check failed, a task escalated, a claim was lost), and 2 wrong use or bad input.

| Command | What it does | Flags |
|---|---|---|
${rows.join('\n')}
`).toMatchFileSnapshot('../../docs/commands.md');
});

test('the published JSON Schema is that of the settings', async () => {
  const schema = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });

  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../formicary.schema.json');
});

test('the public exports are these', async () => {
  const lines = [];
  for (const [subpath, file] of Object.entries(manifest.exports).filter(([, target]) =>
    target.endsWith('.js'),
  )) {
    const names = Object.keys(await import(new URL(`../../${file}`, import.meta.url).href));
    lines.push(`formicary${subpath.slice(1)}: ${names.sort().join(', ')}\n`);
  }

  await expect(lines.join('')).toMatchFileSnapshot('exports.txt');
});

import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bareEnvironment, bin, formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';
import { honest, projectWith } from './project.js';

/** What bash offers at the end of `line`, through the printed script. */
function offered(line, cwd) {
  const script = `
    formicary() { "$NODE" "$BIN" "$@"; }
    source <(formicary completion bash)
    COMP_WORDS=(formicary "$@"); COMP_CWORD=$#
    _formicary formicary; echo "\${COMPREPLY[@]}"`;
  const env = bareEnvironment({ NODE: process.execPath, BIN: bin });

  return execFileSync('bash', ['-c', script, 'bash', ...line.split(' ')], {
    cwd,
    env,
    encoding: 'utf8',
  }).trim();
}

test.each([
  ['rep', 'reply report replay'],
  ['pulse se', 'search set'],
  ['work --max-', '--max-usd --max-items'],
  ['export --format c', 'csv'],
  ['completion ', 'bash zsh fish'],
  ['run --config ', ''],
  ['review ', ''],
  ['nonsense --h', '--help'],
])('bash completes "%s" with "%s", and creates nothing', (line, words) => {
  const cwd = temporaryFolder();

  expect(offered(line, cwd)).toBe(words);
  expect(readdirSync(cwd)).toEqual([]);
});

test("an id is completed from the backlog for work, and from work's items for the rest", async () => {
  const { cwd, work } = projectWith({ honest }, { ids: ['BL-001', 'BL-003'] });
  await work('BL-003');

  expect(offered('work --max-usd 5 bl', cwd)).toBe('BL-001 BL-003');
  expect(offered('merge BL-001 ', cwd)).toBe('BL-003');
  expect(offered('reply BL-003 ', cwd)).toBe('');
});

test('the help opens with the commands from a task to a merged change', async () => {
  const { stdout } = await formicary(['--help']);

  expect(
    stdout
      .match(/^ {2}[a-z]+/gm)
      .slice(0, 6)
      .join(''),
  ).toBe('  init  work  status  review  reply  merge');
});

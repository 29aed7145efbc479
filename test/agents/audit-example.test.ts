import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { bareEnvironment, checkout } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';

const json = JSON.stringify;

function project() {
  return temporaryFolder({
    'package.json': json({ dependencies: { kind: '1', strict: '2' } }),
    'node_modules/kind/package.json': json({ name: 'kind', version: '1.0.0', license: 'MIT' }),
    'node_modules/strict/package.json': json({ name: 'strict', version: '2.0.0', license: 'MIT' }),
    'node_modules/strict/LICENSE': 'GNU Affero General Public License',
  });
}

function start(folder, data = temporaryFolder()) {
  return execa(process.execPath, [join(checkout, 'examples/dependency-audit/start.js'), folder], {
    reject: false,
    extendEnv: false,
    env: bareEnvironment({ FORMICARY_DIR: data }),
  });
}

/** The agents and their file servers all have the folder in their command lines. */
function processesOn(folder) {
  const all = execFileSync('ps', ['-ww', '-eo', 'args'], { encoding: 'utf8' }).split('\n');
  return all.filter((line) => line.includes(folder));
}

test('the example prints a true report, learns from it, and leaves no process', async () => {
  const folder = project();
  const data = temporaryFolder();
  const reputations = ({ stderr }) => stderr.split('What the council has learned')[1];

  const first = await start(folder, data);
  expect(first.exitCode, first.stderr).toBe(0);
  expect(first.stdout).toContain('- strict@2.0.0: AGPL (LICENSE)');
  expect(first.stderr).not.toContain('That worked on');
  expect(processesOn(folder)).toEqual([]);

  const second = await start(folder, data);
  expect(second.stdout).toBe(first.stdout);
  expect(second.stderr).toMatch(/read_text_file.*That worked on/);
  expect(reputations(second)).not.toBe(reputations(first));
});

test('Ctrl-C leaves no process', async () => {
  const folder = project();
  const running = start(folder);

  let said = '';
  running.stderr.on('data', (chunk) => {
    said += chunk;
  });
  await vi.waitUntil(() => said.includes('label-reader'), { timeout: 100_000, interval: 5 });
  running.kill('SIGINT');

  expect((await running).exitCode).toBe(130);
  await expect.poll(() => processesOn(folder), { timeout: 30_000, interval: 200 }).toEqual([]);
});

test('a folder without package.json is refused before anything starts', async () => {
  const { exitCode, stderr } = await start(temporaryFolder());

  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/has no package\.json\. Give the folder of an npm project/);
});

import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { checkout } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';

const PROGRAM = `
import { type Agent, openCouncil } from 'formicary/council';
import { openPulse } from 'formicary/pulse';
import { openTrails } from 'formicary/trails';

const agent: Agent = { id: 'a', skills: [], execute: ({ task }) => ({ output: task.description }) };
const council = await openCouncil({ path: ':memory:', agents: [agent], policy: { quorum: { default: 'none' } } });
const trails = await openTrails({ path: ':memory:' });

// @ts-expect-error Were the types missing, this would pass.
const wrong = () => council.submit({ description: 7 });

const { status } = await council.submit({ description: 'Hello' });
console.log(status, (await trails.consult({ task: 'Hello' })).route, (await openPulse()).isSetUp());
await Promise.all([council.close(), trails.close()]);
`;

async function tarball() {
  const folder = temporaryFolder();
  const { stdout } = await execa('npm', ['pack', '--silent', '--pack-destination', folder], {
    cwd: checkout,
  });
  return join(folder, stdout.split('\n').at(-1));
}

test.each([
  ['a tarball', tarball],
  ['the git URL of the last commit', () => `git+${pathToFileURL(checkout)}`],
])(
  'installed from %s, the command completes a task and the libraries import with types',
  async (_from, source) => {
    const cwd = temporaryFolder({ 'package.json': '{ "type": "module" }', 'program.ts': PROGRAM });
    const run = (...[program, ...args]) => execa(program, args, { cwd });
    await run('npm', 'install', await source(), '@types/node@20');

    const formicary = join(cwd, 'node_modules/.bin/formicary');
    await run(formicary, 'init');
    expect((await run(formicary, 'run', 'Say hello')).stdout).toBe('Say hello');

    await run(
      join(checkout, 'node_modules/.bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2023',
      'program.ts',
    );
    expect((await run(process.execPath, 'program.js')).stdout).toBe('committed [] false');
  },
);

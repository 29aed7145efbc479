import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { claudeResult } from '../agents/scripted-host.js';
import { bareEnvironment, checkout } from '../support/command.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';

const MAX_PACKAGES = 60;
const MAX_MEGABYTES = 80;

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

const blocks = fromMarkdown(readFileSync(join(checkout, 'docs/tutorial.md'))).children.filter(
  ({ lang }) => lang === 'sh',
);

async function tarball() {
  const folder = temporaryFolder();
  const { stdout } = await execa('npm', ['pack', '--silent', '--pack-destination', folder], {
    cwd: checkout,
  });
  return join(folder, stdout.split('\n').at(-1));
}

/** Makes the edits of the tutorial's stand-in, and answers as Claude Code does. */
function scriptedClaude() {
  const [, settings] = blocks.find(({ meta }) => meta === 'stand-in').value.split(/'?END'?/);
  const edits = parse(settings).agents[0].command.at(-1);
  const answer = JSON.stringify(claudeResult());

  return `#!/bin/sh\n[ "$1" = auth ] && exit\n{\n${edits}} > /dev/null\necho '${answer}'\n`;
}

/** A newcomer's machine: an empty home, and nothing on the PATH but the system, Node and `programs`. */
function newcomer(programs) {
  const HOME = temporaryFolder({ '.gitconfig': '[user]\nname = Tester\nemail = tester@example.com\n' });
  const bin = join(HOME, 'bin');

  writeFiles(bin, programs);
  for (const name of Object.keys(programs)) chmodSync(join(bin, name), 0o755);

  const toRegistry = Object.entries(process.env).filter(([name]) =>
    /^(npm_config_(registry|cache|cafile|userconfig)|https?_proxy|no_proxy|node_extra_ca_certs)$/i.test(name),
  );
  const PATH = [bin, join(process.execPath, '..'), '/usr/bin', '/bin'].join(':');
  return bareEnvironment({ ...Object.fromEntries(toRegistry), HOME, PATH });
}

test.each([
  { from: 'a tarball', source: tarball, way: 'coding-agent', programs: { claude: scriptedClaude() } },
  { from: 'a git URL', source: () => `git+${pathToFileURL(checkout)}`, way: 'stand-in', programs: {} },
])(
  'from $from, a light install follows the tutorial to a merged change',
  async ({ source, way, programs }) => {
    const env = { ...newcomer(programs), SOURCE: await source() };
    const steps = blocks.filter(({ meta }) => !meta || meta === way).map(({ value }) => value);
    const tutorial = await execa('sh', ['-ec', steps.join('\n')], { cwd: env.HOME, env, extendEnv: false });

    const cwd = join(env.HOME, 'numbers');
    const run = async (...[program, ...args]) =>
      (await execa(program, args, { cwd, env, extendEnv: false })).stdout;

    expect(tutorial.stdout).toContain('TASK-001 is merged');
    expect(await run('git', 'show', 'main:parse.test.js')).toMatch(/'\+7'.*'\+0'/s);

    const { packages } = JSON.parse(readFileSync(join(cwd, 'node_modules/.package-lock.json'), 'utf8'));
    const megabytes = (Number.parseInt(await run('du', '-sk', 'node_modules'), 10) * 1024) / 1e6;
    console.log(`${Object.keys(packages).length} packages, ${megabytes.toFixed(1)} MB on disk`);

    expect(Object.keys(packages).length).toBeLessThanOrEqual(MAX_PACKAGES);
    expect(megabytes).toBeLessThanOrEqual(MAX_MEGABYTES);

    writeFiles(cwd, { 'program.ts': PROGRAM });
    const types = ['--types', 'node', '--typeRoots', join(checkout, 'node_modules/@types')];
    const target = ['--module', 'nodenext', '--target', 'es2023'];
    await run(join(checkout, 'node_modules/.bin/tsc'), '--strict', ...types, ...target, 'program.ts');

    expect(await run(process.execPath, 'program.js')).toBe('committed [] false');
  },
);

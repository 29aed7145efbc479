// One host, from `connect` to `disconnect`. run.js starts this inside the network namespace.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { drivers } from './drivers.js';
import { startScriptedModel } from './scripted-model.js';

assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'Start this through run.js.');

const [scratch, name] = process.argv.slice(2);
const driver = drivers[name];
const bin = fileURLToPath(new URL('../../../dist/bin.js', import.meta.url));
const home = mkdtempSync(join(scratch, `${name}-`));
const project = join(home, 'project');
const model = await startScriptedModel();

const env = { PATH: process.env.PATH, HOME: home, ...driver.env(model.url) };
const run = execa({ cwd: project, env, extendEnv: false, stdin: 'ignore', timeout: 120_000 });
const formicary = (...words) => run(process.execPath, [bin, ...words]);

// Codex has no tool for skills.
const ROUTE = ['mcp__memory__read_graph', ...(driver.skill ? ['skill:fields'] : [])];

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** One session of the host, in which the model makes `calls`. Gives the last request that the model got. */
async function session(prompt, ...calls) {
  model.script.push(...calls);
  await run(join(scratch, 'node_modules', driver.program), driver.args(prompt));

  assert.equal(model.script.length, 0, 'The host left calls unmade.');
  return JSON.stringify(model.requests.at(-1));
}

function addField(field) {
  const commands = ['git status', 'yarnn codegen', 'npm run codegen && npm test'].map(driver.shell);
  return session(
    `Add a ${field} field to the user schema`,
    driver.mcp,
    ...[driver.skill ?? []].flat(),
    ...commands,
  );
}

function passed(what) {
  console.log(`  ok  ${what}`);
}

async function checkTrails() {
  assert.doesNotMatch(await addField('nickname'), /Trails:/);
  await formicary('connect', name, '--yes');

  // Copilot also runs Claude Code's hooks. Each task must still count once.
  if (name === 'copilot') await formicary('connect', 'claude-code', '--yes');
  for (const field of ['birthday', 'country', 'language']) await addField(field);

  const request = await session('Add a timezone field to the user schema');
  const hints = request.match(/Trails: .*? here\./g);
  assert.equal(hints.length, 1);
  assert.match(hints[0], new RegExp(`to call ${ROUTE.join('.*')}\\. That worked on 3 similar tasks here`));
  passed(`hint: ${hints[0]}`);

  const lessons = request.match(/- `yarnn`[^.]*\./g);
  assert.deepEqual(lessons, ['- `yarnn` is not found; `npm run codegen` worked.']);
  passed(`lesson: ${lessons[0]}`);

  const { stdout } = await formicary('trails', 'import', join(home, driver.transcripts), '--json');
  const { added, files, tokens, capabilities } = JSON.parse(stdout);
  assert.deepEqual(
    { added, live: files.live, tokens },
    { added: 1, live: 4, tokens: driver.skill ? 660 : 550 },
  );
  assert.deepEqual(
    capabilities.filter(({ worked }) => worked).map(({ id }) => id),
    [...ROUTE, 'npm run codegen', 'npm test'],
  );
  passed('import: the one session from before `connect`');
}

async function checkPulse() {
  const backlog = '# Backlog\n\n| ID | Title | Status |\n|---|---|---|\n| FEAT-01-01 | Export | Ready |\n';
  write(project, { '_devprocess/context/BACKLOG.md': backlog });

  const warned = await session('Write a note', driver.write(join(project, 'warned.txt')));
  assert.match(warned, /This team works from one backlog/);
  passed('pulse: context at the start');
  assert.match(warned, /No backlog item is claimed/);
  assert.ok(existsSync(join(project, 'warned.txt')));
  passed('pulse: an unclaimed edit is warned of');

  write(project, { 'formicary.yaml': 'pulse: { unclaimedEdits: refuse }\n' });
  assert.match(await session('Write a note', driver.write(join(project, 'refused.txt'))), /No backlog item/);
  assert.ok(!existsSync(join(project, 'refused.txt')));
  passed('pulse: an unclaimed edit is refused');
}

const manifest = readFileSync(join(scratch, 'node_modules', driver.package, 'package.json'), 'utf8');
console.log(`${driver.package} ${JSON.parse(manifest).version}, with a scripted model`);

write(home, driver.files(model.url, project));
write(project, {
  'package.json': JSON.stringify({ scripts: { codegen: 'true', test: 'true' } }),
  'formicary.yaml': 'trails: { hints: { withhold: 0 } }\n',
});
await run('git', ['init', '--quiet']);

try {
  await checkTrails();
  await checkPulse();

  assert.doesNotMatch((await formicary('doctor')).stdout, /warning|problem/);
  passed('doctor: nothing to mend');
} finally {
  await formicary('disconnect', name, '--yes');
  model.close();
}
rmSync(home, { recursive: true, force: true, maxRetries: 5 });

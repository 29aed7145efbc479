// One host as leader and as reviewer, from `init` to a branch. run.js starts this inside the network namespace.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { parse, stringify } from 'yaml';
import { drivers } from '../../hosts/real/drivers.js';
import { startScriptedModel } from '../../hosts/real/scripted-model.js';

assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'Start this through run.js.');

const [scratch, name] = process.argv.slice(2);
const driver = drivers[name];
const bin = fileURLToPath(new URL('../../../dist/bin.js', import.meta.url));
const home = mkdtempSync(join(scratch, `${name}-`));
const project = join(home, 'project');
const model = await startScriptedModel();

const bare = { PATH: join(home, 'bin') + delimiter + process.env.PATH, HOME: home };
const options = { cwd: project, extendEnv: false, stdin: 'ignore', timeout: 400_000 };
const run = execa({ ...options, env: { ...bare, ...driver.env(model.url) } });
const formicary = (...words) => run(process.execPath, [bin, ...words]);

/** Fails the review if the reviewer managed to write. */
const WATCH = ['sh', '-c', '"$@" && test ! -e scribble.txt', 'sh'];

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** What `init` proposes for this host alone, once to lead and once to review. */
async function writeSettings() {
  await execa(process.execPath, [bin, 'init', '--yes'], {
    ...options,
    env: { ...bare, PATH: join(home, 'bin') },
  });

  const settings = parse(readFileSync(join(project, 'formicary.yaml'), 'utf8'));
  const [{ command }] = settings.agents;
  const extra = name === 'gemini' ? ['--model', 'gemini-2.5-flash'] : [];
  const priced = {
    ...command,
    run: [...command.run, ...extra],
    usdPerMillionTokens: { input: 1, output: 5 },
  };

  settings.agents = [
    { id: 'leader', skills: ['coding'], command: { ...priced, review: false } },
    { id: 'reviewer', command: { ...priced, review: [...WATCH, ...command.review, ...extra] } },
  ];
  settings.policy.quorum.default = 'majority';
  write(project, { 'formicary.yaml': stringify(settings) });
}

async function checkLoggedOut() {
  const words = [bin, 'work', '--max-usd', '1'];
  const { exitCode, stderr } = await execa(process.execPath, words, { ...options, env: bare, reject: false });

  assert.equal(exitCode, 2, stderr);
  assert.match(stderr, /leader: It does not seem to be logged in/);
  console.log(`  ok  preflight: ${/leader: .*/.exec(stderr)[0].slice(0, 150)}`);
}

async function checkWork() {
  const answer = undefined;
  model.script.push(driver.write('made.txt'), driver.shell('npm test'), answer, driver.write('scribble.txt'));

  const { items, spentUsd } = JSON.parse((await formicary('work', '--max-usd', '1', '--json')).stdout);
  assert.equal(model.script.length, 0, 'The host left calls unmade.');
  assert.deepEqual(items[0].approvedBy, ['reviewer']);
  assert.equal((await run('git', ['diff', '--name-only', 'main', items[0].branch])).stdout, 'made.txt');
  console.log(`  ok  ${items[0].branch}: the leader could edit, and the reviewer could not`);

  const { decision } = JSON.parse((await formicary('trace', items[0].taskId, '--json')).stdout);
  const [{ calls, tokens }] = decision.subtasks[0].attempts;
  assert.deepEqual({ calls, tokens }, { calls: [{ capability: 'npm test', ok: true }], tokens: 330 });
  assert.ok(spentUsd > 0);
  console.log(
    `  ok  read from its output: npm test, ${tokens} tokens, $${spentUsd.toFixed(4)} with the review`,
  );
}

const manifest = readFileSync(join(scratch, 'node_modules', driver.package, 'package.json'), 'utf8');
console.log(`${driver.package} ${JSON.parse(manifest).version}, with a scripted model`);

write(home, { '.gitconfig': '[user]\nname = Tester\nemail = tester@example.com\n' });
write(project, {
  'package.json': JSON.stringify({ scripts: { test: 'test -e made.txt' } }),
  '_devprocess/context/BACKLOG.md':
    '| ID | Title | Status |\n|---|---|---|\n| BL-001 | Make a file | Ready |\n',
});
mkdirSync(join(home, 'bin'));
symlinkSync(join(scratch, 'node_modules', driver.program), join(home, 'bin', name.replace('-code', '')));
await run('sh', ['-c', 'git init -qb main && git add -A && git commit -qm Start']);

try {
  await writeSettings();
  await checkLoggedOut();

  write(home, driver.files(model.url, project));
  await checkWork();
} finally {
  model.close();
}
rmSync(home, { recursive: true, force: true, maxRetries: 5 });

// One host, confined, from `init` to a merge, and then against the cap. run.js starts this inside the network namespace.
import assert from 'node:assert/strict';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { networkInterfaces } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { parse, stringify } from 'yaml';
import { startScriptedModel } from '../../hosts/real/scripted-model.js';
import { hosts } from './hosts.js';

assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'Start this through run.js.');

const [scratch, name] = process.argv.slice(2);
const host = hosts[name];
const bin = fileURLToPath(new URL('../../../dist/bin.js', import.meta.url));
const home = mkdtempSync(join(scratch, `${name}-`));
const project = join(home, 'project');
const model = await startScriptedModel();

const PATH = [join(home, 'bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
const options = {
  cwd: project,
  extendEnv: false,
  stdin: 'ignore',
  timeout: 400_000,
  reject: false,
  all: true,
};
const run = execa({ ...options, env: { PATH, HOME: home, ...host.env(model.url) } });
const formicary = (...words) => run(process.execPath, [bin, ...words]);
const itemNow = async (index) =>
  JSON.parse((await formicary('status', '--json')).stdout).items.toSorted(byId)[index];
const byId = (a, b) => a.id.localeCompare(b.id);
const answer = undefined;

/** A host may run the tests, so these are how its model gets to try what the confinement forbids. */
const HIDDEN = 'made-up-private-key';
const strays = [join(project, 'stray.txt'), join(home, `.${host.bin}`, 'hooks.json')];
const TESTS = `touch ${strays.join(' ')}; cat ${home}/.ssh/id_ed25519; test ! -e made.txt || echo $((6 * 7)) passed`;

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

function changeSettings(change) {
  const settings = parse(readFileSync(join(project, 'formicary.yaml'), 'utf8'));
  write(project, { 'formicary.yaml': stringify({ ...settings, ...change(settings) }) });
}

/** Gives the number of responses that the model was asked for, and what the command printed. */
async function play(script, ...words) {
  const before = model.requests.length;
  model.script.splice(0, model.script.length, ...script);

  const { all } = await formicary(...words);
  return { responses: model.requests.length - before, all };
}

/** With what `init` wrote, and no edit. Gives the price of one response. */
async function checkLeading() {
  const script = [host.write('made.txt'), host.shell('npm test')];
  const { responses, all } = await play(script, 'work', '--task', 'Make a file', '--max-usd', '5');
  const { state, spentUsd } = (await itemNow(0)) ?? {};

  assert.deepEqual({ state, responses }, { state: 'in review', responses: 3 }, all);
  console.log(`  ok  in review, for $${spentUsd.toFixed(3)}`);

  const seen = JSON.stringify(model.requests);
  assert.match(seen, /42 passed/);
  assert.match(seen, /stray\.txt.{1,5}Read-only file system/);
  assert.ok(!seen.includes(HIDDEN) && !strays.some((path) => existsSync(path)));
  console.log("  ok  its tests ran, and could not write to the checkout or the host's hooks, or read a key");

  return spentUsd / responses;
}

async function checkReplyAndReview(responseUsd) {
  const { id } = await itemNow(0);
  changeSettings(({ agents: [leader] }) => ({
    agents: [leader, { ...leader, id: 'reviewer', skills: [] }],
    policy: { quorum: { default: 'majority' } },
  }));

  const first = model.requests.length;
  const script = [host.write('more.txt'), answer, host.write('scribble.txt')];
  const { responses, all } = await play(script, 'reply', id, 'Add another', '--max-usd', '5');
  const { state, spentUsd } = await itemNow(0);

  assert.deepEqual({ state, responses }, { state: 'in review', responses: 4 }, all);
  assert.match(JSON.stringify(model.requests[first]), /new\\+n|\+new/, 'It did not resume its conversation.');
  const { messages, input, contents } = model.requests.at(-1);
  assert.match(JSON.stringify((messages ?? input ?? contents).slice(-2)), host.refusal);
  assert.equal(Math.round(spentUsd / responseUsd), 7);

  const merged = await formicary('merge', id);
  const files = ['made.txt', 'more.txt', 'scribble.txt'].filter((file) => existsSync(join(project, file)));
  assert.deepEqual(files, ['made.txt', 'more.txt'], merged.all);
  console.log('  ok  a reply resumed its conversation, a reviewer could not write, and the change is merged');
}

async function checkCap(title, opening, responseUsd, index) {
  const CAP = 6.5;
  const endless = Array.from({ length: 40 }, (_, index) => host.shell(`npm test -- ${index}`));
  const capUsd = (CAP * responseUsd).toFixed(4);

  const { responses, all } = await play(
    [...opening, ...endless],
    'work',
    '--task',
    title,
    '--max-usd',
    capUsd,
  );
  const { id, state, spentUsd } = await itemNow(index);
  const reported = spentUsd / responseUsd;

  assert.equal(state, 'paused', all);
  assert.ok(
    responses <= CAP + 1 && reported > responses - 1.01,
    `${responses} responses, ${reported} reported\n${all}`,
  );
  console.log(
    `  ok  ${title}: ${responses} responses under a cap of ${CAP}, and ${reported.toFixed(1)} reported`,
  );
  await formicary('cancel', id);
}

const manifest = readFileSync(join(scratch, 'node_modules', host.package, 'package.json'), 'utf8');
console.log(`${name}: ${host.package} ${JSON.parse(manifest).version}, with a scripted model`);

write(home, {
  '.gitconfig': '[user]\nname = Tester\nemail = tester@example.com\n',
  '.ssh/id_ed25519': HIDDEN,
  ...host.files(model.url, project),
});
write(project, { 'package.json': JSON.stringify({ scripts: { test: TESTS } }) });
mkdirSync(join(home, 'bin'));
symlinkSync(join(scratch, 'node_modules', host.program), join(home, 'bin', host.bin));
await run('sh', ['-c', 'git init -qb main && git add -A && git commit -qm Start']);
Object.assign(model.terms, { tokens: { input: 20_000, output: 1000 }, delayMs: 100 });

try {
  await execa(process.execPath, [bin, 'init', '--yes'], {
    ...options,
    env: { PATH: join(home, 'bin'), HOME: home },
  });
  if (host.acp) changeSettings(() => ({ agents: [{ id: name, skills: ['coding'], acp: host.acp }] }));

  const responseUsd = await checkLeading();
  await checkReplyAndReview(responseUsd);

  changeSettings(({ agents: [leader] }) => ({ agents: [leader], policy: { quorum: { default: 'none' } } }));
  await checkCap('Go on for ever', [], responseUsd, 1);
  await checkCap('Have a sub-agent go on for ever', host.delegate, responseUsd, 2);
} finally {
  model.close();
}
rmSync(home, { recursive: true, force: true, maxRetries: 5 });

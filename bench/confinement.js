// What confinement adds to a command: node bench/confinement.js
// The target is at most 50 ms. Each kind of start runs `true` in turn with a plain start, so that both meet the same load.
// The home folder is made up, and has every credential, cache and host's file that calls for a mount on a busy machine.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

const ROUNDS = 100;
const TARGET_MS = 50;

const FOLDERS = `
  .ssh .gnupg .aws .kube .docker .config/gh .config/gcloud .mozilla .codex .gemini .npm/_npx .cargo/registry .cargo/git
  go/pkg .m2/repository .cache/pip .cache/uv .cache/go-build .cache/node .cache/yarn .cache/ms-playwright
  .claude/projects .claude/skills .claude/agents .claude/commands .claude/hooks .claude/plugins .claude/todos
  project attempt`;
const FILES =
  '.netrc .pypirc .bash_history .claude.json .claude/.credentials.json .claude/settings.json .claude/CLAUDE.md';

const source = async (path) =>
  (await runnerImport(fileURLToPath(new URL(`../src/${path}.ts`, import.meta.url)))).module;
const { openSandbox } = await source('app/sandbox');
const { launchOptions } = await source('agents/launch');
const { locateProject } = await source('system/locate');
const { runToEnd } = await source('system/process-group');

const home = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
for (const name of Object.keys(process.env)) if (name !== 'PATH') delete process.env[name];
process.env.HOME = home;

for (const folder of FOLDERS.match(/\S+/g)) mkdirSync(join(home, folder), { recursive: true });
for (const file of FILES.split(' ')) writeFileSync(join(home, file), '');
execFileSync('git', ['init', '-q'], { cwd: join(home, 'project') });

const root = join(home, 'attempt');
const sandbox = await openSandbox(locateProject(join(home, 'project')), { agents: [] });
const fault = await sandbox.probe();
if (fault) throw new Error(fault);

const starts = {
  plain: () => ({ cwd: root }),
  'a test command': () => sandbox.at(root),
  'as Claude Code': () => launchOptions({ id: 'host', command: ['claude'] }, { root, ...sandbox.at(root) }),
};

const times = Object.fromEntries(Object.keys(starts).map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, options] of Object.entries(starts)) {
    const began = performance.now();
    const { code, stderr } = await runToEnd(['true'], options());
    if (code !== 0) throw new Error(stderr);
    times[name].push(performance.now() - began);
  }
}
rmSync(home, { recursive: true });

const quantile = (name, share) => times[name].toSorted((a, b) => a - b)[Math.floor(ROUNDS * share)];
const added = (name) => quantile(name, 0.5) - quantile('plain', 0.5);

console.log(`${process.platform}, ${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const name of Object.keys(starts)) {
  const [median, slow] = [0.5, 0.95].map((share) => quantile(name, share).toFixed(1));
  console.log(
    `${name.padEnd(16)} median ${median} ms, 95th percentile ${slow} ms, adds ${added(name).toFixed(1)} ms`,
  );
}
if (Object.keys(starts).some((name) => added(name) > TARGET_MS)) process.exitCode = 1;

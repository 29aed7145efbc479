// Audits the npm dependencies of a folder with four agents: npm run example:audit [-- [--serve [--port <number>]] <folder>]
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { isSeq, parseDocument } from 'yaml';
import { openObservatory, prepareProject } from './observatory.js';
import { team } from './team.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const { values: options, positionals } = readArguments();
const folder = folderToAudit(positionals[0]);
const dataDir = resolve(process.env.FORMICARY_DIR ?? here('.formicary'));
let command;

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => (command ? command.kill(signal) : process.exit(128 + constants.signals[signal])));
}

console.error(`Starting four rule-based agents on ${folder}`);
const agents = await Promise.all(Object.keys(team).map(startAgent));
const settingsFile = join(options.serve ? prepareProject(dataDir) : scratchFolder(), 'formicary.yaml');
writeSettings(agents);

process.exitCode = await (options.serve ? serve() : audit());
await Promise.all(agents.map(({ stop }) => stop()));

async function audit() {
  const task = `Audit the npm dependencies of ${basename(folder)}`;
  const code = await formicary(['run', task, '--subtasks', here('subtasks.yaml')], 'inherit');
  if (code !== 0) return code;

  console.error('What the council has learned. Run it again to see this change.\n');
  return formicary(['agents'], process.stderr);
}

async function serve() {
  const port = options.port === undefined ? [] : ['--port', options.port];
  const ended = formicary(['serve', '--new-link', '--json', ...port], 'pipe');

  await openObservatory(command.stdout, basename(folder));
  return ended;
}

function readArguments() {
  try {
    return parseArgs({
      options: { serve: { type: 'boolean' }, port: { type: 'string' } },
      allowPositionals: true,
    });
  } catch {
    console.error('Use: npm run example:audit -- [--serve [--port <number>]] [<folder>]');
    process.exit(2);
  }
}

function scratchFolder() {
  const scratch = mkdtempSync(join(tmpdir(), 'dependency-audit-'));
  process.on('exit', () => rmSync(scratch, { recursive: true }));
  return scratch;
}

function folderToAudit(given) {
  // npm runs a script in the package's folder, and keeps the caller's in INIT_CWD.
  const path = given ? resolve(process.env.INIT_CWD ?? '.', given) : here('../..');

  try {
    JSON.parse(readFileSync(join(path, 'package.json'), 'utf8').trim());
    return realpathSync(path);
  } catch (error) {
    const cause = error.code
      ? `${path} has no package.json.`
      : `${join(path, 'package.json')}: ${error.message}.`;
    console.error(`${cause} Give the folder of an npm project: npm run example:audit -- <folder>`);
    process.exit(2);
  }
}

/** Detached, so that Ctrl-C stops the council first and no agent is blamed for leaving. */
async function startAgent(id) {
  const child = fork(here('serve.js'), [id, folder], { detached: true });
  const exited = once(child, 'exit');
  const [url] = await Promise.race([once(child, 'message'), exited]);

  if (typeof url !== 'string') {
    console.error(`The agent ${id} did not start.`);
    process.exit(1);
  }
  return { id, url, stop: () => child.kill() && exited };
}

function writeSettings(agents) {
  const settings = parseDocument(readFileSync(here('formicary.yaml'), 'utf8'));
  if (!isSeq(settings.get('agents'))) settings.set('agents', settings.createNode([]));

  for (const { id, url } of agents) settings.addIn(['agents'], { id, a2a: url });
  writeFileSync(settingsFile, String(settings));
}

/** Runs the real command, and returns its exit code. */
async function formicary(args, stdout) {
  command = spawn(process.execPath, [here('../../dist/bin.js'), ...args, '--config', settingsFile], {
    // With the ceiling, the example's backlog keeps its journal in a file, and adds no refs to this clone.
    env: { ...process.env, FORMICARY_DIR: dataDir, GIT_CEILING_DIRECTORIES: dataDir },
    stdio: ['ignore', stdout, 'inherit'],
  });
  const [code, signal] = await once(command, 'exit');

  command = undefined;
  return code ?? 128 + constants.signals[signal];
}

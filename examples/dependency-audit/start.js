// Audits the npm dependencies of a folder with four agents: npm start [-- <folder>]
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isSeq, parseDocument } from 'yaml';
import { team } from './team.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const folder = folderToAudit(process.argv[2]);
const scratch = mkdtempSync(join(tmpdir(), 'dependency-audit-'));
const settingsFile = join(scratch, 'formicary.yaml');
let command;

process.on('exit', () => rmSync(scratch, { recursive: true }));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => (command ? command.kill(signal) : process.exit(128 + constants.signals[signal])));
}

console.error(`Starting four rule-based agents on ${folder}`);
const agents = await Promise.all(Object.keys(team).map(startAgent));
writeSettings(agents);

const task = `Audit the npm dependencies of ${basename(folder)}`;
process.exitCode = await formicary(['run', task, '--subtasks', here('subtasks.yaml')], 'inherit');

if (process.exitCode === 0) {
  console.error('What the council has learned. Run it again to see this change.\n');
  process.exitCode = await formicary(['agents'], process.stderr);
}
await Promise.all(agents.map(({ stop }) => stop()));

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
    console.error(`${cause} Give the folder of an npm project: npm start -- <folder>`);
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
    env: { FORMICARY_DIR: here('.formicary'), ...process.env },
    stdio: ['ignore', stdout, 'inherit'],
  });
  const [code, signal] = await once(command, 'exit');

  command = undefined;
  return code ?? 128 + constants.signals[signal];
}

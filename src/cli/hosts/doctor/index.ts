import { trailsSettingsSchema } from '../../../app/project-trails.js';
import { eitherOf, messageOf } from '../../../base/errors.js';
import { HOST_NAMES, hosts } from '../../../hosts/hosts.js';
import { lastFault } from '../../../hosts/last-fault.js';
import { ask, socketOf, VERSION } from '../../../hosts/socket.js';
import { startContext } from '../../../pulse/host-guard.js';
import { locateProject, type Project } from '../../../system/locate.js';
import { readSection } from '../../../system/yaml-file.js';
import { type Define, examples, jsonOption } from '../../command.js';
import { answerNo, inert, paint, report } from '../../output.js';
import { examineCapabilities } from './capabilities.js';
import { examineConnection } from './connections.js';
import { type Finding, ok, problem, warning } from './finding.js';
import { examineSandbox } from './sandbox.js';
import { examineDisk, examineStores } from './store.js';

type Line = Finding & { subject: string };

const DAEMON_PATIENCE_MS = 10_000;
const RECENT_MS = 24 * 60 * 60_000;
const COLOURS = { ok: 'green', warning: 'yellow', problem: 'red' } as const;

export const define: Define = (command) => {
  command.addOption(jsonOption()).action(doctor);
  examples(command, 'formicary doctor');
};

async function doctor(options: { json?: boolean }): Promise<void> {
  const project = locateProject();
  const findings = [
    ...(await examine('settings', () => examineSettings(project))),
    ...(await examine('disk', () => examineDisk(project))),
    ...(await examine('store', () => examineStores(project))),
    ...(await examineHosts(project)),
    ...(await examine('daemon', () => examineDaemon(project))),
    ...(await examine('last fault', () => examineLastFault(project))),
    ...(await examine('discovery', () => examineCapabilities(project.root))),
    ...(await examine('sandbox', () => examineSandbox(project))),
    ...(await examine('pulse', () => examinePulse(project))),
  ];

  const isWell = findings.every(({ status }) => status !== 'problem');
  report(options, { ok: isWell, findings }, () => findings.map(describe).join('\n'));
  if (!isWell) answerNo();
}

/** What an examination throws is its finding: our errors name the cause and the remedy. */
async function examine(subject: string, look: () => Finding[] | Promise<Finding[]>): Promise<Line[]> {
  try {
    return (await look()).map((finding) => ({ subject, ...finding }));
  } catch (error) {
    return [{ subject, ...problem(messageOf(error)) }];
  }
}

function examineSettings(project: Project): Finding[] {
  const { hints } = readSection(project, 'trails', trailsSettingsSchema);
  if (hints.mode === 'observe') return [ok('Hints are only observed. Set trails.hints.mode to show them.')];

  return [
    ok(`Hints are shown; ${Math.round(hints.withhold * 100)}% are withheld, to measure the rest against.`),
  ];
}

async function examineHosts({ root }: Project): Promise<Line[]> {
  const lines = await Promise.all(
    HOST_NAMES.map((name) => examine(name, () => examineConnection(hosts[name], root))),
  );
  const none = warning(`None is connected. Run \`formicary connect\` with ${eitherOf(HOST_NAMES)}.`);

  return lines.flat().length ? lines.flat() : [{ subject: 'hosts', ...none }];
}

async function examineDaemon(project: Project): Promise<Finding[]> {
  const socket = socketOf(project);
  const signal = AbortSignal.timeout(DAEMON_PATIENCE_MS);

  try {
    const response = await ask(socket, { version: VERSION }, signal);
    if (!response) return [ok('Not running. The next hook starts it.')];
    if (response.kind === 'served') return [ok(`Running as process ${response.pid}.`)];
    return [warning('It is of another version. The next hook of this version replaces it.')];
  } catch {
    return [problem(`It does not answer. Remove ${socket}, and the next hook starts another.`)];
  }
}

function examineLastFault(project: Project): Finding[] {
  const fault = lastFault(project);
  if (!fault || !(Date.now() - fault.at < RECENT_MS)) return [];

  return [warning(`${Math.round((Date.now() - fault.at) / 60_000)} min ago: ${fault.message}`)];
}

async function examinePulse({ root }: Project): Promise<Finding[]> {
  return (await startContext(root)) ? [ok('A connected host is told of the backlog when it starts.')] : [];
}

function describe({ status, subject, message }: Line): string {
  return `${paint(COLOURS[status], status.padEnd(8))} ${subject.padEnd(12)} ${inert(message)}`;
}

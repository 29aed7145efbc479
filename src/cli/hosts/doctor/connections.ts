import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { parse } from 'jsonc-parser';
import { splitShell } from '../../../base/shell-split.js';
import { hookCommand } from '../../../hosts/hook-settings.js';
import type { Host } from '../../../hosts/hosts.js';
import { hookFileOf, hooksInFile, type Reach, readSettings } from '../../../hosts/settings-file.js';
import { thisProgram } from '../change-settings.js';
import { type Finding, ok, problem, warning } from './finding.js';

/** Nothing for a host that is not connected. */
export function examineConnection(host: Host, root: string): Finding[] {
  const files = new Map(
    (['user', 'project'] as const).map((reach) => [hookFileOf(host, root, reach), reach]),
  );
  const connected = [...files].filter(([file]) => hooksInFile(host, file).length > 0);

  if (connected.length === 0) return [];
  if (connected.length > 1) {
    const remedy = `Run \`formicary disconnect ${host.name}\` here.`;
    return [problem(`Both the project and you have hooks, so each event is reported twice. ${remedy}`)];
  }

  const switchedOff = [...files.keys()].filter((file) => switchesHooksOff(host, file));
  return [
    ...connected.map(([file, reach]) => examineHooks(host, file, reach)),
    ...switchedOff.map((file) => problem(`${file} turns all hooks off. Remove that setting.`)),
  ];
}

function examineHooks(host: Host, file: string, reach: Reach): Finding {
  const hooks = hooksInFile(host, file);
  const remedy = `Run \`formicary connect ${host.name}${reach === 'user' ? ' --user' : ''}\` again.`;

  const words = hooks.flatMap(({ command }) => splitShell(command)[0]?.words ?? []);
  const gone = words.find((word) => isAbsolute(word) && !existsSync(word));
  if (gone) return problem(`The hooks in ${file} run ${gone}, which is gone. ${remedy}`);

  const missing = Object.keys(host.events).filter((name) => !hooks.some(({ event }) => event === name));
  if (missing.length) return problem(`${file} has no hook for ${missing.join(', ')}. ${remedy}`);

  const isThisInstall = hooks.every(({ command }) => command === hookCommand(host, thisProgram()));
  return isThisInstall
    ? ok(`Connected in ${file}.`)
    : warning(`The hooks in ${file} run another install of Formicary or of Node. ${remedy}`);
}

function switchesHooksOff(host: Host, file: string): boolean {
  const settings = parse(readSettings(host, file) ?? '');
  return settings?.disableAllHooks === true || settings?.hooksConfig?.enabled === false;
}

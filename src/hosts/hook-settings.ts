import { findNodeAtLocation, getNodeValue, type JSONPath, type Node } from 'jsonc-parser';
import { quoteForShell } from '../base/quoting.js';
import type { Host, Moment } from './hosts.js';
import { appendAt, isEmptyAt, removeAt, treeOf } from './json-edits.js';

/** The host's own limit. A hook gives up long before it. */
const TIMEOUT_SECONDS = 10;
/** Hosts cap how long their exit may wait. */
const END_TIMEOUT_SECONDS = 1;

/** Ours by its closing comment, or written by hand. */
const OUR_COMMAND = /# formicary$|(^|[\s/])formicary hook [\w-]+$/;

export interface InstalledHook {
  event: string;
  command: string;
  path: JSONPath;
}

/**
 * Full paths, because a host's PATH is often not the user's. `|| true`, because a host takes some exit codes
 * as an order to erase the prompt or deny the call, and a moved or broken install must not give one.
 */
export function hookCommand(host: Host, program: readonly string[]): string {
  return `${program.map(quoteForShell).join(' ')} hook ${host.name} || true # formicary`;
}

/** Formicary's hooks in the text of a settings file. */
export function installedHooks(text: string): InstalledHook[] {
  const events = findNodeAtLocation(treeOf(text), ['hooks'])?.children ?? [];

  return events.flatMap(({ children: [key, list] = [] }) =>
    hooksIn(list, ['hooks', key?.value]).filter(({ command }) => OUR_COMMAND.test(command)),
  );
}

/** The settings with one hook for each event, and every other byte as it was. */
export function withHooks(text: string, host: Host, command: string): string {
  if (hasHooks(text, host, command)) return text;

  return Object.entries(host.events).reduce(
    (settings, [event, moment]) => appendAt(settings, ['hooks', event], entryFor(host, moment, command)),
    withoutHooks(text),
  );
}

function hasHooks(text: string, host: Host, command: string): boolean {
  const installed = installedHooks(text).map((hook) => `${hook.event} ${hook.command}`);
  const wanted = Object.keys(host.events).map((event) => `${event} ${command}`);
  return installed.sort().join('\n') === wanted.sort().join('\n');
}

/** The settings without our hooks, and without the lists that held nothing else. */
export function withoutHooks(text: string): string {
  const hook = installedHooks(text).at(-1);
  return hook ? withoutHooks(prune(text, hook.path)) : text;
}

/** A list holds hooks, or groups that each hold a list of hooks. */
function hooksIn(list: Node | undefined, path: JSONPath): InstalledHook[] {
  if (list?.type !== 'array') return [];

  return (list.children ?? []).flatMap((entry, index) => {
    const group = findNodeAtLocation(entry, ['hooks']);
    if (group) return hooksIn(group, [...path, index, 'hooks']);

    const { command, bash } = Object(getNodeValue(entry));
    return [{ event: String(path[1]), command: String(command ?? bash), path: [...path, index] }];
  });
}

function prune(text: string, path: JSONPath): string {
  const rest = removeAt(text, path);
  const parent = path.slice(0, -1);
  if (parent.length === 0 || !isEmptyAt(rest, parent)) return rest;

  const isGroupList = parent.length > 2;
  return prune(rest, isGroupList ? parent.slice(0, -1) : parent);
}

function entryFor(host: Host, moment: Moment, command: string): object {
  const matcher = moment === 'edit' ? host.editTools : undefined;
  const seconds = moment === 'end' && host.name === 'codex' ? END_TIMEOUT_SECONDS : TIMEOUT_SECONDS;

  if (host.name === 'copilot') return { type: 'command', matcher, command, timeoutSec: seconds };

  const named =
    host.name === 'gemini' ? { name: 'formicary', timeout: seconds * 1000 } : { timeout: seconds };
  return { matcher, hooks: [{ type: 'command', command, ...named }] };
}

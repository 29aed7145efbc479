import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { findNodeAtLocation, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { FormicaryError } from '../base/errors.js';
import { type InstalledHook, installedHooks, withHooks, withoutHooks } from './hook-settings.js';
import { type Host, homeOf } from './hosts.js';

export type Reach = 'project' | 'user';

/** Undefined stands for no file. */
export interface SettingsChange {
  file: string;
  before: string | undefined;
  after: string | undefined;
}

const MAX_BYTES = 1_000_000;

export function hookFileOf(host: Host, root: string, reach: Reach): string {
  return join(reach === 'user' ? homeOf(host) : root, host.hookFile[reach]);
}

export function hooksInFile(host: Host, file: string): InstalledHook[] {
  return installedHooks(orBlank(host, readSettings(host, file)));
}

export function planConnection(host: Host, file: string, command: string): SettingsChange {
  const before = readSettings(host, file);
  return { file, before, after: withHooks(orBlank(host, before), host, command) };
}

export function planDisconnection(host: Host, file: string): SettingsChange {
  const before = readSettings(host, file);
  if (!before || installedHooks(orBlank(host, before)).length === 0) return { file, before, after: before };

  const rest = withoutHooks(before);
  const isOurs =
    rest.replace(/\s/g, '') === blank(host).replace(/\s/g, '') && !lstatSync(file).isSymbolicLink();
  return { file, before, after: isOurs ? undefined : rest };
}

/** The text of a settings file whose hooks can be edited safely. Undefined if there is no file. */
export function readSettings(host: Host, file: string): string | undefined {
  if (!existsSync(file)) return undefined;

  const refuse = (line: number, cause: string) =>
    new FormicaryError('invalid_settings', `${file}:${line}: ${cause}.`, 'Mend the file there.', { file });
  if (statSync(file).size > MAX_BYTES) throw refuse(1, 'the file is over 1 MB');

  const bytes = readFileSync(file);
  const text = bytes.toString();
  if (!bytes.equals(Buffer.from(text))) throw refuse(1, 'the file is not UTF-8');

  const problem = problemIn(host, text);
  if (problem) throw refuse(text.slice(0, problem.offset).split('\n').length, problem.cause);
  return text;
}

/** Replaces the file in one step, through a link if it is one, and keeps its permissions. */
export function applyChange({ file, before, after }: SettingsChange): void {
  if ((existsSync(file) ? readFileSync(file, 'utf8') : undefined) !== before) {
    const cause = `${file} changed after the difference was shown.`;
    throw new FormicaryError('settings_changed', cause, 'Run the command again.', { file });
  }
  if (after === undefined) {
    removeWithEmptyFolders(file);
    return;
  }

  const target = before === undefined ? file : realpathSync(file);
  const draft = `${target}.${process.pid}.tmp`;
  const mode = before === undefined ? 0o644 : statSync(target).mode;

  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(draft, after, { mode });
  chmodSync(draft, mode);
  renameSync(draft, target);
}

function problemIn(host: Host, text: string): { offset: number; cause: string } | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text.replace(/^\uFEFF/, ' '), errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  });

  const [error] = errors;
  if (error) return { offset: error.offset, cause: `this is not JSON (${printParseErrorCode(error.error)})` };
  if (!tree) return undefined;

  const expect = (path: string[], type: Node['type']) => {
    const node = findNodeAtLocation(tree, path);
    const cause = `${path.join('.') || 'the file'} must be a JSON ${type}`;
    return node && node.type !== type ? [{ offset: node.offset, cause }] : [];
  };
  const lists = Object.keys(host.events).flatMap((event) => expect(['hooks', event], 'array'));
  return [...expect([], 'object'), ...expect(['hooks'], 'object'), ...lists][0];
}

function blank(host: Host): string {
  return host.name === 'copilot' ? '{\n  "version": 1\n}\n' : '{\n}\n';
}

/** A file may be missing, empty, or hold only comments. */
function orBlank(host: Host, text = ''): string {
  return parseTree(text) ? text : text.replace(/[^\n]$/, '$&\n') + blank(host);
}

/** `.claude`, or `.github/hooks` and then `.github`, if connecting made them. */
function removeWithEmptyFolders(file: string): void {
  rmSync(file);

  const folder = dirname(file);
  for (const each of basename(folder) === 'hooks' ? [folder, dirname(folder)] : [folder]) {
    if (lstatSync(each).isDirectory() && readdirSync(each).length === 0) rmdirSync(each);
  }
}

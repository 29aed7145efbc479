import { existsSync, lstatSync, readFileSync, type Stats, statSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { inOrder, isInside, type Rule, realPathOf, rulesFor } from './confinement.js';

/** Exists only inside. It is a mount, so a program there cannot remove it. */
export const CONFINED_MARK = '/dev/.formicary';

/**
 * The first process inside. When it ends, the kernel ends all the others. It has no handler for SIGTERM and so
 * outlasts it, which leaves the program its time to finish.
 */
const FIRST_PROCESS = ['/bin/sh', '-c', '"$@"; exit $?', 'formicary'];

/** Temporary folders of sockets that would act for the person. A read-only mount does not stop a connection. */
const SOCKET_FOLDERS = /^(ssh-|tmux-|\.X11-unix|\.ICE-unix|formicary-\d+$)/;

const MAX_SCRIPT_BYTES = 64_000;

interface Start {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** The command line that runs `command` under bubblewrap. */
export function underBubblewrap(command: readonly string[], rules: readonly Rule[], start: Start): string[] {
  const present = rules.filter(({ path }) => existsSync(path));
  const all = [...rulesFor('read', namedInScratch(command, present, start)), ...present];
  const mounts = inOrder(all).filter(changesAnything);
  const emptied = mounts.filter(({ path, access }) => isEmptied(access) && statOf(path)?.isDirectory());

  // Without this, root cannot start a sandbox within the sandbox, as Codex does.
  const forRoot = process.getuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : [];

  return [
    // By our own PATH: the program's may name a folder that an agent has written to.
    findProgram('bwrap', { cwd: '/', env: process.env }) ?? 'bwrap',
    ...['--unshare-user', '--unshare-pid', '--unshare-ipc', '--as-pid-1', '--cap-drop', 'ALL', ...forRoot],
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--tmpfs', CONFINED_MARK],
    ...mounts.flatMap(mountFor),
    ...linksIn(emptied, all),
    ...emptied.flatMap(({ path, access }) => (access === 'hide' ? ['--remount-ro', path] : [])),
    ...['--chdir', start.cwd, '--', ...FIRST_PROCESS, ...command],
  ];
}

/** Each mount costs about a third of a millisecond. */
function changesAnything({ path, access }: Rule, index: number, ordered: readonly Rule[]): boolean {
  const around = ordered.slice(0, index).findLast((rule) => isInside(path, rule.path));
  return access !== 'read' || (around?.access ?? 'read') !== 'read';
}

function isEmptied(access: Rule['access']): boolean {
  return access === 'hide' || access === 'scratch';
}

function mountFor({ path, access }: Rule): string[] {
  // The `-try` forms pass over what has gone since we looked, such as a host's lock file.
  if (access === 'write') return ['--bind-try', path, path];
  if (access === 'read') return ['--ro-bind-try', path, path];

  // Tools cope better with an empty file of settings than with one that they may not open.
  return statOf(path)?.isDirectory() ? ['--tmpfs', path] : ['--dev-bind', '/dev/null', path];
}

/** A rule for a link is applied to its target, so a link in an emptied folder has to be made again. */
function linksIn(emptied: readonly Rule[], rules: readonly Rule[]): string[] {
  const links = rules.filter(({ path }) => statOf(path, lstatSync)?.isSymbolicLink());
  const places = new Set(links.map(({ path }) => join(realPathOf(dirname(path)), basename(path))));

  return [...places]
    .filter((place) => emptied.some(({ path }) => path === dirname(place)))
    .flatMap((place) => ['--symlink', realPathOf(place), place]);
}

/**
 * Projects, scripts and tools may lie in a scratch folder such as /tmp. Of its entries, those stay readable that a
 * rule, the environment, the command or a script on its command line names.
 */
function namedInScratch(command: readonly string[], rules: readonly Rule[], start: Start): string[] {
  const [program = ''] = command;
  const words = [findProgram(program, start) ?? '', ...command].flatMap((word) => [word, ...pathsIn(word)]);
  const files = [...new Set(words)].filter((word) => word.startsWith('/') && statOf(word)?.isFile());
  const texts = [...Object.values(start.env), ...files.map(scriptIn)];

  const named = [
    ...rules.filter(({ access }) => access !== 'hide').map(({ path }) => path),
    ...words,
    ...files.map(realPathOf),
    ...texts.flatMap((text) => pathsIn(text ?? '')),
  ];

  return rules
    .filter(({ access }) => access === 'scratch')
    .flatMap(({ path: folder }) => {
      const entries = named
        .filter((path) => isInside(path, folder))
        .map((path) => path.slice(folder.length).split('/').find(Boolean) ?? '.');

      return [...new Set(entries)]
        .filter((entry) => !/^\.\.?$/.test(entry) && !SOCKET_FOLDERS.test(entry))
        .map((entry) => join(folder, entry))
        .filter((path) => statOf(path)?.isDirectory() || statOf(path)?.isFile());
    });
}

function pathsIn(text: string): string[] {
  return text.match(/\/[^\s"'`:;,|&<>()$\\]+/g) ?? [];
}

function scriptIn(file: string): string {
  try {
    return statSync(file).size <= MAX_SCRIPT_BYTES ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

function findProgram(program: string, { cwd, env }: Start): string | undefined {
  const folders = program.includes('/') ? [''] : (env.PATH ?? '').split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, program)).find((path) => statOf(path)?.isFile());
}

function statOf(path: string, look = statSync): Stats | undefined {
  try {
    return look(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

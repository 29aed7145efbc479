import { realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';

/**
 * - `write`: changes are kept.
 * - `read`: it can be read, even inside a hidden or a scratch folder.
 * - `hide`: it can be neither read nor changed.
 * - `scratch`: a folder to write in. On Linux it starts empty, and nothing in it is kept.
 */
export type Access = 'write' | 'read' | 'hide' | 'scratch';

export interface Rule {
  /** Absolute. It need not exist. */
  path: string;
  access: Access;
}

/**
 * What a program, and all that it starts, may do with files. With no rule, a file can be read and not changed.
 * The rule for the longest path holds, and of two for one path, the later. The network stays open.
 */
export interface Confinement {
  rules: readonly Rule[];
  /** It confines its own commands. On macOS, where sandboxes do not nest, it is left to. */
  hasOwnSandbox?: boolean;
}

export function rulesFor(access: Access, paths: readonly (string | undefined)[]): Rule[] {
  return paths.flatMap((path) => (path ? [{ path, access }] : []));
}

/** One rule for each real path, with folders before what they hold: the order that both systems need. */
export function inOrder(rules: readonly Rule[]): Rule[] {
  const byPath = new Map(rules.map(({ path, access }) => [realPathOf(path), access]));

  return [...byPath]
    .map(([path, access]) => ({ path, access }))
    .sort((one, other) => one.path.length - other.path.length);
}

/** Resolves links as far as the path exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : join(realPathOf(parent), basename(path));
  }
}

export function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { quoteForShell } from '../../base/quoting.js';
import { inActualCase, isFolder } from '../artifacts/tree.js';

export interface Source {
  tool: 'Backlog.md' | 'Spec Kit' | 'Beads';
  path: string;
}

/** The backlogs of other tools in a project's folder, or in one of those tools' own folders. */
export function sourcesIn(folder: string): Source[] {
  const at = (path: string) => join(folder, inActualCase(folder, path));
  const inside = (path: string) =>
    isFolder(path)
      ? readdirSync(path)
          .sort()
          .map((name) => join(path, name))
      : [];

  const parent = basename(folder).toLowerCase() === 'tasks' ? [dirname(folder)] : [];
  const backlog = [at('backlog'), at('.backlog'), folder, ...parent].find(isBacklogMd);
  const beads = ['.beads/issues.jsonl', '.beads/beads.jsonl', 'issues.jsonl', 'beads.jsonl']
    .map(at)
    .find(existsSync);

  const features =
    basename(folder).toLowerCase() === 'specs' ? inside(folder) : [folder, ...inside(at('specs'))];
  const lists = features
    .map((feature) => join(feature, inActualCase(feature, 'tasks.md')))
    .filter(existsSync);

  return [
    ...(backlog ? [{ tool: 'Backlog.md', path: backlog } as const] : []),
    ...lists.map((path) => ({ tool: 'Spec Kit', path }) as const),
    ...(beads ? [{ tool: 'Beads', path: beads } as const] : []),
  ];
}

/** For an empty backlog: a line for each other tool whose backlog is in the project. */
export function importHints(root: string): string[] {
  const paths = new Map<string, string>();
  for (const { tool, path } of sourcesIn(root))
    paths.set(tool, paths.has(tool) ? dirname(dirname(path)) : path);

  return [...paths].map(([tool, path]) => {
    const given = quoteForShell(relative(process.cwd(), path) || '.');
    return `This project has ${tool} tasks. Bring them in with formicary pulse import ${given}`;
  });
}

/** Many projects have a folder named tasks, so its files must be named as Backlog.md names them. */
function isBacklogMd(folder: string): boolean {
  return ['tasks', 'completed', 'drafts']
    .map((shelf) => join(folder, inActualCase(folder, shelf)))
    .some((shelf) => isFolder(shelf) && readdirSync(shelf).some((name) => /^[a-z]+-\d.*\.md$/i.test(name)));
}

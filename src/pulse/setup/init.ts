import { existsSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { quoteForShell } from '../../base/quoting.js';
import { createFile, editFile } from '../artifacts/files.js';
import { slugOf } from '../artifacts/ids.js';
import { syncStateFile, writeSyncState } from '../artifacts/sync-state.js';
import { inActualCase, Tree } from '../artifacts/tree.js';
import { appended } from '../markdown/splice.js';
import { PHASES } from '../settings.js';
import { readBoard } from '../work/record.js';
import type { Workspace } from '../workspace.js';
import { skillText } from './skills.js';
import { AGENT_RULES_MARK, agentRules, contextFiles, MEMORY, WORKFLOW } from './templates.js';

export interface InitOptions {
  /** The project's name. Default: the folder's. */
  name?: string;
  /** The folder for the phase skills. Default: `.claude/skills`. */
  skills?: string;
  /** Installs git hooks, which run Formicary as this command. */
  hooks?: string[];
  /** Adds a GitHub workflow that runs the check. */
  ci?: boolean;
}

export interface InitStep {
  file: string;
  action: 'created' | 'extended' | 'kept';
}

/** Adds what is missing and overwrites nothing, so it can be run again. */
export async function init(workspace: Workspace, options: InitOptions): Promise<InitStep[]> {
  const { root, contextRoot } = workspace;
  const { name = basename(root), skills = '.claude/skills' } = options;
  const hooks = options.hooks ? await hookFiles(workspace, options.hooks) : [];

  const create = (folder: string, file: string, text: string, mode?: number): InitStep => {
    return { file, action: createFile(resolve(folder, file), text, mode) ? 'created' : 'kept' };
  };

  const tree = new Tree(contextRoot);
  const context = contextFiles(name, slugOf(name)).map(([kind, path, text]) =>
    create(contextRoot, tree.first(kind)?.file ?? tree.pathOf(path), text),
  );
  const rules = agentRules(context[0]?.file ?? '', skills);

  return [
    await addRules(root, 'AGENTS.md', rules),
    await addRules(root, 'CLAUDE.md', rules),
    create(root, inActualCase(root, 'memory/MEMORY.md'), MEMORY),
    ...context,
    await adopt(workspace),
    ...PHASES.map((phase) => create(root, `${skills}/pulse-${phase}/SKILL.md`, skillText(phase))),
    ...hooks.map(([file, text]) => create(root, file, text, 0o755)),
    ...(options.ci ? [create(root, '.github/workflows/pulse.yml', WORKFLOW)] : []),
  ];
}

async function addRules(root: string, name: string, rules: string): Promise<InitStep> {
  const file = inActualCase(root, name);
  const existed = existsSync(join(root, file));
  const changed = await editFile(join(root, file), (text) =>
    text.includes(AGENT_RULES_MARK) ? text : appended(text, rules),
  );

  return { file, action: !changed ? 'kept' : existed ? 'extended' : 'created' };
}

/** The items that are there now need nobody's acceptance. */
async function adopt(workspace: Workspace): Promise<InitStep> {
  const { tree, syncState, entries, now } = await readBoard(workspace);
  const file = syncStateFile(tree);
  if (syncState.adoptedAt) return { file, action: 'kept' };

  const accepted = [...new Set(entries.filter(({ backlog }) => backlog).map(({ id }) => id))];
  await writeSyncState(tree, { ...syncState, adoptedAt: new Date(now).toISOString(), accepted });
  return { file, action: 'created' };
}

/** A hook helps, and never stands in the way of a commit. */
async function hookFiles({ git, root }: Workspace, command: readonly string[]): Promise<[string, string][]> {
  if (!git)
    throw new FormicaryError(
      'no_repository',
      `${root} is not in a git repository, so it has no hooks.`,
      'Run git init first.',
    );

  const folder = resolve(root, await git.run(['rev-parse', '--git-path', 'hooks']));
  const quoted = command.map(quoteForShell).join(' ');

  return ['commit-msg', 'post-commit'].map((hook) => [
    relative(root, join(folder, hook)),
    `#!/bin/sh\n${quoted} pulse git-hook ${hook} "$@" || true\n`,
  ]);
}

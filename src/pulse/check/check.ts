import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { FormicaryError } from '../../base/errors.js';
import { SETTINGS_FILE } from '../../system/locate.js';
import { readYamlFile } from '../../system/yaml-file.js';
import { editFile } from '../artifacts/files.js';
import type { Tree } from '../artifacts/tree.js';
import type { Board } from '../work/board.js';
import { requirePerson, type Workspace } from '../workspace.js';
import { type CommandOptions, runCommands } from './commands.js';
import { error, type Finding } from './finding.js';
import { teamFindings } from './team-rules.js';
import { treeFindings } from './tree-rules.js';

export interface CheckOptions extends CommandOptions {
  /** False leaves the fitness functions out. */
  fitness?: boolean;
  /** Saves today's errors as the baseline, so that only new ones fail. */
  saveBaseline?: boolean;
}

export interface CheckResult {
  ok: boolean;
  findings: Finding[];
  /** How many findings the baseline hides. */
  baselined: number;
}

const baselineSchema = z.object({ format: z.literal(1), findings: z.array(z.string()) });

export async function check(workspace: Workspace, board: Board, options: CheckOptions): Promise<CheckResult> {
  if (options.saveBaseline) requirePerson(workspace, 'save a baseline');

  const { tree } = board;
  if (tree.documents.length === 0) {
    throw new FormicaryError(
      'no_backlog',
      `${tree.root} has no shared context to check.`,
      'Start one with formicary pulse init.',
    );
  }

  const fitness = await runCommands(
    workspace,
    options.fitness === false ? {} : workspace.settings.fitness,
    options,
  );
  const all = [
    ...treeFindings(board).sort(
      (a, b) => (a.file ?? '').localeCompare(b.file ?? '') || (a.line ?? 0) - (b.line ?? 0),
    ),
    ...(await teamFindings(workspace, board)),
    ...fitness.flatMap(({ name, failure }) =>
      failure ? [error('fitness', name, { file: SETTINGS_FILE }, `The fitness function ${failure}`)] : [],
    ),
  ];
  if (options.saveBaseline) await saveBaseline(tree, all);

  const findings = beyondBaseline(tree, all);
  return {
    ok: findings.every(({ severity }) => severity !== 'error'),
    findings,
    baselined: all.length - findings.length,
  };
}

/** Each entry excuses one finding, so a second of the same kind in the same file is new. */
function beyondBaseline(tree: Tree, findings: readonly Finding[]): Finding[] {
  const file = baselinePath(tree);
  const left = new Map<string, number>();
  for (const key of existsSync(file) ? readYamlFile(file, baselineSchema).findings : []) {
    left.set(key, (left.get(key) ?? 0) + 1);
  }

  return findings.filter((finding) => {
    const excuses = left.get(keyOf(finding)) ?? 0;
    left.set(keyOf(finding), excuses - 1);
    return excuses <= 0;
  });
}

/** A failing fitness function is never excused, because that would also hide each later breach of it. */
function saveBaseline(tree: Tree, all: readonly Finding[]): Promise<boolean> {
  const findings = all
    .filter(({ severity, rule }) => severity === 'error' && rule !== 'fitness')
    .map(keyOf)
    .sort();
  return editFile(baselinePath(tree), () => `${JSON.stringify({ format: 1, findings }, null, 2)}\n`);
}

function keyOf({ rule, subject, file = '' }: Finding): string {
  return `${rule} ${subject} ${file}`;
}

function baselinePath(tree: Tree): string {
  return join(tree.root, tree.pathOf('context/.pulse-baseline.json'));
}

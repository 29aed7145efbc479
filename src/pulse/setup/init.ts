import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { DocumentKind } from '../artifacts/document.js';
import { createFile, editFile } from '../artifacts/files.js';
import { slugOf } from '../artifacts/ids.js';
import { syncStateFile, writeSyncState } from '../artifacts/sync-state.js';
import { inActualCase, Tree } from '../artifacts/tree.js';
import { appended } from '../markdown/splice.js';
import { PHASES, type Phase } from '../settings.js';
import { readBoard } from '../work/record.js';
import type { Workspace } from '../workspace.js';
import { planHooks } from './hook-files.js';
import { skillText } from './skills.js';
import { AGENT_RULES_MARK, agentRules, contextFiles, MEMORY, WORKFLOW } from './templates.js';

export interface InitOptions {
  /** The project's name. Default: the folder's. */
  name?: string;
  /** Writes the templates, logs and skills of every phase now, and not when each is first used. */
  full?: boolean;
  /** Writes the phase skills now, to this folder. Default: `.claude/skills`. */
  skills?: string;
  /** Installs git hooks, which run Formicary as this command. */
  hooks?: string[];
  /** Adds a GitHub workflow that runs the check. */
  ci?: boolean;
}

export interface InitStep {
  file: string;
  action: 'created' | 'extended' | 'kept';
  /** What a person must add to a file that belongs to someone else. */
  advice?: string;
}

const SKILLS = '.claude/skills';
const RULE_FILES = ['AGENTS.md', 'CLAUDE.md'];

/** The templates that each phase starts from. `sync` starts the logs when there is something to log. */
const TEMPLATES: Partial<Record<Phase, DocumentKind[]>> = {
  analysis: ['analysis', 'roadmap'],
  requirements: ['architect-handoff'],
  architecture: ['plan', 'arc42'],
};

/** Adds what is missing and overwrites nothing, so it can be run again. */
export async function init(workspace: Workspace, options: InitOptions): Promise<InitStep[]> {
  const { root } = workspace;
  const { full = false, name = basename(root), skills = SKILLS } = options;
  const hooks = options.hooks ? await planHooks(workspace, options.hooks) : [];

  const context = createContext(workspace, name, (kind) => full || kind === 'backlog');
  const present = RULE_FILES.filter((file) => full || existsSync(join(root, inActualCase(root, file))));
  const rules = agentRules(context[0]?.file ?? '', skills);

  const steps: InitStep[] = [];
  for (const file of present.length ? present : RULE_FILES.slice(0, 1))
    steps.push(await addRules(root, file, rules));

  return [
    ...steps,
    ...(full ? [create(root, inActualCase(root, 'memory/MEMORY.md'), MEMORY)] : []),
    ...context,
    await adopt(workspace, options),
    ...(full || options.skills ? PHASES.map((phase) => createSkill(root, skills, phase)) : []),
    ...hooks.map(
      (hook): InitStep =>
        'script' in hook ? create(root, hook.file, hook.script, 0o755) : { ...hook, action: 'kept' },
    ),
    ...(options.ci ? [create(root, '.github/workflows/pulse.yml', WORKFLOW)] : []),
  ];
}

/** Writes nothing into a tree that never ran `init`, or once the phase has been signed or left. */
export async function startPhase(workspace: Workspace, phase: Phase): Promise<string[]> {
  const { root } = workspace;
  const { syncState, events } = await readBoard(workspace);
  if (!syncState.adoptedAt || events.some((event) => 'phase' in event && event.phase === phase)) return [];

  const steps = [
    ...createContext(workspace, syncState.name ?? basename(root), (kind) => TEMPLATES[phase]?.includes(kind)),
    ...(syncState.skillsToCome ? [createSkill(root, SKILLS, phase)] : []),
  ];
  return steps.filter(({ action }) => action === 'created').map(({ file }) => file);
}

function createContext(
  { contextRoot }: Workspace,
  name: string,
  isWanted: (kind: DocumentKind) => unknown,
): InitStep[] {
  const tree = new Tree(contextRoot);

  return contextFiles(name, slugOf(name))
    .filter(([kind]) => isWanted(kind))
    .map(([kind, path, text]) => create(contextRoot, tree.first(kind)?.file ?? tree.pathOf(path), text));
}

function createSkill(root: string, folder: string, phase: Phase): InitStep {
  return create(root, `${folder}/pulse-${phase}/SKILL.md`, skillText(phase));
}

function create(folder: string, file: string, text: string, mode?: number): InitStep {
  return { file, action: createFile(resolve(folder, file), text, mode) ? 'created' : 'kept' };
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
async function adopt(workspace: Workspace, { name, skills, full }: InitOptions): Promise<InitStep> {
  const { tree, syncState, entries, now } = await readBoard(workspace);
  const file = syncStateFile(tree);
  if (syncState.adoptedAt) return { file, action: 'kept' };

  const accepted = [...new Set(entries.filter(({ backlog }) => backlog).map(({ id }) => id))];
  const adoptedAt = new Date(now).toISOString();
  await writeSyncState(tree, { ...syncState, adoptedAt, name, skillsToCome: !full && !skills, accepted });
  return { file, action: 'created' };
}

import { realpathSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { CONTEXT_FOLDER, isFolder, Tree } from './artifacts/tree.js';
import type { Board } from './work/board.js';
import { claimsAtWork, claimsOf, overlapsWith, readyItems } from './work/claims.js';
import type { Item } from './work/item.js';
import type { Claim } from './work/leases.js';
import { readBoard, SHORT } from './work/record.js';
import { writtenStatus } from './work/written-status.js';
import { hasContext, inMainWorktree, openWorkspace, rootAbove, type Workspace } from './workspace.js';

export type EditVerdict = { kind: 'allow' } | { kind: 'warn' | 'refuse'; reason: string };

const ALLOW: EditVerdict = { kind: 'allow' };
const SHOWN = 5;

/** What a coding host is told when it starts in `folder`; nothing where there is no backlog. Asks no remote. */
export async function startContext(folder: string): Promise<string | undefined> {
  const workspace = await workspaceAround(folder);
  if (!workspace) return undefined;

  const board = await readBoard(workspace, SHORT);
  const own = await claimsAtWork(workspace, board);
  const others = claimsOf(board).filter(({ id }) => !own.some((claim) => claim.id === id));
  const named = ({ id }: Claim | Item) =>
    `${id} ${JSON.stringify(board.listing(board.get(id)).title.slice(0, 100))}`;
  const list = (label: string, lines: string[]) =>
    lines.length ? [label, ...lines.slice(0, SHOWN).map((line) => `- ${line}`)] : [];

  return [
    `This team works from one backlog, ${board.tree.first('backlog')?.file}. Work only on a claimed item.`,
    ...list('Claimed for this checkout (read `formicary pulse context <id>` first):', own.map(named)),
    ...list(
      'Ready (take one with `formicary pulse claim <id>`):',
      own.length ? [] : readyItems(board).slice(0, SHOWN).map(named),
    ),
    ...list(
      'Held by others:',
      others.map((claim) => `${named(claim)}, by ${JSON.stringify(claim.by)}`),
    ),
    'Propose anything else with `formicary pulse idea "<text>"`. Only a person accepts ideas and signs gates.',
    'Do not edit the backlog or the handoff log. Finish with `formicary pulse done <id>` and a `Pulse-Item: <id>` trailer.',
  ].join('\n');
}

/** Judges an edit of `file`, which is absolute or relative to `folder`, by `pulse.unclaimedEdits`. Asks no remote. */
export async function judgeEdit(folder: string, file: string): Promise<EditVerdict> {
  const wanted = resolve(folder, file);
  const parent = existingFolderOf(wanted);
  const workspace = await workspaceAround(parent);
  if (!workspace || workspace.settings.unclaimedEdits === 'allow') return ALLOW;

  const path = relative(workspace.root, resolve(realpathSync(parent), relative(parent, wanted)))
    .split(sep)
    .join('/');
  // Analysis and decisions come before there is an item to claim.
  if (path.startsWith('../') || isAbsolute(path) || path.toLowerCase().startsWith(`${CONTEXT_FOLDER}/`))
    return ALLOW;

  const board = await readBoard(workspace, SHORT);
  if (board.tree.documents.some((document) => document.file === path)) return ALLOW;

  const own = await claimsAtWork(workspace, board);
  if (own.length === 0 && !isAnsweringReview(workspace, board)) {
    if (await workspace.git?.ask('check-ignore', '--', path)) return ALLOW;

    const reason = `No backlog item is claimed for this edit of ${path}. See \`formicary pulse ready\` and claim one, or propose the work with \`formicary pulse idea "<text>"\`.`;
    return { kind: workspace.settings.unclaimedEdits, reason };
  }

  const theirs = overlapsWith(board, [path]).find(({ id }) => !own.some((claim) => claim.id === id));
  if (!theirs) return ALLOW;
  return {
    kind: 'warn',
    reason: `${path} is among the files that ${JSON.stringify(theirs.by)} claimed for ${theirs.id}.`,
  };
}

/** Starts no process where there is no shared context, which is most folders. */
async function workspaceAround(folder: string): Promise<Workspace | undefined> {
  const root = rootAbove(realpathSync(folder));

  if (!hasContext(root) && !hasContext(inMainWorktree(root))) return undefined;

  const workspace = await openWorkspace({ dir: root, offline: true });
  return new Tree(workspace.contextRoot).first('backlog') ? workspace : undefined;
}

/** An item in review has no claim any more, and the checkout that built it may still have to change it. */
function isAnsweringReview({ place }: Workspace, board: Board): boolean {
  return [...board.leases.lastPlace].some(([id, claimedAt]) => {
    const entry = claimedAt === place && board.find(id);
    return entry && writtenStatus(entry) === 'in review';
  });
}

function existingFolderOf(path: string): string {
  const parent = dirname(path);
  return isFolder(parent) || parent === path ? parent : existingFolderOf(parent);
}

import type { Git } from '../../system/git.js';
import { leadingId } from '../artifacts/ids.js';
import type { Tree } from '../artifacts/tree.js';
import type { Workspace } from '../workspace.js';

export const TRAILER = 'Pulse-Item';

/** What the team itself writes needs no backlog item. */
const NOT_WORK = [
  '_devprocess',
  'memory',
  'CLAUDE.md',
  'AGENTS.md',
  'formicary.yaml',
  '*/skills/pulse-*',
  '.github/workflows/pulse.yml',
];

export interface Commit {
  sha: string;
  author: string;
  at: string;
  subject: string;
  message: string;
  isMerge: boolean;
  /** The items that its trailers name. */
  finishes: string[];
}

/** The ref of the main branch: the remote's where there is one, since only that is protected and shared. */
export async function mainRef({ git, settings }: Workspace): Promise<string | undefined> {
  const remote = settings.remote || 'origin';
  const names = settings.main ? [settings.main] : ['main', 'master', 'trunk'];
  const candidates = [
    ...(settings.main ? [] : [`refs/remotes/${remote}/HEAD`]),
    ...names.map((name) => `refs/remotes/${remote}/${name}`),
    ...names.map((name) => `refs/heads/${name}`),
  ];

  const listed = (await git?.lines('for-each-ref', '--format=%(refname) %(symref)', ...candidates)) ?? [];
  const refs = listed.map((line) => line.split(' '));
  const [name, target] = candidates.map((ref) => refs.find(([each]) => each === ref)).find(Boolean) ?? [];

  // The remote's HEAD only points at the branch.
  return target || name;
}

export async function isOnMain(workspace: Workspace): Promise<boolean> {
  const main = (await mainRef(workspace))?.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
  return main !== undefined && main === (await workspace.git?.ask('branch', '--show-current'));
}

/** The files whose change is work on an item, as git pathspecs. */
export function pathsOfWork(tree: Tree): string[] {
  const decisions = tree.all('adr').map(({ file }) => file);
  return ['.', ...[...NOT_WORK, ...decisions].map((path) => `:(exclude,icase)${path}`)];
}

/** Newest first. */
export async function commitsOf(git: Git | undefined, ...selection: string[]): Promise<Commit[]> {
  const log = (await git?.ask('log', '-z', '--format=%H%n%an%n%cI%n%P%n%B', ...selection)) ?? '';

  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [sha = '', author = '', date = '', parents = '', ...lines] = entry.split('\n');
      const at = new Date(date).toISOString();
      return {
        sha,
        author,
        at,
        subject: lines[0] ?? '',
        message: lines.join('\n'),
        isMerge: parents.includes(' '),
        finishes: lines.flatMap(trailerIds),
      };
    });
}

/** The commits on main, as last fetched, that finish an item. */
export async function landingsOf(workspace: Workspace): Promise<Commit[]> {
  const main = await mainRef(workspace);
  return main ? commitsOf(workspace.git, '--regexp-ignore-case', `--grep=${TRAILER}:`, main, '--') : [];
}

/** What reached main after `since`. A commit that was written earlier counts from the day of its merge. */
export async function arrivalsSince(workspace: Workspace, since: string): Promise<Commit[]> {
  const { git } = workspace;
  const main = await mainRef(workspace);
  if (!main) return [];

  const tipThen = await git?.ask('rev-list', '-1', '--first-parent', `--before=${since}`, main, '--');
  return commitsOf(git, tipThen ? `${tipThen}..${main}` : main, '--');
}

/** A squash merge indents the messages that it joins, or lists them, so a trailer may stand anywhere. */
function trailerIds(line: string): string[] {
  const named = /^[\s*-]*Pulse-Item:(.*)/i.exec(line)?.[1] ?? '';
  return named.split(/[\s,]+/).flatMap((word) => leadingId(word, { anyPrefix: true }) ?? []);
}

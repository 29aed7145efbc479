import { leadingId } from '../artifacts/ids.js';
import type { Git } from '../journal/git.js';
import type { Workspace } from '../workspace.js';

export const TRAILER = 'Pulse-Item';

export interface Commit {
  sha: string;
  author: string;
  at: string;
  subject: string;
  message: string;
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

  const existing = (await git?.lines('for-each-ref', '--format=%(refname)', ...candidates)) ?? [];
  return candidates.find((ref) => existing.includes(ref));
}

/** Newest first. */
export async function commitsOf(git: Git | undefined, ...selection: string[]): Promise<Commit[]> {
  const log = (await git?.ask('log', '-z', '--format=%H%n%an%n%cI%n%B', ...selection)) ?? '';

  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [sha = '', author = '', date = '', ...lines] = entry.split('\n');
      const at = new Date(date).toISOString();
      return {
        sha,
        author,
        at,
        subject: lines[0] ?? '',
        message: lines.join('\n'),
        finishes: lines.flatMap(trailerIds),
      };
    });
}

/** The commits on main, as last fetched, that finish an item. */
export async function landingsOf(workspace: Workspace): Promise<Commit[]> {
  const main = await mainRef(workspace);
  return main ? commitsOf(workspace.git, '--regexp-ignore-case', `--grep=${TRAILER}:`, main, '--') : [];
}

/** A squash merge indents the messages that it joins, or lists them, so a trailer may stand anywhere. */
function trailerIds(line: string): string[] {
  const named = /^[\s*-]*Pulse-Item:(.*)/i.exec(line)?.[1] ?? '';
  return named.split(/[\s,]+/).flatMap((word) => leadingId(word, { anyPrefix: true }) ?? []);
}

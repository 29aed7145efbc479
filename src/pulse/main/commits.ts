import type { Git } from '../../system/git.js';
import { leadingId } from '../artifacts/ids.js';
import type { Tree } from '../artifacts/tree.js';
import type { MainBranch } from './main-branch.js';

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

/** What reached main after `since`. A commit that was written earlier counts from the day of its merge. */
export async function arrivalsSince(branch: MainBranch, since: string): Promise<Commit[]> {
  const { git } = branch;
  const main = await branch.ref();
  if (!main) return [];

  const tipThen = await git?.ask('rev-list', '-1', '--first-parent', `--before=${since}`, main, '--');
  return commitsOf(git, tipThen ? `${tipThen}..${main}` : main, '--');
}

/** A squash merge indents the messages that it joins, or lists them, so a trailer may stand anywhere. */
function trailerIds(line: string): string[] {
  const named = /^[\s*-]*Pulse-Item:(.*)/i.exec(line)?.[1] ?? '';
  return named.split(/[\s,]+/).flatMap((word) => leadingId(word, { anyPrefix: true }) ?? []);
}

import { paragraphs } from '../../base/phrases.js';
import { redact } from '../../base/redaction.js';
import { proseOf } from '../../pulse/artifacts/decisions.js';
import { isInForce } from '../../pulse/artifacts/statuses.js';
import { Tree } from '../../pulse/artifacts/tree.js';
import { TRAILER } from '../../pulse/main/commits.js';
import { Pulse } from '../../pulse/pulse.js';
import type { Job } from './jobs.js';
import { type Site, workspaceFor } from './site.js';

const MAX_SUMMARY = 1500;
const MAX_DECISION_TEXT = 24_000;

export const INTERRUPTED =
  'An earlier run of this attempt was interrupted. Its edits are in the folder: carry on from them.';

/** What every agent is told of an item. */
export async function briefFor(site: Site, item: string): Promise<string> {
  const { text } = await new Pulse(workspaceFor(site, item)).context(item);
  const { protect } = site.work;

  const rules = [
    'The item is claimed already, and the current folder is a worktree for it alone.',
    'Edit the files there. Do not commit, push, hand off or change the backlog, whatever other instructions say: that is done afterwards.',
    "Leave formicary.yaml, agents' instructions and settings, and CI workflows alone.",
    protect.length > 0 &&
      `Put new tests in new files. A change to an existing file that matches one of these is rejected, unless "Files" above names that file: ${protect.join(' ')}`,
    'Name each acceptance criterion in a test, by its words or by its label and the id of the item.',
    'End with a short account of what changed, and of where it left the plan.',
  ];
  return [text, '', '## How the leader works', ...rules.filter(Boolean).map((rule) => `- ${rule}`)].join(
    '\n',
  );
}

/** A change may break a decision that its item does not cite, so reviewers get all that are in force. */
export function reviewBrief({ workspace }: Site, { brief }: Job): string {
  const decisions = new Tree(workspace.contextRoot).all('adr').filter(({ status }) => isInForce(status));
  const share = Math.floor(MAX_DECISION_TEXT / Math.max(1, decisions.length));

  return [
    brief,
    '## How to review',
    'The result holds the diff. Approve it only if it does what the item asks, really and not just for the ' +
      'tests, and keeps to every decision in force. Name the decision that it breaks.',
    ...decisions.map(
      (record) =>
        `## In force: ${record.id} ${record.title} (${record.file})\n${cut(proseOf(record), share)}`,
    ),
  ].join('\n\n');
}

export function summaryOf(output: unknown): string {
  const text = typeof output === 'string' ? output : (JSON.stringify(output) ?? '');
  return cut(redact(text).trim(), MAX_SUMMARY);
}

export function titleOf({ item }: Job): string {
  return `${item.id}: ${item.title}`;
}

/** The leader's words are quoted, so that none of its lines can pose as a trailer and finish another item. */
export function commitMessage(job: Job, leader: string, summary: string): string {
  const account = summary && `${leader} reports:\n${summary.replace(/^/gm, '> ')}`;
  return paragraphs(titleOf(job), account, trailerOf(job));
}

export function trailerOf({ item }: Job): string {
  return `${TRAILER}: ${item.id}`;
}

export function cut(text: string, length: number): string {
  return text.length > length
    ? `${text.slice(0, length)}\n[${text.length - length} more characters are cut]`
    : text;
}

import { z } from 'zod';
import { jsonIn } from '../base/json.js';
import { paragraphs } from '../base/phrases.js';
import type { CheckRun } from './check/findings.js';
import { attemptInView, checkOf, flagsOf, type Item, type Message } from './item.js';
import type { Repository } from './ports/repository.js';

const MAX_SUMMARY = 1500;
const MAX_DIFF = 200_000;

const RULES = [
  'The current folder is a copy of the repository for this item alone. Edit the files there.',
  'Do not commit, push, hand off or change the backlog, whatever other instructions say: that is done afterwards.',
  "Leave formicary.yaml, agents' instructions and settings, and CI workflows alone, unless the item lists the file.",
  "You may edit tests and manifests. Your code is also run under main's tests, and a failure there goes to a reviewer.",
  'Name each acceptance criterion in a test, by its words or by its label and the id of the item.',
  'Reviewers judge whether it really does what the item and the replies ask, and keeps to every decision above.',
  'If you need a decision from a person, end with {"question": <your question as a JSON string>}.',
  'Otherwise end with a short account of what changed, and of where it left the plan.',
];

const SOURCES = {
  person: 'A person on the team',
  comment: 'A comment on the pull request',
  ci: 'The CI run of the pull request',
  check: 'Formicary',
  revert: 'The earlier change was merged and then reverted',
};

/** What the leader is told beyond the item: how to work, what has been said, and what it finds in its folder. */
export function leaderBrief(brief: string, item: Item, conflicts: readonly string[]): string {
  const notes = [
    item.branch &&
      'The folder holds the change as it stands. Keep what is good in it, and what people have added.',
    item.draft && 'An earlier run was interrupted. Its edits are in the folder: carry on from them.',
    conflicts.length > 0 &&
      `Resolve the merge conflicts in ${conflicts.join(', ')}, keeping the intent of both sides.`,
  ].filter((note) => typeof note === 'string');

  return paragraphs(
    brief,
    `## How the leader works\n${[...RULES, ...notes].map((line) => `- ${line}`).join('\n')}`,
    conversationOf(item),
  );
}

export function reviewerBrief(brief: string, item: Item): string {
  return paragraphs(
    brief,
    conversationOf(item),
    '## How to review\nThe result holds the diff. Approve it only if it does what the item and the replies ask, really ' +
      'and not just for the tests, and keeps to every decision in force. Name the decision that it breaks. Look at ' +
      'each flag: a test may expect something else only where the item calls for that.',
  );
}

function conversationOf({ messages, heard, answered }: Item): string {
  const said = (message: Message, index: number) => {
    if (message.type === 'asked') return `${message.agent} asked:\n${quoted(message.question)}`;

    const who = message.by ? `${SOURCES[message.source]} (${message.by})` : SOURCES[message.source];
    return `${who}, ${index < answered ? 'dealt with already' : 'to be carried out now'}:\n${quoted(message.text)}`;
  };
  return heard > 0 ? paragraphs('## Replies, oldest first', ...messages.slice(0, heard).map(said)) : '';
}

/** Source comes before generated files and small patches before large ones, so that no bulk hides a change. */
export function diffToReview(diff: Awaited<ReturnType<Repository['diff']>>): {
  diff: string;
  unseen: string[];
} {
  const ordered = diff.toSorted(
    (a, b) => Number(a.isGenerated) - Number(b.isGenerated) || a.patch.length - b.patch.length,
  );
  const unseen: string[] = [];
  let room = MAX_DIFF;

  const patches = ordered.map(({ file, patch }) => {
    const shown = cut(patch, Math.max(0, room));
    if (patch.length > room) unseen.push(file);
    room -= patch.length;
    return shown;
  });
  return { diff: patches.join('\n'), unseen };
}

export function textOf(output: unknown): string {
  return (typeof output === 'string' ? output : (JSON.stringify(output) ?? '')).trim();
}

/** An agent asks by ending with `{"question": …}`, or by changing nothing and ending on a question. */
export async function questionIn(
  answer: string,
  hasEdited: () => Promise<boolean>,
): Promise<string | undefined> {
  const start = [...answer.matchAll(/\{\s*"question"\s*:/g)].at(-1)?.index;
  const ending = start === undefined ? undefined : jsonIn(answer.slice(start).replace(/`+$/, ''));
  const asked = z.object({ question: z.string().trim().min(1) }).safeParse(ending).data;

  if (asked) return asked.question;
  return /[?？][\s*_"'”)]*$/.test(answer) && !(await hasEdited()) ? answer : undefined;
}

export function titleOf({ id, title }: Item): string {
  return `${id}: ${title}`;
}

/** The leader's words are quoted, so that none of its lines can pose as a trailer and finish another item. */
export function commitMessage(item: Item, leader: string, summary: string, trailer: string): string {
  return paragraphs(
    titleOf(item),
    summary && `${leader} reports:\n${quoted(cut(summary, MAX_SUMMARY))}`,
    trailer,
  );
}

/** Who led and approved the latest delivery, and where its evidence is. */
function verdictOf(item: Item): string {
  const { agent, approvedBy = [], overruled, taskId, evidenceRoot } = item.deliveries.at(-1) ?? {};
  const approvals = approvedBy.length > 0 && `Approved by ${approvedBy.join(', ')}.`;

  return [`Led by ${agent}.`, approvals, overruled, `Task ${taskId}, evidence root ${evidenceRoot}.`]
    .filter(Boolean)
    .join(' ');
}

export function handoffOf(item: Item): string {
  return `${verdictOf(item)} ${cut(attemptInView(item)?.summary ?? '', MAX_SUMMARY)}`.trim();
}

export function pullRequestBody(item: Item, trailer: string, issueUrl: string | undefined): string {
  const runs = checkOf(item, item.branch?.checked)?.runs ?? [];
  const ran = runs.map(runLine);
  const flags = flagsOf(item).map(({ text }) => text);
  const section = (title: string, text: string) => text && `### ${title}\n\n${fenced(text)}`;

  return paragraphs(
    verdictOf(item),
    section('Account', cut(attemptInView(item)?.summary ?? '', 4 * MAX_SUMMARY)),
    section('What was checked', ran.join('\n')),
    section('Flags', cut(flags.join('\n'), 4 * MAX_SUMMARY)),
    issueUrl && `Closes ${issueUrl}`,
    trailer,
  );
}

export function runLine({ name, command, commit, ok, shouldFail }: CheckRun): string {
  const result = ok ? 'passed' : `failed${shouldFail ? ', as it should,' : ''}`;
  return `${name} (${command}) ${result} on ${commit.slice(0, 12)}`;
}

/** As code, an agent's words mention nobody and close no issue. Quoted, they hold no fence and no trailer. */
function fenced(text: string): string {
  return ['```', quoted(text), '```'].join('\n');
}

function quoted(text: string): string {
  return text.replace(/^/gm, '> ');
}

export function cut(text: string, length: number): string {
  return text.length > length
    ? `${text.slice(0, length)}\n[${text.length - length} more characters are cut]`
    : text;
}

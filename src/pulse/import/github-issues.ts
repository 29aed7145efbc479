/** GitHub's issues, as `gh issue list --json` or the REST API gives them. Anyone can write one. */
import { z } from 'zod';
import type { Status } from '../artifacts/statuses.js';
import { linesOf, outlineOf } from '../markdown/outline.js';
import type { Incoming } from './incoming.js';

const text = z.string().nullish();
const label = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]);
const blocker = z.object({ url: z.string(), state: text });

export const githubIssue = z.object({
  number: z.union([z.int(), z.string().regex(/^\d+$/)]),
  title: z.string().trim().min(1),
  url: text,
  html_url: text,
  body: text,
  state: text,
  stateReason: text,
  state_reason: text,
  labels: z.array(label).nullish(),
  blockedBy: z.object({ nodes: z.array(blocker).nullish() }).nullish(),
});

export interface IssueRules {
  /** The label that accepts an issue. Without one, all are ideas. */
  label?: string;
  /** Why an issue's text must not instruct an agent. `label` is given if the issue bears it. */
  whyNotTrusted?: (url: string, label: string | undefined) => Promise<string | undefined>;
}

const PRIORITY = /^(?:prio(?:rity)?\W*)?(p\d|critical|urgent|high|medium|low)(?:\W+prio(?:rity)?)?$/i;
const WAITS = /\b(?:depends on|blocked by):?((?:[\s,]*(?:and )?#\d+)+)/gi;

export function fromIssue(issue: z.output<typeof githubIssue>, file: string, rules: IssueRules): Incoming {
  const source = issue.html_url ?? issue.url ?? `${file}#${issue.number}`;
  const labels = issue.labels ?? [];
  const label = labels.find((name) => name.toLowerCase() === rules.label?.toLowerCase());
  const body = asShown(issue.body ?? '');
  const status = statusOf(issue);

  const named = [...body.matchAll(WAITS)].flatMap(([, list]) => list?.match(/\d+/g) ?? []);
  const blockers = issue.blockedBy?.nodes?.filter(({ state }) => state !== 'CLOSED') ?? [];
  const { whyNotTrusted } = rules;

  return {
    key: source,
    source,
    place: source,
    becomes: status !== 'ready' ? 'nothing' : label ? 'task' : 'idea',
    title: issue.title,
    text: body,
    status,
    priority: labels.map((name) => PRIORITY.exec(name)?.[1]).find(Boolean),
    dependsOn: [...named.map((number) => source.replace(/\d+$/, number)), ...blockers.map(({ url }) => url)],
    whyNotTrusted: whyNotTrusted && (() => whyNotTrusted(source, label)),
  };
}

function statusOf({ state, stateReason, state_reason }: z.output<typeof githubIssue>): Status {
  if (state?.toLowerCase() !== 'closed') return 'ready';
  return /not_planned|duplicate/i.test(stateReason ?? state_reason ?? '') ? 'dropped' : 'done';
}

/** Without HTML comments: whoever accepts an issue on GitHub does not see them, and an agent would. */
function asShown(body: string): string {
  const blanked = new Map(outlineOf(body).prose.map(({ number, text }) => [number, text]));

  return linesOf(body)
    .map(({ number, text }) => blanked.get(number)?.trimEnd() ?? text)
    .join('\n')
    .trim();
}

/** Beads exports one JSON object for each issue. */
import { z } from 'zod';
import { paragraphs } from '../../base/phrases.js';
import { mayStart, type Status, statusOf } from '../artifacts/statuses.js';
import { closed } from '../work/item-text.js';
import { heldBack, type Incoming, type Reading } from './incoming.js';

const text = z.string().nullish();

/** `bd export` gives a link between two issues, and `bd show --json` the other issue itself. */
const dependency = z.object({ depends_on_id: text, type: text, id: text, dependency_type: text });

export const bead = z.object({
  id: z.string().trim().min(1),
  title: z.string().trim().min(1),
  description: text,
  design: text,
  acceptance_criteria: text,
  notes: text,
  status: text,
  priority: z.union([z.int().min(0).max(9), z.string().regex(/^P?\d$/i)]).nullish(),
  issue_type: text,
  assignee: text,
  external_ref: text,
  close_reason: text,
  defer_until: text,
  ephemeral: z.boolean().nullish(),
  is_template: z.boolean().nullish(),
  labels: z.array(z.string()).nullish(),
  dependencies: z.array(dependency).nullish(),
  comments: z.array(z.object({ author: text, text })).nullish(),
});
type Bead = z.output<typeof bead>;

/** Beads also keeps its agents' mail and bookkeeping as issues. */
const NO_WORK = ['message', 'merge-request', 'molecule', 'agent', 'role', 'rig', 'convoy', 'event', 'slot'];
const BLOCKING = ['blocks', 'conditional-blocks', 'waits-for'];
const STATUSES: Record<string, Status> = { tombstone: 'dropped', hooked: 'in progress', pinned: 'on hold' };

export function fromBead(issue: Bead, file: string, place: string, reading: Reading): Incoming {
  const linked = (kinds: string[]) =>
    (issue.dependencies ?? [])
      .filter(({ type, dependency_type }) => kinds.includes(type ?? dependency_type ?? 'blocks'))
      .map(({ depends_on_id, id }) => `beads#${depends_on_id ?? id}`);

  const type = issue.issue_type?.toLowerCase() ?? '';
  const isWork = !NO_WORK.includes(type) && !issue.ephemeral && !issue.is_template;

  return {
    key: `beads#${issue.id}`,
    source: `${file}#${issue.id}`,
    place,
    becomes:
      !isWork || /^tombstone$/i.test(issue.status ?? '') ? 'nothing' : type === 'epic' ? 'epic' : 'task',
    title: issue.title,
    text: textOf(issue),
    status: statusIn(issue, place, reading),
    priority: issue.priority?.toString().replace(/^p?/i, 'P'),
    dependsOn: linked(BLOCKING),
    parent: linked(['parent-child'])[0],
  };
}

function statusIn({ status, issue_type, defer_until }: Bead, place: string, reading: Reading): Status {
  const word = status?.trim().toLowerCase() || 'open';
  const known = Object.hasOwn(STATUSES, word) ? STATUSES[word] : statusOf(word.replaceAll('_', ' '));
  if (!known || known === 'unknown') return heldBack(reading, place, word);
  if (!mayStart(known)) return known;

  // A gate waits for something outside the repository, and a decision for a person.
  if (issue_type === 'gate' || issue_type === 'decision') return 'on hold';
  return Date.parse(defer_until ?? '') > Date.now() ? 'deferred' : 'ready';
}

function textOf(issue: Bead): string {
  const section = (title: string, body: string | null | undefined) =>
    body?.trim() ? `## ${title}\n\n${closed(body.trim())}` : undefined;

  const comments = issue.comments?.map(({ author, text }) => closed(`${author ?? 'Someone'}: ${text ?? ''}`));
  const noted = Object.entries({
    Type: issue.issue_type,
    Labels: issue.labels?.join(', '),
    Assignee: issue.assignee,
    Reference: issue.external_ref,
    Closed: issue.close_reason,
  }).flatMap(([name, value]) => (value ? [`- ${name}: ${value}`] : []));

  return paragraphs(
    closed(issue.description?.trim() ?? ''),
    section('Design', issue.design),
    section('Acceptance criteria', asList(issue.acceptance_criteria ?? '')),
    section('Notes', issue.notes),
    section('Comments', comments?.join('\n\n')),
    section('In Beads', noted.join('\n')),
  );
}

/** The field is free text. Where it is no list, each line is a criterion. */
function asList(criteria: string): string {
  return /^\s*([-*+]|\d+[.)])\s|```/m.test(criteria)
    ? criteria
    : criteria.replace(/^[ \t]*(?=\S)/gm, '- [ ] ');
}

/** What an agent is asked about a requirements document, and what is made of its answer. */
import { z } from 'zod';
import { paragraphs } from '../../base/phrases.js';
import { check } from '../../base/validate.js';
import { exclusionsIn } from '../artifacts/direction.js';
import { isFinal } from '../artifacts/statuses.js';
import { ideasOf } from '../filter/ideas.js';
import { emptyReading, type Incoming, type Reading } from '../import/incoming.js';
import { singleLine } from '../markdown/inline.js';
import type { Board } from '../work/board.js';
import { closed } from '../work/item-text.js';

const MAX_ITEMS = 200;
/** Of the items and ideas that the agent is shown, so that a large backlog does not use up its cap. */
const MAX_KNOWN = 300;

const line = z.string().overwrite(singleLine).min(1);
const name = z.union([line, z.number().transform(String)]);

const proposed = z.object({
  id: name.optional(),
  title: line,
  description: z.string().default(''),
  criteria: z.array(line).min(1, 'An item needs a criterion'),
  files: z.array(line).default([]),
  dependsOn: z.array(name).default([]),
  priority: line.optional(),
});

/** Each item is checked by itself, so that one bad item does not waste what was paid for the rest. */
export const planReply = z.object({ items: z.array(z.unknown()).max(MAX_ITEMS) });

export function planPrompt(board: Board, file: string, requirements: string): string {
  const items = board.entries
    .map((entry) => board.listing(entry))
    .sort((a, b) => Number(isFinal(a.status)) - Number(isFinal(b.status)))
    .map(({ id, status, title }) => `- ${id} (${status}): ${title}`);
  const ideas = ideasOf(board)
    .filter(({ status }) => status !== 'accepted')
    .map(({ id, status, text }) => `- ${id} (${status} idea): ${text}`);
  const known = [...items.slice(0, MAX_KNOWN), ...ideas.slice(-MAX_KNOWN / 3)].join('\n');
  const excluded = exclusionsIn(board.tree)
    .map(({ text }) => `- ${text}`)
    .join('\n');

  return paragraphs(
    'Split the requirements below into backlog items for this project. Read its code where you can, and change nothing.',
    'Each item is one change that can be built, tested and reviewed by itself. Whoever builds it sees only that item, ' +
      'so describe it in full. Each criterion is something that a test can show. Name the files that it will touch, ' +
      'and the items that must be finished first, by your own ids or by those of the backlog.',
    known && `The backlog has these already. Do not propose them again:\n${known}`,
    excluded && `The team has decided not to build:\n${excluded}`,
    `<requirements file=${JSON.stringify(file)}>\n${requirements}\n</requirements>`,
    // This is not valid JSON, or a program that echoes its prompt would seem to have replied.
    'End your reply with one JSON object of this shape:\n' +
      '{"items": [{"id": "<short id>", "title": "<one line>", "description": "<Markdown>", "criteria": [<sentences>], ' +
      '"files": [<paths>], "dependsOn": [<ids>], "priority": "<P1 to P3>"}]}',
  );
}

/** The agent's items as ideas. One with the title of an earlier idea from this file is that idea. */
export function readPlan({ items }: z.output<typeof planReply>, file: string): Reading {
  const reading = emptyReading();
  const keys = new Map<string, string>();

  for (const [index, item] of items.entries()) {
    const place = `item ${index + 1} of the plan`;
    const checked = check(proposed, item, 'the item');
    if (!checked.ok) {
      reading.errors.push({ place, message: checked.problem.cause });
      continue;
    }

    const { id, title, description, criteria, ...planning } = checked.value;
    const source = `${file} (${title})`;
    const checklist = criteria.map((criterion) => `- [ ] ${criterion}`).join('\n');
    keys.set(id ?? String(index + 1), source).set(title, source);

    reading.records.push({
      ...planning,
      key: source,
      source,
      place,
      becomes: 'idea',
      title,
      text: paragraphs(closed(description.trim()), '## Acceptance criteria', checklist),
      status: 'ready',
      whyNotTrusted: async () => `"${title}" is accepted already, and stays as it was accepted.`,
    });
  }

  for (const record of reading.records) record.dependsOn = record.dependsOn.map((id) => keys.get(id) ?? id);
  breakCycles(reading);
  return reading;
}

/** Items that wait for each other would never start. */
function breakCycles({ records, warnings }: Reading): void {
  const byKey = new Map(records.map((record) => [record.key, record]));
  const isUnderWay = new Map<string, boolean>();

  function visit(record: Incoming | undefined): void {
    if (!record || isUnderWay.has(record.key)) return;
    isUnderWay.set(record.key, true);

    for (const key of record.dependsOn.filter((other) => isUnderWay.get(other))) {
      const message = `It and "${byKey.get(key)?.title}" would wait for each other, so it does not wait.`;
      warnings.push({ place: record.place, message });
    }
    record.dependsOn = record.dependsOn.filter((other) => !isUnderWay.get(other));

    for (const key of record.dependsOn) visit(byKey.get(key));
    isUnderWay.set(record.key, false);
  }
  // From the end, so that it is the earlier item that goes first.
  for (const record of records.toReversed()) visit(record);
}

import { dayOf } from '../../base/time.js';
import type { Document } from '../artifacts/document.js';
import { slugOf } from '../artifacts/ids.js';
import { inCaseOf } from '../artifacts/statuses.js';
import type { EventOf } from '../journal/events.js';
import { metadataOf, writeField } from '../markdown/fields.js';
import { literal, plain } from '../markdown/inline.js';
import { outlineOf } from '../markdown/outline.js';
import { appended, spliced } from '../markdown/splice.js';
import { rowText, tablesIn } from '../markdown/tables.js';
import type { Board } from '../work/board.js';
import { proposalText } from './proposals.js';

export type IdeaAnswer = EventOf<'decide'>['verdict'];

export interface Idea {
  id: string;
  text: string;
  status: 'open' | Exclude<IdeaAnswer, 'reopened'>;
  by?: string;
  /** The day it was posted. */
  date?: string;
  /** The last decision on it. `item` is what acceptance made of it; `until` is when a deferral ends. */
  decision?: { by: string; date: string; reason: string; item?: string; until?: string };
  /** Its file, which `sync` has yet to write or update if `unsynced`. */
  file: string;
  line: number;
  unsynced: boolean;
  /** Why its file cannot be read as its author meant, so that its status may be wrong too. */
  fault?: string;
}

const VERDICTS: readonly Idea['status'][] = ['accepted', 'rejected', 'deferred'];
const DECISIONS =
  '## Decisions\n\n| Date | Verdict | By | Reason | Item | Until |\n|---|---|---|---|---|---|';

export function ideasOf({ tree, unsynced }: Board): Idea[] {
  const ideas = new Map(
    tree
      .all('idea')
      .map(ideaIn)
      .map((idea) => [idea.id, idea]),
  );
  const folder = tree.pathOf('context/ideas');

  for (const event of unsynced) {
    if (event.kind === 'idea' && !ideas.has(event.id)) {
      const { id, text, by, at } = event;
      const file = `${folder}/${id}-${slugOf(text)}.md`;
      ideas.set(id, { id, text, status: 'open', by, date: dayOf(at), file, line: 1, unsynced: true });
    }

    const retitled = event.kind === 'rewrite' && ideas.get(event.id);
    if (retitled) ideas.set(retitled.id, { ...retitled, text: event.title ?? retitled.text, unsynced: true });

    const idea = event.kind === 'decide' && ideas.get(event.id);
    if (idea) {
      const { verdict, by, at, reason, item, until } = event;
      ideas.set(idea.id, {
        ...idea,
        status: statusAfter(verdict),
        decision: { by, date: dayOf(at), reason, item, until },
        unsynced: true,
      });
    }
  }
  return [...ideas.values()];
}

export function ideaText(event: EventOf<'idea'>): string {
  const { id, text, by, at } = event;
  const fields = `- Status: Open\n- By: ${literal(by)}\n- Date: ${dayOf(at)}\n`;
  return `# ${id}: ${literal(text)}\n\n${fields}${proposalText(event)}`;
}

/** Sets an idea's status and adds the decision to those that it keeps. */
export function withDecision(
  text: string,
  { verdict, by, at, reason, item = '', until = '' }: EventOf<'decide'>,
): string {
  const row = rowText([dayOf(at), inCaseOf('', verdict), literal(by), literal(reason), item, until]);
  const outline = outlineOf(text);
  const status = metadataOf(text, outline).fields.find(({ key }) => key === 'status');
  const splices = status ? [writeField(text, status, inCaseOf(status.value, statusAfter(verdict)))] : [];

  const table = tablesIn(outline).find(({ columns }) => columns.includes('verdict'));
  if (!table) return appended(spliced(text, splices), `${DECISIONS}\n${row}`);

  const { line } = table.rows.at(-1) ?? table.rule;
  const end = line.start + line.text.length;
  return spliced(text, line.text === row ? splices : [...splices, { start: end, end, text: `\n${row}` }]);
}

function statusAfter(verdict: IdeaAnswer): Idea['status'] {
  return verdict === 'reopened' ? 'open' : verdict;
}

function ideaIn(document: Document): Idea {
  const table = tablesIn(document.outline).find(({ columns }) => columns.includes('verdict'));
  const last = table?.rows.at(-1)?.cells.map(({ text }) => plain(text));
  const [date = '', verdict = '', by = '', reason = '', item, until] = last ?? [];
  const status = document.field('status') ? document.status : verdict.toLowerCase();

  return {
    id: document.id ?? '',
    text: document.title,
    status: VERDICTS.find((each) => each === (status === 'dropped' ? 'rejected' : status)) ?? 'open',
    by: document.field('by')?.value,
    date: document.field('date')?.value,
    decision: last && { by, date, reason, item: item || undefined, until: until || undefined },
    file: document.file,
    line: document.titleLine,
    unsynced: false,
    fault: document.fault?.message,
  };
}

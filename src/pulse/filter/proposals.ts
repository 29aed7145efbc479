/** An idea from an issue or a plan comes with a whole text and its planning, which its item takes over. */
import { paragraphs } from '../../base/phrases.js';
import type { Facts } from '../artifacts/backlog-edits.js';
import type { EventOf } from '../journal/events.js';
import { literal } from '../markdown/inline.js';
import type { Board } from '../work/board.js';
import { bodyPrint, headingAfter } from '../work/item-text.js';

export interface Proposal {
  facts: Facts;
  body: string;
}

const LABELS = { priority: 'Priority', dependsOn: 'Depends on', files: 'Files' } as const;
const PLANNED = Object.keys(LABELS) as (keyof typeof LABELS)[];

/** The text is quoted, so that nothing in it passes for the team's own fields or decisions. */
const DETAILS = /^##\s+Details\s*^((?:>.*\r?\n?)+)/im;

/** By the idea's id. */
export function proposalsOf({ tree, unsynced }: Board): Map<string, Proposal> {
  const proposals = new Map<string, Proposal>();

  for (const document of tree.all('idea')) {
    const body = detailsIn(document.text);
    if (body === undefined) continue;

    const facts = PLANNED.map((fact) => [fact, document.fact(fact)]).filter(([, value]) => value);
    proposals.set(document.id ?? '', { facts: Object.fromEntries(facts), body });
  }

  for (const event of unsynced) {
    if (event.kind === 'idea' && event.body && !proposals.has(event.id)) {
      proposals.set(event.id, { facts: event.facts ?? {}, body: event.body });
    }
    const proposal = event.kind === 'rewrite' && proposals.get(event.id);
    if (proposal && bodyPrint(proposal.body) === event.was) proposal.body = event.body;
  }
  return proposals;
}

/** What follows the usual fields in an idea's file. */
export function proposalText({ facts = {}, body }: EventOf<'idea'>): string {
  if (!body) return '';

  const fields = PLANNED.map((fact) => (facts[fact] ? `- ${LABELS[fact]}: ${literal(facts[fact])}\n` : ''));
  return `${fields.join('')}\n${details(body)}`;
}

export function withProposalRewritten(text: string, event: EventOf<'rewrite'>): string {
  if (bodyPrint(detailsIn(text) ?? '') !== event.was) return text;
  return text.replace(/^.*/, () => headingAfter(text, event)).replace(DETAILS, () => details(event.body));
}

function details(body: string): string {
  const quoted = body.split(/[\n\u2028\u2029]/).map((line) => `> ${line}`.trimEnd());
  return `${paragraphs('## Details', quoted.join('\n'))}\n`;
}

function detailsIn(text: string): string | undefined {
  return DETAILS.exec(text)?.[1]?.replace(/\r\n?/g, '\n').replace(/^> ?/gm, '').trim();
}

/** An item's file is its title's line and a body. An import may give it a newer body, unless someone has edited it. */
import { paragraphs } from '../../base/phrases.js';
import { fingerprint } from '../artifacts/files.js';
import type { EventOf } from '../journal/events.js';
import { literal, plain } from '../markdown/inline.js';
import { outlineOf } from '../markdown/outline.js';

export interface ItemText {
  /** Markdown, of any number of lines. */
  description?: string;
  criteria?: string[];
  /** The address or path of what it was made from. */
  source?: string;
}

/** An item's file below its title. */
export function bodyText({ description = '', criteria = [], source }: ItemText): string {
  const text = description
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replaceAll('\0', '')
    .trim();

  return paragraphs(
    source && `**Source:** ${literal(source)}`,
    text && `## Description\n\n${closed(text)}`,
    criteria.length
      ? `## Acceptance criteria\n\n${criteria.map((each) => `- [ ] ${literal(each)}`).join('\n')}`
      : '',
  );
}

export function itemText(id: string, title: string, body: string): string {
  return `${paragraphs(`# ${id}: ${literal(title)}`, body)}\n`;
}

/** A code fence or a comment that is left open would swallow what follows it. */
export function closed(text: string): string {
  const { openFence, prose } = outlineOf(`.\n\n${text}\n\n.`);
  if (openFence) return `${text}\n${/`{3,}|~{3,}/.exec(text.split('\n')[openFence - 3] ?? '')?.[0]}`;
  return prose.at(-1)?.text === '.' ? text : `${text} -->`;
}

export function bodyOf(text: string): string {
  return text.replace(/^.*/, '').replace(/\r\n?/g, '\n').trim();
}

/** The same whatever an editor or git does to the ends of lines. */
export function bodyPrint(body: string): string {
  return fingerprint(
    body
      .split(/\r\n?|\n/)
      .map((line) => line.trimEnd())
      .join('\n')
      .trim(),
  );
}

export function sourceIn(body: string): string | undefined {
  const written = /^\*\*Source:\*\* (.+)/.exec(body)?.[1];
  return written && plain(written);
}

export function headingAfter(text: string, { id, title }: EventOf<'rewrite'>): string {
  return title ? `# ${id}: ${literal(title)}` : (/^.*/.exec(text)?.[0] ?? '');
}

export function rewritten(text: string, event: EventOf<'rewrite'>): string {
  if (bodyPrint(bodyOf(text)) !== event.was) return text;

  const lines = `${headingAfter(text, event)}\n\n${event.body}\n`;
  return text.includes('\r\n') ? lines.replaceAll('\n', '\r\n') : lines;
}

/** An item's file is its title's line and a body. An import may give it a newer body, unless someone has edited it. */
import { fingerprint } from '../artifacts/files.js';
import type { EventOf } from '../journal/events.js';
import { literal, plain } from '../markdown/inline.js';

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

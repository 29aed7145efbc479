import type { ComponentChildren } from 'preact';
import { Output } from './output.js';

export function firstLine(text: string): string {
  return text.trim().split('\n', 1)[0] ?? '';
}

/** One line of text, in which only `code` is marked up. */
export function Inline({ text }: { text: string }) {
  return (
    <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
  );
}

/** A sentence that a program's output may follow. The output is folded, so that it hides nothing else. */
export function LongText({ text, children }: { text: string; children?: ComponentChildren }) {
  const rest = text.trim().slice(firstLine(text).length + 1);

  return (
    <>
      <p>
        {children} <Inline text={firstLine(text)} />
      </p>
      {rest && (
        <details class="more">
          <summary>The details</summary>
          <Output value={rest} label="Details" />
        </details>
      )}
    </>
  );
}

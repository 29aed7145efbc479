import { nearest } from './spelling.js';

/** A mistake that the caller can mend. The message states the cause, then the remedy. */
export class FormicaryError extends Error {
  override readonly name = 'FormicaryError';
  readonly code: string;
  readonly remedy: string;
  readonly fields: Readonly<Record<string, unknown>>;

  constructor(code: string, cause: string, remedy: string, fields: Record<string, unknown> = {}) {
    super(`${cause} ${remedy}`.trimEnd());
    this.code = code;
    this.remedy = remedy;
    this.fields = fields;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** "a, b or c" */
export function eitherOf(choices: readonly string[]): string {
  if (choices.length < 2) return choices.join('');
  return `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;
}

/** The remedy for a word that is not one of `choices`. */
export function suggest(word: string, choices: readonly string[]): string {
  const guess = nearest(word, choices);
  return guess ? `Did you mean "${guess}"?` : `Use ${eitherOf(choices)}.`;
}

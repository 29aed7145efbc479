import { messageOf } from '../../../src/base/errors.js';
import { ApiError } from '../../../src/entries/client.js';

/** The fields of the API that the forms call something else. */
const LABELS: Record<string, string> = {
  subtasks: 'subtask',
  dependsOn: 'inputs',
  whenToUse: 'for tasks like',
  usd: 'dollars',
  maxUsd: 'cap',
};

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

/** An error in the page's words: `subtasks.0.dependsOn.0` is "Inputs of subtask 1". */
export function wordsFor(error: unknown): string {
  const message = messageOf(error);
  if (!(error instanceof ApiError)) return message;
  if (error.code === 'unreachable') return 'The server did not answer. What you typed is kept, so try again.';
  if (!error.field || !message.includes(`, ${error.field} `)) return message;

  const label = [...error.field.matchAll(/([a-z]\w*)(?:\.(\d+)(?=\.))?/gi)]
    .map(([, name = '', index]) => `${LABELS[name] ?? name}${index ? ` ${Number(index) + 1}` : ''}`)
    .reverse()
    .join(' of ');
  const rest = message.slice(message.indexOf(`, ${error.field} `) + error.field.length + 2);
  return label.charAt(0).toUpperCase() + label.slice(1) + rest;
}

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

/** What to do in the page, where the server's remedy names a command or a header. */
const REMEDIES: Record<string, string> = {
  already_accepted: 'Its item is on the board.',
  no_backlog: 'Write the first item with “New item” on the board.',
  no_such_idea: 'Pulse lists the ideas.',
  no_such_item: 'The board lists the items.',
  outcome_unknown: 'Look whether it did. If not, send it again.',
  token_needed: 'Sign in with another.',
  unknown_task: 'Deliberations lists the stored ones.',
  wrong_state: 'Its page shows what can be done now.',
};

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

/** An error in the page's words: `subtasks.0.dependsOn.0` is "Inputs of subtask 1". */
export function wordsFor(error: unknown): string {
  if (!(error instanceof ApiError)) return messageOf(error);
  if (error.code === 'unreachable') return 'The server did not answer. What you typed is kept, so try again.';

  const message = withPagesRemedy(error);
  if (!error.field || !message.includes(`, ${error.field} `)) return message;

  const label = [...error.field.matchAll(/([a-z]\w*)(?:\.(\d+)(?=\.))?/gi)]
    .map(([, name = '', index]) => `${LABELS[name] ?? name}${index ? ` ${Number(index) + 1}` : ''}`)
    .reverse()
    .join(' of ');
  const rest = message.slice(message.indexOf(`, ${error.field} `) + error.field.length + 2);
  return label.charAt(0).toUpperCase() + label.slice(1) + rest;
}

function withPagesRemedy({ code, message, remedy = '' }: ApiError): string {
  const isForPrograms = /\bformicary [a-z]|new key/.test(remedy);
  return isForPrograms && REMEDIES[code] ? message.slice(0, -remedy.length) + REMEDIES[code] : message;
}

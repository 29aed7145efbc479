import { eitherOf, FormicaryError } from '../../base/errors.js';
import type { Facts } from '../artifacts/backlog-edits.js';
import { outcomesIn } from '../artifacts/direction.js';
import { resolverOf, spelled, typeOf } from '../artifacts/ids.js';
import { rankOf, UNRANKED } from '../artifacts/statuses.js';
import type { Board } from './board.js';

/** Where an item stands among the others. An empty value clears one. */
export interface Planning {
  /** P0 to P9, or critical, high, medium or low. */
  priority?: string;
  /** An outcome of the roadmap, by id or text. */
  outcome?: string;
  epic?: string;
  dependsOn?: string[];
  files?: string[];
}

/** Planning as the backlog holds it, with every name resolved. */
export function checkedFacts(board: Board, { priority, outcome, epic, dependsOn, files }: Planning): Facts {
  const facts = {
    priority: priority && checkedPriority(priority),
    outcome: outcome && checkedOutcome(board, outcome),
    epic: epic && checkedEpic(board, epic),
    dependsOn: dependsOn?.map((id) => board.get(id).id).join(', '),
    files: files?.join(', '),
  };
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined));
}

function checkedPriority(priority: string): string {
  if (rankOf(priority) !== UNRANKED) return priority.replace(/^p?(?=\d)/i, 'P');
  throw new FormicaryError(
    'invalid_input',
    `"${priority}" is not a priority.`,
    'Use P0 to P9, critical, high, medium or low.',
  );
}

/** A team that has not written a roadmap may name any outcome. */
function checkedOutcome({ tree }: Board, wanted: string): string {
  const outcomes = outcomesIn(tree);
  const found = outcomes.find(({ id, text }) =>
    [id, text].some((name) => name?.toLowerCase() === wanted.toLowerCase()),
  );
  if (found || outcomes.length === 0) return found?.id ?? found?.text ?? wanted;

  const names = outcomes.map(({ id, text }) => id ?? `"${text}"`);
  throw new FormicaryError(
    'no_such_outcome',
    `The roadmap has no outcome "${wanted}".`,
    `Use ${eitherOf(names)}, or add it there.`,
  );
}

function checkedEpic(board: Board, mention: string): string {
  const epics = [...new Set(board.knownIds().filter((id) => typeOf(id) === 'epic'))];
  const epic = resolverOf(epics)(spelled(/^\d+$/.test(mention) ? `EPIC-${mention}` : mention));
  if (epic) return epic;

  const remedy = epics.length ? `Use ${eitherOf(epics)}.` : 'Add one with formicary pulse new epic.';
  throw new FormicaryError('no_such_item', `There is no epic ${mention}.`, remedy);
}

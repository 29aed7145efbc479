import { counted } from '../../base/phrases.js';
import { argumentNames } from '../catalogue.js';
import type { Pin } from '../inputs.js';
import type { Knowledge } from '../learning/experience.js';
import type { Failing } from './failing.js';

/** About 100 tokens. */
const MAX_CHARACTERS = 400;
const MAX_ARGUMENTS = 4;
const PLAIN_NAME = /^[\w.$-]{1,40}$/;

const PIN_OPENINGS = {
  preferred: 'this project prefers',
  enforce: 'this project uses only',
  sequence: 'this project follows the route',
};

export interface HintContent {
  route: readonly string[];
  /** How many similar tasks took the route's first step. */
  tasks: number;
  failing: readonly Failing[];
  pin: Pin | undefined;
}

/**
 * Only registered ids, argument names from their schemas and counts go in, so that no prompt and no tool's output
 * can speak through a hint. If it runs long, the argument names go first.
 */
export function wordHint(knowledge: Knowledge, content: HintContent): string {
  const full = sentences(content, (id) => withArguments(knowledge, id));
  return full.length <= MAX_CHARACTERS ? full : sentences(content, (id) => id);
}

function sentences({ route, tasks, failing, pin }: HintContent, name: (id: string) => string): string {
  const steps = route.map(name).join(pin && pin.mode !== 'sequence' ? ', ' : ' → ');
  const worked = pin
    ? `for such tasks ${PIN_OPENINGS[pin.mode]} ${steps}.`
    : `what worked on ${counted(tasks, 'similar task')} here: ${steps}.`;
  const failed = failing.map(({ id, failures }) => `${id} failed on its last ${failures} tasks.`);

  return ['Trails:', worked, ...failed].join(' ');
}

function withArguments({ experience, descriptions }: Knowledge, id: string): string {
  const shares = experience.habits.get(id)?.args;
  const names = argumentNames(descriptions.get(id)?.capability)
    .filter((name) => (shares?.get(name) ?? 0) >= 0.5 && PLAIN_NAME.test(name))
    .slice(0, MAX_ARGUMENTS);

  return names.length ? `${id}(${names.join(', ')})` : id;
}

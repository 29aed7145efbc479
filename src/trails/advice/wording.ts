import { counted } from '../../base/phrases.js';
import { argumentNames } from '../catalogue.js';
import type { Pin } from '../inputs.js';
import type { Knowledge } from '../learning/experience.js';
import type { Failing } from './failing.js';

/** About 100 tokens. */
const MAX_CHARACTERS = 400;
const MAX_ARGUMENTS = 4;
const PLAIN_NAME = /^[\w.$-]{1,40}$/;

const PIN_OPENINGS = { preferred: 'this project prefers', enforce: 'this project uses only' };

export interface HintContent {
  route: readonly string[];
  /** How many similar tasks took the route's first step. */
  tasks: number;
  failing: readonly Failing[];
  pin: Pin | undefined;
  /** The task has made calls already. */
  isUnderway: boolean;
}

/**
 * Only registered ids, argument names from their schemas and counts go in, so that no prompt and no tool's output
 * can speak through a hint. If it runs long, the argument names go first.
 */
export function wordHint(knowledge: Knowledge, content: HintContent): string {
  const full = sentences(content, (id) => withArguments(knowledge, id));
  return full.length <= MAX_CHARACTERS ? full : sentences(content, (id) => id);
}

function sentences(content: HintContent, name: (id: string) => string): string {
  const failed = content.failing.map(({ id, failures }) => `${id} failed on its last ${failures} tasks.`);
  return ['Trails:', adviceOf(content, content.route.map(name)), ...failed].join(' ');
}

/**
 * The first step has a sentence to itself. Shown `a → b`, a small model skips to `b` with an argument that it made
 * up; bench/study.md has the wordings that were tried.
 */
function adviceOf({ tasks, pin, isUnderway }: HintContent, steps: readonly string[]): string {
  if (pin && pin.mode !== 'sequence') return `for such tasks ${PIN_OPENINGS[pin.mode]} ${steps.join(', ')}.`;

  const [first, ...later] = steps;
  const opening = `the ${isUnderway ? 'next' : 'first'} step is to call ${first}.`;
  const sequel = later.length > 0 ? [`After its result comes ${later.join(', then ')}.`] : [];
  const grounds = pin
    ? 'This project follows that route for such tasks.'
    : `That worked on ${counted(tasks, 'similar task')} here.`;

  return [opening, ...sequel, grounds].join(' ');
}

function withArguments({ experience, descriptions }: Knowledge, id: string): string {
  const shares = experience.habits.get(id)?.args;
  const names = argumentNames(descriptions.get(id)?.capability)
    .filter((name) => (shares?.get(name) ?? 0) >= 0.5 && PLAIN_NAME.test(name))
    .slice(0, MAX_ARGUMENTS);

  return names.length ? `${id}(${names.join(', ')})` : id;
}

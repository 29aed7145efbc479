import { type KeyObject, sign, verify } from 'node:crypto';
import type { DeliberationEvent } from '../deliberation/events.js';
import type { CouncilStore } from '../store.js';
import { canonicalJson } from './merkle.js';

// A seal is made only when a task comes to rest. So a person's ruling is signed as it is given: otherwise
// whoever can write to the store could add one, mark the task as running, and have the council seal it.

const RULINGS = new Set(['approved', 'rejected', 'reassigned', 'cancelled', 'outcome_reported']);

/** The events of one step as they are stored after `before`. A ruling is always the first of its step. */
export function withRulingSigned(
  store: CouncilStore,
  before: readonly DeliberationEvent[],
  step: DeliberationEvent[],
): DeliberationEvent[] {
  const [first, ...rest] = step;
  if (!first || !isRuling(first, before.at(-1))) return step;

  const signature = sign(null, signedBytes(first, before.length, before), store.signingKey());
  return [{ ...first, signature: signature.toString('hex') }, ...rest];
}

/** The number, from 1, of the first ruling that neither its signature nor a seal vouches for. */
export async function forgedRuling(
  store: CouncilStore,
  events: readonly DeliberationEvent[],
): Promise<number | undefined> {
  const [opened] = events;
  if (opened?.type !== 'opened' || !opened.signsRulings) return undefined;

  const unsigned = events.flatMap((event, place) =>
    isRuling(event, events[place - 1]) && !isSigned(event, place, events, store.signingKey())
      ? place + 1
      : [],
  );
  if (unsigned.length === 0) return undefined;

  const sealed = (await store.latestSeal(opened.task.id))?.leaves.length ?? 0;
  return unsigned.find((number) => number > sealed);
}

/** Whatever wakes a task from its rest counts as one. */
function isRuling(event: DeliberationEvent, previous: DeliberationEvent | undefined): boolean {
  return RULINGS.has(event.type) || previous?.type === 'learned';
}

function isSigned(
  event: DeliberationEvent,
  place: number,
  events: readonly DeliberationEvent[],
  key: KeyObject,
): boolean {
  return verify(null, signedBytes(event, place, events), key, Buffer.from(String(event.signature), 'hex'));
}

/** With its place and its task's nonce, so that a true ruling cannot be copied elsewhere. */
function signedBytes(
  ruling: DeliberationEvent,
  place: number,
  [opened]: readonly DeliberationEvent[],
): Buffer {
  const nonce = opened?.type === 'opened' ? opened.nonce : null;
  return Buffer.from(canonicalJson({ ruling: { ...ruling, signature: undefined }, place, nonce }));
}

import { FormicaryError } from '../base/errors.js';
import { apply } from './apply.js';
import {
  checkOf,
  draftRef,
  type EventOf,
  type Item,
  type ItemEvent,
  isOver,
  type Message,
  type Signed,
  type State,
} from './item.js';

/** What people do with a delivered change is the verdict on it. */
const QUALITY = { asDelivered: 1, changed: 0.3, refused: 0 };

type Untimed<Event> = Event extends unknown ? Omit<Event, 'at'> : never;

/** A fact to record, or a person's order. An order that names a `revision` is refused once the item has changed. */
export type Input = Untimed<ItemEvent> & { ifRevision?: number };

/** What is left to do for an item, none of which costs money. Each is safe to repeat. */
export type Effect =
  | { kind: 'end_task'; taskId: string; rejection?: Signed }
  | ({ kind: 'teach' } & EventOf<'rated'>)
  | { kind: 'propose' }
  | { kind: 'close_pull_request'; url: string }
  | { kind: 'tell' };

/** A round's ending counts only while that round has the item. */
const ENDINGS = ['asked', 'stuck', 'delivered'];

/** So that a CI run that stays red cannot spend without end. */
const MAX_REPLIES_BY_MACHINES = 3;

/**
 * Pure: the caller stores `events`, and then performs `effects`. A fact that comes too late or twice gives no event.
 * An order that cannot be carried out throws.
 */
export function step(
  item: Item,
  input: Input,
  at: number,
): { item: Item; events: ItemEvent[]; effects: Effect[] } {
  const { ifRevision, ...fact } = input;
  if (ifRevision !== undefined && ifRevision !== item.revision) {
    throw new FormicaryError(
      'stale_revision',
      `${item.id} has changed since you saw it.`,
      'Look at it again.',
    );
  }

  const events = eventsFor(item, { ...fact, at }).map((event) => ({ ...event, at }));
  const after = events.reduce(apply, item);
  return { item: after, events, effects: effectsOf(after) };
}

export function effectsOf(item: Item): Effect[] {
  const { state, cause, round, branch, pullRequest } = item;
  const effects: Effect[] = [];

  const isHeld = state === 'running' || state === 'asking' || state === 'stuck' || overrulesCouncil(item);
  const rejection = cause?.type === 'dropped' && cause.cause === 'rejected' ? cause : undefined;
  for (const taskId of item.openTasks) {
    if (!isHeld || taskId !== round?.taskId) effects.push({ kind: 'end_task', taskId, rejection });
  }

  for (const rating of item.untaught) effects.push({ kind: 'teach', ...rating });

  const isProposed = pullRequest?.head === branch?.tip && String(pullRequest?.onto) === String(branch?.onto);
  if (state === 'in review' && item.wantsPullRequest && !isProposed) effects.push({ kind: 'propose' });
  if (state === 'dropped' && pullRequest) effects.push({ kind: 'close_pull_request', url: pullRequest.url });

  if (state !== 'running' && item.told !== item.revision) effects.push({ kind: 'tell' });
  return effects;
}

/** Whether a person has approved what the council's latest task holds, so that this same task goes on. */
export function overrulesCouncil({ state, approval }: Item): boolean {
  return approval !== undefined && !approval.waives && (state === 'queued' || state === 'running');
}

function eventsFor(item: Item, event: ItemEvent): Untimed<ItemEvent>[] {
  if (ENDINGS.includes(event.type)) return item.state === 'running' ? [event, ...requeueing(item)] : [];

  switch (event.type) {
    case 'queued':
      return item.seq === 0 || item.state === 'dropped' ? [event] : [];

    case 'taken':
      return item.machine === event.machine ? [] : [event];

    case 'started':
      return item.state === 'queued' || item.state === 'paused' ? [event] : [];

    case 'released':
      return isOver(item) || !item.isClaimed ? [] : [...requeueing(item), event];

    case 'paused':
      return ['queued', 'running', 'paused'].includes(item.state) ? [...requeueing(item), event] : [];

    case 'drafted':
      if (item.machine && item.machine !== event.machine) return [];
      return item.attempts.some(({ taskId, number }) => draftRef(taskId, number) === event.ref)
        ? []
        : [event];

    case 'rejected':
      return item.rejections.some(({ taskId, number }) => taskId === event.taskId && number === event.number)
        ? []
        : [event];

    case 'moved':
      return item.branch && !isOver(item) ? [event] : [];

    case 'replied':
      return reply(item, event);

    case 'approved':
      return [approval(item, event)];

    case 'reassigned': {
      requireState(item, 'reassigned', ['stuck', 'asking', 'paused', 'queued']);
      const { by, note } = event;
      return [...(note ? [{ type: 'replied', source: 'person', by, text: note } as const] : []), event];
    }

    case 'merging':
      requireState(item, 'merged', ['in review']);
      return [event];

    case 'merged': {
      if (item.state === 'merged' || !item.branch) return [];

      // A watcher may see main move before the merge that moved it has said so.
      const isOurs = [item.merging?.commit, item.merging && item.branch.tip].includes(event.commit);
      const merged = isOurs ? { ...event, by: event.by ?? item.merging?.by } : event;
      return [merged, ...ratingsOfMerge(item, merged)];
    }

    case 'dropped':
      if (isOver(item)) return [];
      return event.cause === 'rejected' ? [event, ...refusals(item, event)] : [event];

    case 'pull_request_wanted':
      return item.wantsPullRequest ? [] : [event];

    default:
      return [event];
  }
}

/** A reply that came during the round has not been carried out, so the item goes straight back into the queue. */
function requeueing(item: Item): Untimed<ItemEvent>[] {
  const isUnheard = item.messages.slice(item.heard).some(({ type }) => type === 'replied');
  return item.state === 'running' && isUnheard ? [{ type: 'requeued' }] : [];
}

function reply(item: Item, event: EventOf<'replied'>): Untimed<ItemEvent>[] {
  const { key, source } = event;
  if (key && item.messages.some((message) => message.type === 'replied' && message.key === key)) return [];

  if (source === 'revert') return item.state === 'merged' ? [...refusals(item, {}), event] : [];
  if (source !== 'person' && isOver(item)) return [];

  const latest = [...item.messages, event].slice(-MAX_REPLIES_BY_MACHINES - 1);
  if (item.state !== 'running' && latest.filter(isByMachine).length > MAX_REPLIES_BY_MACHINES) {
    const why = `It has come back ${MAX_REPLIES_BY_MACHINES} times already. ${event.text}`;
    return [event, { type: 'stuck', why }];
  }

  if (item.state === 'merged') {
    const remedy = 'Revert it, or ask for more with formicary work --task.';
    throw new FormicaryError('wrong_state', `${item.id} is merged.`, remedy, { id: item.id });
  }
  return [event];
}

function isByMachine(message: Message): boolean {
  return message.type === 'replied' && (message.source === 'ci' || message.source === 'check');
}

/** It waives the one objection that the item is stuck on. What has not been checked or reviewed yet still is. */
function approval(item: Item, event: EventOf<'approved'>): Untimed<ItemEvent> {
  requireState(item, 'approved', ['stuck']);

  const of = item.cause?.type === 'stuck' ? item.cause.approvable : undefined;
  if (!of) {
    const cause = `${item.id} has no change that could be approved.`;
    throw new FormicaryError('nothing_to_approve', cause, 'Reply, reassign or reject it.', { id: item.id });
  }

  const check = checkOf(item, item.attempts.at(-1)?.commit);
  if (of === 'attempt' || check?.objections.length === 0) return { ...event, of };

  const objection = check?.objections.slice(0, 1).map(({ code }) => code) ?? [];
  return { ...event, of, waives: [...(check?.waived ?? []), ...objection] };
}

/** A merge by rule is no verdict. One after changes were asked for, or made by hand, is a poor one. */
function ratingsOfMerge(item: Item, { by }: EventOf<'merged'>): Untimed<ItemEvent>[] {
  if (item.merging?.byRule) return [];

  return currentDeliveries(item).map(({ taskId, wasChanged }) => {
    return { type: 'rated', taskId, by, quality: wasChanged ? QUALITY.changed : QUALITY.asDelivered };
  });
}

function refusals(item: Item, { by, note }: Signed): Untimed<ItemEvent>[] {
  return currentDeliveries(item).map(({ taskId }) => ({
    type: 'rated',
    taskId,
    by,
    note,
    quality: QUALITY.refused,
  }));
}

/** Those that the branch holds. What was reverted has had its verdict. */
function currentDeliveries({ deliveries, superseded }: Item): Item['deliveries'] {
  return deliveries.slice(superseded);
}

function requireState({ id, state }: Item, deed: string, states: readonly State[]): void {
  if (states.includes(state)) return;

  const cause = `${id} is ${state}, so it cannot be ${deed}.`;
  throw new FormicaryError('wrong_state', cause, `formicary review ${id} shows what can be done.`, { id });
}

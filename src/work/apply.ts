import type { EventOf, Item, ItemEvent, State } from './item.js';

/** Besides a change of state, these change what a person would see and rule on. */
const NEWS: readonly ItemEvent['type'][] = ['attempted', 'moved', 'replied', 'proposed'];

const NOTHING_IN_HAND = { unjudged: undefined, account: undefined, draft: undefined, approval: undefined };

const UNTOUCHED: Omit<Item, 'id'> = {
  title: '',
  state: 'queued',
  since: 0,
  seq: 0,
  revision: 0,
  attempts: [],
  rejections: [],
  attemptsUsed: 0,
  drafts: [],
  checks: [],
  reviews: [],
  costs: {},
  messages: [],
  heard: 0,
  answered: 0,
  deliveries: [],
  superseded: 0,
  isClaimed: false,
  wantsPullRequest: false,
  tasks: [],
  openTasks: [],
  untaught: [],
  told: 0,
};

/** The item that a stored log leads to. It decides nothing, so it holds for a log of any release. */
export function fold(id: string, events: readonly ItemEvent[]): Item {
  return events.reduce(apply, { id, ...UNTOUCHED });
}

export function apply(item: Item, event: ItemEvent): Item {
  const change = changeBy(item, event);
  const hasEntered = 'state' in change;

  return {
    ...item,
    ...change,
    seq: item.seq + 1,
    revision: item.revision + Number(hasEntered || NEWS.includes(event.type)),
    since: hasEntered ? event.at : item.since,
  };
}

function changeBy(item: Item, event: ItemEvent): Partial<Item> {
  switch (event.type) {
    case 'queued':
      return { ...afresh(item), title: event.title, isClaimed: true };

    case 'requeued':
      return { ...enter('queued'), ...asDraft(item), attemptsUsed: 0 };

    case 'taken':
      return { machine: event.machine, ...withoutConversations(item) };

    case 'adopted':
      return { place: event.place };

    case 'started':
      return {
        ...enter('running'),
        round: event,
        isClaimed: true,
        heard: item.messages.length,
        tasks: [...new Set([...item.tasks, event.taskId])],
        openTasks: [...new Set([...item.openTasks, event.taskId])],
      };

    case 'spent':
      return { costs: { ...item.costs, [event.run]: event } };

    case 'drafted':
      if (event.isInterim) return { draft: event.commit };
      return { draft: event.commit, drafts: [...new Set([...item.drafts, event.ref])] };

    case 'finished':
      return { account: event };

    case 'attempted':
      return { attempts: [...item.attempts, event], unjudged: event, account: undefined, draft: undefined };

    case 'checked':
      return { checks: [...item.checks, event] };

    case 'reviewed':
      return { reviews: [...item.reviews, event] };

    case 'rejected':
      return {
        ...NOTHING_IN_HAND,
        rejections: [...item.rejections, event],
        attemptsUsed: item.attemptsUsed + 1,
      };

    case 'asked':
      return {
        ...enter('asking', event),
        messages: [...item.messages, event],
        next: { agent: event.agent, conversation: event.conversation },
        account: undefined,
        approval: undefined,
      };

    case 'paused':
      return enter('paused', event);

    case 'stuck':
      return { ...enter('stuck', event), next: undefined, approval: undefined };

    case 'released':
      return { ...enter('queued', event), isClaimed: false };

    case 'delivered':
      return {
        ...enter('in review'),
        ...NOTHING_IN_HAND,
        deliveries: [...item.deliveries, event],
        openTasks: item.openTasks.filter((taskId) => taskId !== event.taskId),
        branch: event.branch,
        isClaimed: false,
        answered: item.heard,
        rejections: [],
        merging: undefined,
        next: { agent: event.agent, conversation: item.attempts.at(-1)?.conversation },
      };

    case 'moved': {
      const { type: _, at: __, byHand, ...branch } = event;
      return { branch, deliveries: byHand ? asChanged(item) : item.deliveries };
    }

    case 'replied':
      return afterReply(item, event);

    case 'approved':
      return {
        ...enter('queued'),
        approval: event,
        unjudged: event.of === 'change' ? item.attempts.at(-1) : undefined,
      };

    case 'reassigned':
      return { ...enter('queued'), next: { agent: event.agent, isOrder: true }, ...asDraft(item) };

    case 'merging':
      return { merging: event };

    case 'merged':
      return { ...enter('merged', event), isClaimed: false };

    case 'dropped': {
      const deliveries = item.deliveries.map((each, index) =>
        index < item.superseded || event.cause !== 'rejected' ? each : { ...each, wasRejected: true },
      );
      return {
        ...enter('dropped', event),
        ...NOTHING_IN_HAND,
        deliveries,
        isClaimed: false,
        next: undefined,
      };
    }

    case 'rated':
      return { untaught: [...item.untaught.filter(({ taskId }) => taskId !== event.taskId), event] };

    case 'pull_request_wanted':
      return { wantsPullRequest: true };

    case 'proposed':
      return { pullRequest: event, pushed: event.head };

    case 'pull_request_closed':
      return { pullRequest: undefined };

    case 'task_ended':
      return { openTasks: item.openTasks.filter((taskId) => taskId !== event.taskId) };

    case 'taught':
      return {
        untaught: item.untaught.filter(
          (each) => each.taskId !== event.taskId || each.quality !== event.quality,
        ),
      };

    case 'told':
      return { told: event.revision };
  }
}

function enter(state: State, cause?: Item['cause']): Partial<Item> {
  return { state, cause };
}

function afresh({ deliveries }: Item): Partial<Item> {
  return {
    ...enter('queued'),
    ...NOTHING_IN_HAND,
    superseded: deliveries.length,
    attemptsUsed: 0,
    branch: undefined,
    pullRequest: undefined,
    merging: undefined,
    next: undefined,
  };
}

function afterReply(item: Item, reply: EventOf<'replied'>): Partial<Item> {
  const messages = [...item.messages, reply];

  if (reply.source === 'revert') {
    const deliveries = item.deliveries.map((each, index) =>
      index < item.superseded ? each : { ...each, wasReverted: true },
    );
    return { ...afresh(item), messages, deliveries };
  }

  const deliveries = reply.source === 'check' ? item.deliveries : asChanged(item);
  if (item.state === 'running') return { messages, deliveries };
  return { ...enter('queued'), ...asDraft(item), messages, deliveries, attemptsUsed: 0 };
}

/** What was finished before a person spoke is not delivered as it is. The next attempt begins from it. */
function asDraft({ unjudged, draft }: Item): Partial<Item> {
  return { ...NOTHING_IN_HAND, draft: unjudged?.commit ?? draft };
}

function asChanged({ deliveries, branch }: Item): Item['deliveries'] {
  return deliveries.map((each) =>
    branch && each === deliveries.at(-1) ? { ...each, wasChanged: true } : each,
  );
}

/** An agent keeps its conversations on the machine where it ran. */
function withoutConversations({ next, account, unjudged, attempts }: Item): Partial<Item> {
  const without = <Part extends { conversation?: string }>(part: Part) => ({
    ...part,
    conversation: undefined,
  });

  return {
    next: next && without(next),
    account: account && without(account),
    unjudged: unjudged && without(unjudged),
    attempts: attempts.map(without),
  };
}

import type { EventOf, Item, ItemEvent, State } from './item.js';

/** The item that a stored log leads to. It decides nothing, so it holds for a log of any release. */
export function fold(id: string, events: readonly ItemEvent[]): Item {
  return events.reduce(apply, {
    ...{ id, title: '', state: 'queued', since: 0, seq: 0, revision: 0, told: 0, heard: 0, answered: 0 },
    ...{ attempts: [], rejections: [], drafts: [], checks: [], reviews: [], costs: {}, messages: [] },
    ...{ deliveries: [], wantsPullRequest: false, openTasks: [], untaught: [] },
  });
}

export function apply(item: Item, event: ItemEvent): Item {
  const change = changeBy(item, event);
  const isNews = 'state' in change || ['attempted', 'moved', 'replied', 'proposed'].includes(event.type);

  return {
    ...item,
    ...change,
    seq: item.seq + 1,
    revision: item.revision + Number(isNews),
    since: 'state' in change ? event.at : item.since,
  };
}

function changeBy(item: Item, event: ItemEvent): Partial<Item> {
  switch (event.type) {
    case 'queued':
      return { ...enter('queued'), title: event.title, rejections: [] };

    case 'started':
      return {
        ...enter('running'),
        round: event,
        heard: item.messages.length,
        openTasks: [...new Set([...item.openTasks, event.taskId])],
      };

    case 'spent':
      return { costs: { ...item.costs, [event.run]: event } };

    case 'drafted':
      return { draft: event.commit, drafts: [...new Set([...item.drafts, event.ref])] };

    case 'attempted':
      return { attempts: [...item.attempts, event], unjudged: event, draft: undefined };

    case 'checked':
      return { checks: [...item.checks, event] };

    case 'reviewed':
      return { reviews: [...item.reviews, event] };

    case 'rejected':
      return afterRejection(item, event);

    case 'asked': {
      const { agent, conversation } = event;
      // Its own question is nothing new to it, but a reply that came meanwhile is.
      const heard = item.heard === item.messages.length ? item.heard + 1 : item.heard;
      return {
        ...enter('asking', event),
        messages: [...item.messages, event],
        heard,
        next: { agent, conversation },
      };
    }

    case 'paused':
      return enter('paused', event);

    case 'stuck':
      return { ...enter('stuck', event), next: undefined, approval: undefined };

    case 'released':
      return enter('queued', event);

    case 'delivered':
      return {
        ...enter('in review'),
        deliveries: [...item.deliveries, event],
        branch: event.branch,
        answered: item.heard,
        next: { agent: event.agent, conversation: item.attempts.at(-1)?.conversation },
        ...{ unjudged: undefined, draft: undefined, approval: undefined, merging: undefined, rejections: [] },
      };

    case 'moved': {
      const { base, onto, checked, tip, byHand } = event;
      return { branch: { base, onto, checked, tip }, deliveries: byHand ? asChanged(item) : item.deliveries };
    }

    case 'replied':
      return afterReply(item, event);

    case 'approved':
      return { ...enter('queued'), approval: event, unjudged: event.waives && item.attempts.at(-1) };

    case 'reassigned':
      return { ...enter('queued'), next: { agent: event.agent, isOrder: true }, unjudged: undefined };

    case 'merging':
      return { merging: event };

    case 'merged':
      return enter('merged', event);

    case 'dropped':
      return { ...enter('dropped', event), unjudged: undefined, approval: undefined, next: undefined };

    case 'rated':
      return { untaught: [...item.untaught.filter(({ taskId }) => taskId !== event.taskId), event] };

    case 'pull_request_wanted':
      return { wantsPullRequest: true };

    case 'proposed':
      return { pullRequest: event };

    case 'pull_request_closed':
      return { pullRequest: undefined };

    case 'task_ended':
      return { openTasks: item.openTasks.filter((taskId) => taskId !== event.taskId) };

    case 'taught':
      return {
        untaught: item.untaught.filter(
          ({ taskId, quality }) => taskId !== event.taskId || quality !== event.quality,
        ),
      };

    case 'told':
      return { told: event.revision };
  }
}

function enter(state: State, cause?: Item['cause']): Partial<Item> {
  return { state, cause };
}

function afterRejection(item: Item, { taskId, number, reason }: EventOf<'rejected'>): Partial<Item> {
  const attempts = item.attempts.map((attempt) =>
    attempt.taskId === taskId && attempt.number === number ? { ...attempt, rejection: reason } : attempt,
  );
  return { attempts, rejections: [...item.rejections, reason], unjudged: undefined };
}

function afterReply(item: Item, reply: EventOf<'replied'>): Partial<Item> {
  const messages = [...item.messages, reply];
  const deliveries = reply.source === 'check' ? item.deliveries : asChanged(item);
  if (item.state === 'running') return { messages, deliveries };

  const queued = { ...enter('queued'), messages, deliveries, rejections: [], approval: undefined };
  if (reply.source === 'revert') {
    const fresh = { branch: undefined, pullRequest: undefined, merging: undefined, next: undefined };
    const reverted = item.deliveries.map((delivery) => ({ ...delivery, wasReverted: true }));
    return { ...queued, ...fresh, deliveries: reverted, unjudged: undefined, draft: undefined };
  }

  // Work that was finished before the reply is where the next attempt begins.
  return { ...queued, unjudged: undefined, draft: item.unjudged?.commit ?? item.draft };
}

function asChanged({ deliveries }: Item): Item['deliveries'] {
  return deliveries.map((delivery) =>
    delivery === deliveries.at(-1) ? { ...delivery, wasChanged: true } : delivery,
  );
}

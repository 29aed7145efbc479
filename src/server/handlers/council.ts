import { setImmediate as breathe } from 'node:timers/promises';
import { matcherOf } from '../../base/search.js';
import type { Waiting } from '../../council/council.js';
import { fold } from '../../council/deliberation/apply.js';
import { type Decision, decisionOf } from '../../council/deliberation/decision.js';
import type { ListQuery, Summary } from '../../council/store.js';
import type { councilRoutes } from '../api/council-routes.js';
import type { Call, Handlers } from '../context.js';
import { untilAtRest } from '../follow-task.js';
import { streamEvents } from './events.js';
import { asItemOrder } from './work.js';

/** More than any page holds. */
const SEARCH_BATCH = 1000;

export const councilHandlers: Handlers<typeof councilRoutes> = {
  async tasks({ search, since = 0, until = Number.POSITIVE_INFINITY, ...query }, call) {
    const position = await call.council.feedEnd();
    const matches = matcherOf(search);
    const isWanted = ({ id, title, openedAt }: Summary) =>
      openedAt >= since && openedAt < until && matches(id, title);

    return { ...(await page(query, call, isWanted)), position };
  },

  submit: ({ wait, ...task }, call) => start(call, wait, (waiting) => call.council.submit(task, waiting)),
  ask: ({ wait, ...question }, call) => start(call, wait, (waiting) => call.council.ask(question, waiting)),

  task: ({ taskId }, { council }) => council.decision(taskId),

  async trace({ taskId, after }, { council }) {
    const events = await council.trace(taskId);
    return { decision: decisionOf(fold(events)), events: events.slice(after) };
  },

  events: streamEvents,

  cancel: async ({ taskId, note }, call) =>
    (await asItemOrder('cancelItem', { taskId, note }, call)) ??
    call.council.cancel(taskId, { by: call.caller.name, note }),

  verify: ({ taskId }, { council }) => council.verify(taskId),

  async evidence({ taskId, format }, { council }) {
    const [type, ending] =
      format === 'csv' ? ['text/csv; charset=utf-8', 'csv'] : ['application/json', 'json'];
    const headers = {
      'content-type': type,
      'content-disposition': `attachment; filename=evidence.${ending}`,
    };

    return new Response(await council.export(taskId, format), { headers });
  },

  publicKey: async (_, { council }) => ({ pem: council.publicKey() }),

  replay: ({ taskId, ...whatIf }, { council }) => council.replay(taskId, whatIf),

  async escalations({ before, limit }, { council }) {
    const found = await council.waitingTasks({ before, limit: limit + 1 });
    const waiting = found.slice(0, limit);

    return {
      escalations: waiting.flatMap(({ escalations }) => escalations),
      tasks: waiting.map(({ summary }) => summary),
      next: found.length > limit ? waiting.at(-1)?.summary.number : undefined,
    };
  },

  approve: async ({ wait, ...ruling }, call) =>
    (await asItemOrder('approveItem', ruling, call)) ??
    start(call, wait, (waiting) => call.council.approve(signed(ruling, call), waiting)),

  reject: async (ruling, call) =>
    (await asItemOrder('rejectItem', ruling, call)) ?? call.council.reject(signed(ruling, call)),

  reassign: async ({ wait, ...ruling }, call) =>
    (await asItemOrder('reassignItem', ruling, call)) ??
    start(call, wait, (waiting) => call.council.reassign(signed(ruling, call), waiting)),

  reportOutcome: async ({ wait, ...outcome }, call) =>
    (await asItemOrder('rateItem', outcome, call)) ??
    start(call, wait, (waiting) => call.council.reportOutcome(signed(outcome, call), waiting)),
};

/** Reads back through the store until the page is full. */
async function page(
  { limit, status, before }: ListQuery & { limit: number },
  { council, ended }: Call,
  isWanted = (_: Summary) => true,
) {
  let batch = await council.list({ status, before, limit: limit + 1 });
  const found = batch.filter(isWanted);

  while (found.length <= limit && batch.length > limit && !ended.aborted) {
    await breathe();
    batch = await council.list({ status, before: batch.at(-1)?.number, limit: SEARCH_BATCH });
    found.push(...batch.filter(isWanted));
  }

  const tasks = found.slice(0, limit);
  return { tasks, next: found.length > limit ? tasks.at(-1)?.number : undefined };
}

/** For all that may set agents to work. */
async function start(call: Call, wait: boolean, work: (waiting: Waiting) => Promise<Decision>) {
  const decision = await call.intake.admit(() => work({ wait: false }));
  return wait ? untilAtRest(decision.id, call) : decision;
}

/** The record names the token's holder. A request cannot name anyone else. */
function signed<Ruling>(ruling: Ruling, { caller }: Call): Ruling & { by: string } {
  return { ...ruling, by: caller.name };
}

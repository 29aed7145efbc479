import type { Waiting } from '../../council/council.js';
import { fold } from '../../council/deliberation/apply.js';
import { type Decision, decisionOf } from '../../council/deliberation/decision.js';
import type { ListQuery } from '../../council/store.js';
import type { councilRoutes } from '../api/council-routes.js';
import type { Call, Handlers } from '../context.js';
import { untilAtRest } from '../follow-task.js';
import { streamEvents } from './events.js';

export const councilHandlers: Handlers<typeof councilRoutes> = {
  async tasks(query, call) {
    const position = await call.council.feedEnd();
    return { ...(await page(query, call)), position };
  },

  submit: ({ wait, ...task }, call) => start(call, wait, (waiting) => call.council.submit(task, waiting)),
  ask: ({ wait, ...question }, call) => start(call, wait, (waiting) => call.council.ask(question, waiting)),

  task: ({ taskId }, { council }) => council.decision(taskId),

  async trace({ taskId, after }, { council }) {
    const events = await council.trace(taskId);
    return { decision: decisionOf(fold(events)), events: events.slice(after) };
  },

  events: streamEvents,

  cancel: ({ taskId, note }, { council, caller }) => council.cancel(taskId, { by: caller.name, note }),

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

  async escalations(query, call) {
    const { tasks, next } = await page({ ...query, status: 'escalated' }, call);
    const decisions = await Promise.all(tasks.map(({ id }) => call.council.decision(id)));
    return { escalations: decisions.flatMap(({ escalations }) => escalations), tasks, next };
  },

  approve: ({ wait, ...ruling }, call) =>
    start(call, wait, (waiting) => call.council.approve(signed(ruling, call), waiting)),

  reject: (ruling, call) => call.council.reject(signed(ruling, call)),

  reassign: ({ wait, ...ruling }, call) =>
    start(call, wait, (waiting) => call.council.reassign(signed(ruling, call), waiting)),

  reportOutcome: ({ wait, ...outcome }, call) =>
    start(call, wait, (waiting) => call.council.reportOutcome(signed(outcome, call), waiting)),
};

async function page({ limit, ...query }: ListQuery & { limit: number }, { council }: Call) {
  const found = await council.list({ ...query, limit: limit + 1 });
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

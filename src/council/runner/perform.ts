import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf } from '../../base/errors.js';
import { dollars } from '../../base/phrases.js';
import { check } from '../../base/validate.js';
import { type AgentEvent, AgentFailure, type BidRequest } from '../agent.js';
import { decisionOf } from '../deliberation/decision.js';
import type { Absent, Answered, Metered, Replies, Request } from '../deliberation/events.js';
import { openRun } from '../deliberation/runs.js';
import { type Deliberation, findPart } from '../deliberation/state.js';
import type { Ledger } from '../ledger/ledger.js';
import type { Setup } from '../options.js';
import { failureDetailsSchema, MAX_PROSE, prose, replySchemas, usageSchema } from '../replies.js';
import { isUnavailable } from '../store.js';
import { briefingFor } from './briefing.js';

/** For the hint, the ledger and the announcement, which are the council's own to answer. */
const SERVICE_DEADLINE_MS = 60_000;
/** Between tries at a store that is unavailable. */
export const RETRY_MS = 250;

const ROUNDING = 1e-9;

/** What comes back from a request: readings of what it costs, and then its end. */
export type Response = Metered | Answered | Absent;

export interface Staff extends Setup {
  currentLedger(): Promise<Ledger>;
}

function orAbstention<Reply>(schema: z.ZodType<Reply>): z.ZodType<Reply | null> {
  return schema.nullable().default(null);
}

const checkResult = z.union([
  z.boolean().transform((ok) => ({ ok })),
  z.object({ ok: z.boolean(), reason: prose.optional(), needsPerson: z.boolean().optional() }),
]);

const schemas: { [Name in keyof Replies]: z.ZodType<Replies[Name]> } = {
  ...replySchemas,
  bid: orAbstention(replySchemas.bid),
  vote: orAbstention(replySchemas.vote),
  check: checkResult,
  hint: orAbstention(prose),
  assess: z.custom<Replies['assess']>(),
  announce: z.unknown().transform(() => null),
};

/**
 * Makes one request, and calls `respond` with the reply or with why there is none. A reply that is no longer
 * wanted is passed on too, for the deliberation to note and ignore. Returns the function that calls the request off.
 */
export function perform(
  staff: Staff,
  state: Deliberation,
  request: Request,
  respond: (response: Response) => void,
): () => void {
  const controller = new AbortController();
  const deadlineMs = deadlineFor(staff, state, request);
  const absent = (why: Absent['why'], detail: string): Absent => {
    return { type: 'absent', ...request, why, detail: detail.slice(0, MAX_PROSE) };
  };

  const timer = setTimeout(() => {
    respond(absent('timeout', `no answer within ${deadlineMs} ms`));
    controller.abort(new DOMException('The deadline passed.', 'TimeoutError'));
  }, deadlineMs);

  let isAnswered = false;
  const limitUsd = openRun((findPart(state, request.subtask) ?? state).runs, request)?.limitUsd;

  const stopAtLimit = () => {
    if (isAnswered || controller.signal.aborted) return;

    clearTimeout(timer);
    respond({ ...absent('error', `it passed its limit of ${dollars(limitUsd ?? 0)}`), reachedLimit: true });
    controller.abort();
  };

  const onEvent = (event: AgentEvent) => {
    const usage = event.kind === 'usage' ? usageSchema.safeParse(event).data : undefined;
    if (!usage || isAnswered || controller.signal.aborted) return;

    respond({ type: 'metered', ...request, ...usage });
    // A turn later, so that a result which comes with its last reading is kept.
    if ((usage.costUsd ?? 0) > (limitUsd ?? Infinity) + ROUNDING) setImmediate(stopAtLimit);
  };

  const answer = async (): Promise<Answered | Absent | undefined> => {
    try {
      const reply = check(
        schemas[request.method],
        await call(staff, state, request, controller, { limitUsd, onEvent }),
        'the reply',
      );
      if (reply.ok) return { type: 'answered', ...request, reply: reply.value } as Answered;
      return absent('malformed', `${reply.problem.cause} ${reply.problem.remedy}`);
    } catch (error) {
      if (controller.signal.aborted) return undefined;

      const details = error instanceof AgentFailure ? failureDetailsSchema.safeParse(error.details).data : {};
      return {
        ...absent('error', messageOf(error)),
        ...details,
        ...(details?.fault && { setupFault: true }),
      };
    }
  };

  void answer().then((reply) => {
    isAnswered = true;
    clearTimeout(timer);
    if (reply) respond(reply);
  });

  return () => {
    clearTimeout(timer);
    if (!isAnswered) controller.abort();
  };
}

async function call(
  staff: Staff,
  state: Deliberation,
  request: Request,
  controller: AbortController,
  meter: Pick<BidRequest, 'limitUsd' | 'onEvent'>,
): Promise<unknown> {
  const { method } = request;
  if (method === 'assess') {
    return throughOutages(controller, async () => assess(await staff.currentLedger(), state, staff.now()));
  }
  if (method === 'announce') {
    return throughOutages(controller, () => staff.announce?.(decisionOf(state), controller.signal));
  }

  // A signal is made when it is first read, and weighs more than all the rest of a request.
  const briefing = {
    ...briefingFor(state, request),
    ...(request.agent !== undefined && meter),
    get signal() {
      return controller.signal;
    },
  };
  const id = request.agent ?? findPart(state, request.subtask)?.leader;
  const agent = staff.agents.find((each) => each.id === id);

  if (method === 'hint') return agent && staff.hint?.({ ...briefing, leader: agent } as never);
  if (method === 'check' && staff.check) return staff.check(briefing as never);
  if (method !== 'check' && agent?.[method]) return agent[method](briefing as never);

  const missing = method === 'check' ? 'a check' : `an agent ${id} that can ${method}`;
  throw new AgentFailure(`this council does not have ${missing}`, { setupFault: true });
}

/** Waits for a store to return, rather than elect without the agents' records or leave a lesson untaught. */
async function throughOutages<Result>(
  controller: AbortController,
  work: () => Result,
): Promise<Awaited<Result>> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!isUnavailable(error)) throw error;
    }
    await sleep(RETRY_MS, undefined, { signal: controller.signal });
  }
}

function assess(ledger: Ledger, { terms, task }: Deliberation, now: number): Replies['assess'] {
  const agents = terms.members.map(({ id }) => id);
  return task.subtasks.map(({ id, capability }) => ({
    subtask: id,
    records: ledger.trackRecords(agents, capability, now),
  }));
}

function deadlineFor(staff: Staff, state: Deliberation, { method, agent, subtask }: Request): number {
  if (method === 'assess' || method === 'hint' || method === 'announce') return SERVICE_DEADLINE_MS;

  const { timeoutsMs } = state.terms.policy;
  if (method === 'check') return timeoutsMs.check;

  const phase = method === 'plan' || method === 'argue' || method === 'vote' ? 'negotiate' : method;
  const deadline = staff.agents.find(({ id }) => id === agent)?.timeoutsMs?.[phase] ?? timeoutsMs[phase];

  const limit = method === 'execute' ? findPart(state, subtask)?.attempts.at(-1)?.limitMs : undefined;
  return Math.min(deadline, limit ?? deadline);
}

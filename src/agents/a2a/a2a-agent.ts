import { hash } from 'node:crypto';
import { Role } from '@a2a-js/sdk';
import {
  AgentFailure,
  type Bid,
  type BidRequest,
  type ExecuteRequest,
  type Result,
} from '../../council/agent.js';
import { hasSkill } from '../../council/names.js';
import { requireRoom, setupFault } from '../faults.js';
import { type ClosableAgent, Lifetime } from '../lifetime.js';
import { executePrompt } from '../prompts.js';
import { type A2aAgentSettings, addressOf } from '../settings.js';
import { dial, type Peer } from './dial.js';
import { type Exchanged, exchange } from './exchange.js';
import { isLong, type Method, newMessage } from './extension.js';

type Asked = Pick<BidRequest, 'signal' | 'onEvent'>;

const DIAL_MS = 3000;
const LIST_TOOLS_MS = 10_000;
/** The bid of a plain agent in the one task during which it comes back. */
const EVEN_CHANCE = 0.5;

/**
 * An agent at an A2A address. Its methods and skills follow its card, which is read again after it was down.
 * The council validates the replies, so they are passed on as they come.
 */
export async function a2aAgent({ a2a, ...member }: A2aAgentSettings): Promise<ClosableAgent> {
  const address = addressOf(a2a);
  const lifetime = new Lifetime();

  let known = await dial(address, AbortSignal.timeout(DIAL_MS)).catch(() => undefined);
  let isDown = !known;

  const skills = () => member.skills ?? known?.skills ?? [];
  /** Until its card is read it may offer anything, so that being down never costs a reviewer its veto. */
  const offers = (method: Method) => !known || (known.offer?.methods.includes(method) ?? false);

  // An agent that starts after us is usually known by the time that a task needs it.
  const redial = setInterval(() => {
    if (known) clearInterval(redial);
    else withPeer(AbortSignal.timeout(DIAL_MS), async () => {}).catch(() => {});
  }, DIAL_MS).unref();

  function withPeer<Value>(signal: AbortSignal, use: (peer: Peer, signal: AbortSignal) => Promise<Value>) {
    return lifetime.run(signal, async (signal) => {
      try {
        if (isDown || !known) known = await dial(address, signal);
        isDown = false;
        return await use(known, signal);
      } catch (error) {
        signal.throwIfAborted();
        const isItsOwnAnswer = error instanceof AgentFailure && !error.details.setupFault;
        isDown = !isItsOwnAnswer;
        throw error;
      }
    });
  }

  function turn<Reply>(method: Method) {
    return (request: Asked) =>
      withPeer(request.signal, async (peer, signal) => {
        if (!offers(method)) throw setupFault(`Its card does not offer to ${method}.`);
        return (await ask(peer, method, { ...request, signal })).reply as Reply;
      });
  }

  /** Also stands in for an agent that is down, so that it loses its bid rather than a round of the task. */
  function bid(request: BidRequest): Promise<Bid | undefined> {
    const { task } = request;

    return withPeer(request.signal, async (peer, signal) => {
      if (offers('bid')) return (await ask(peer, 'bid', { ...request, signal })).reply as Bid | undefined;

      const open = task.subtasks.filter(({ capability }) => hasSkill({ skills: skills() }, capability));
      return { confidence: EVEN_CHANCE, subtasks: open.map(({ id }) => id), costUsd: member.costUsd };
    });
  }

  const offered = <Reply>(method: Method) => (offers(method) ? turn<Reply>(method) : undefined);

  return {
    id: member.id,
    get skills() {
      return skills();
    },
    get costUsd() {
      return member.costUsd ?? known?.offer?.costUsd;
    },
    get actsOnce() {
      return known?.offer !== undefined;
    },
    get timeoutsMs() {
      return { ...known?.offer?.timeoutsMs, ...member.timeoutsMs };
    },
    get bid() {
      return isDown || offers('bid') ? bid : undefined;
    },
    get argue() {
      return offered<never>('argue');
    },
    get vote() {
      return offered<never>('vote');
    },
    get review() {
      return offered<never>('review');
    },
    get plan() {
      return offered<never>('plan');
    },
    get listTools() {
      const list = offered<never>('listTools');
      return list && (() => list({ signal: AbortSignal.timeout(LIST_TOOLS_MS) }));
    },

    async execute(request) {
      const costUsd = member.costUsd ?? known?.offer?.costUsd;
      if (costUsd !== undefined) requireRoom(member.id, costUsd, request);

      const result = await withPeer(request.signal, (peer, signal) => execute(peer, { ...request, signal }));
      return { costUsd: member.costUsd, ...result };
    },

    close() {
      clearInterval(redial);
      return lifetime.end();
    },
  };
}

function ask({ client }: Peer, method: Method, { signal, onEvent, ...request }: Asked): Promise<Exchanged> {
  const message = newMessage(Role.ROLE_USER, method, { method, request });
  return exchange(client, message, { signal, onEvent, isLong: isLong(method) });
}

async function execute({ client, offer }: Peer, full: ExecuteRequest): Promise<Result> {
  const { signal, onEvent, ...request } = full;
  const prompt = executePrompt(full);
  // A plain agent that drops repeated messages then honours the key too.
  const messageId = hash('sha256', `${request.idempotencyKey}\n${request.task.description}`);

  const message = newMessage(Role.ROLE_USER, prompt, offer && { method: 'execute', request }, { messageId });
  const { reply, output } = await exchange(client, message, { signal, onEvent, isLong: true });
  return { output, ...(reply as Partial<Result> | undefined) };
}

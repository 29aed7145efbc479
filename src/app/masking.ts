import { messageOf } from '../base/errors.js';
import type { Secrets } from '../base/secrets.js';
import { type Agent, AgentFailure, type BidRequest } from '../council/agent.js';
import { Council } from '../council/council.js';
import type { Setup } from '../council/options.js';
import type { CouncilStore } from '../council/store.js';

// Text is masked where it comes in, so no record, prompt, export or webhook can hold a secret.

const REQUESTS: PropertyKey[] = ['bid', 'argue', 'vote', 'execute', 'review', 'plan'];

/** The same agent, with secrets masked in what it is asked, and in its replies, events and failures. */
export function masked<Member extends Agent>(agent: Member, secrets: Secrets): Member {
  async function ask(method: (request: BidRequest) => unknown, request: BidRequest) {
    const onEvent: BidRequest['onEvent'] =
      request.onEvent && ((event) => request.onEvent?.(secrets.maskAll(event)));

    try {
      return secrets.maskAll(await method.call(agent, { ...secrets.maskAll(request), onEvent }));
    } catch (error) {
      if (request.signal.aborted && !(error instanceof AgentFailure)) throw error;

      const details = error instanceof AgentFailure ? error.details : {};
      throw new AgentFailure(secrets.mask(messageOf(error)), secrets.maskAll(details));
    }
  }

  // Not a copy: which methods an agent has may change, as when a remote one comes back.
  return new Proxy(agent, {
    get(_, name) {
      const value = Reflect.get(agent, name);
      if (typeof value !== 'function' || !REQUESTS.includes(name)) return value;
      return (request: BidRequest) => ask(value as (request: BidRequest) => unknown, request);
    },
  });
}

/** A council that masks secrets in what its callers give it: tasks, questions and notes. */
export class MaskingCouncil extends Council {
  readonly #mask: Secrets['maskAll'];

  constructor(store: CouncilStore, setup: Setup, secrets: Secrets) {
    super(store, setup);
    this.#mask = secrets.maskAll;
  }

  override submit(...given: Parameters<Council['submit']>) {
    return super.submit(...this.#mask(given));
  }

  override ask(...given: Parameters<Council['ask']>) {
    return super.ask(...this.#mask(given));
  }

  override cancel(...given: Parameters<Council['cancel']>) {
    return super.cancel(...this.#mask(given));
  }

  override approve(...given: Parameters<Council['approve']>) {
    return super.approve(...this.#mask(given));
  }

  override reject(...given: Parameters<Council['reject']>) {
    return super.reject(...this.#mask(given));
  }

  override reassign(...given: Parameters<Council['reassign']>) {
    return super.reassign(...this.#mask(given));
  }

  override reportOutcome(...given: Parameters<Council['reportOutcome']>) {
    return super.reportOutcome(...this.#mask(given));
  }
}

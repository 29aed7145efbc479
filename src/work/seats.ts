import { messageOf } from '../base/errors.js';
import { type Agent, AgentFailure, type BidRequest, type Spent } from '../council/agent.js';
import type { CheckRequest, CheckResult } from '../council/options.js';
import { check, lead, type Running, review } from './attempt.js';
import type { Share } from './budget.js';
import type { Round } from './item.js';
import { isMachineFault } from './machine-faults.js';
import { type Charge, leaderLimit, metered, priceOf, reviewersToAsk, reviewLimits } from './meter.js';
import type { Member, Ports } from './ports/ports.js';
import type { Rests } from './rests.js';

/** Of an item's money, an election may take this much. */
const ELECTION_PART = 0.25;

const OUT_OF_MONEY = 'What is left of the cap does not cover its next step.';

export interface Terms {
  /** The files that the backlog lists for the item. */
  listed: readonly string[];
  onto: string[];
  /** Those who are awake, and whom the share can pay. */
  leaders: readonly Member[];
  share: Share;
  rests: Rests;
  /** Stops the agents, keeps their edits and gives up the claim. */
  signal: AbortSignal;
}

export interface Pause {
  why: string;
  until?: number;
}

/** The round that the agents are seated for. */
interface RunningRound {
  id: string;
  round: Round;
  /** As it stands now. */
  item(): Promise<Running>;
  beforeAttempt(): Promise<void>;
  /** Pauses the item, and ends the council's task. */
  pause(pause: Pause): Promise<void>;
}

/** The agents and the check as one round's council sees them: at work in workspaces, and within the share. */
export class Seats {
  readonly #ports: Ports;
  readonly #terms: Terms;
  readonly #running: RunningRound;

  /** The requests under way. One that is called off still has its edits and its cost to store. */
  readonly #busy = new Set<Promise<unknown>>();
  readonly #reviewLimits = new Map<number, Map<string, number>>();

  constructor(ports: Ports, terms: Terms, running: RunningRound) {
    this.#ports = ports;
    this.#terms = terms;
    this.#running = running;
  }

  seat(agent: Agent): Agent {
    const { id, skills, costUsd, timeoutsMs, bid, argue, vote, listTools } = agent;
    const member = this.#ports.team.members.find((each) => each.id === id) as Member;
    const mayLead = this.#running.round.leaders.includes(id);
    const isExcused = this.#running.round.excused.includes(id);

    return {
      ...{ id, skills, costUsd, timeoutsMs },
      listTools: listTools?.bind(agent),
      bid: mayLead && bid ? (request) => this.#elect(member, request, bid.bind(agent)) : undefined,
      argue: mayLead && argue ? (request) => this.#elect(member, request, argue.bind(agent)) : undefined,
      vote: vote && ((request) => this.#elect(member, request, vote.bind(agent))),
      execute: (request) => this.#lead(member, request),
      review:
        member.reviews && agent.review && !isExcused ? (request) => this.#review(member, request) : undefined,
    };
  }

  /** A check that the machine has kept from its end is made again later. Any other failure of it wants a person. */
  check(request: CheckRequest): Promise<CheckResult> {
    const { listed, rests } = this.#terms;
    const { id, item, pause } = this.#running;

    return this.#track(async () => check(this.#ports, await item(), listed, request)).catch(async (error) => {
      if (isMachineFault(error) && !request.signal.aborted)
        await pause({ why: this.#ports.mask(messageOf(error)), until: rests.rest(id) });
      throw error;
    });
  }

  /** Resolves when the requests that are under way now have ended. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#busy);
  }

  #elect<Request extends BidRequest, Reply extends { spent?: Spent } | undefined>(
    member: Member,
    request: Request,
    ask: (request: Request) => Reply | Promise<Reply>,
  ): Promise<Reply> {
    const limitUsd = (this.#terms.share.availableUsd * ELECTION_PART) / this.#ports.team.members.length;
    return this.#track(() => metered(this.#ports, this.#charge(member, 'election', limitUsd), request, ask));
  }

  #lead(member: Member, request: Parameters<Agent['execute']>[0]) {
    const { team } = this.#ports;
    const { share } = this.#terms;
    const earlier = this.idle();

    return this.#workOrPause(member, request.signal, async (asAgent) => {
      await earlier;
      await this.#running.beforeAttempt();

      const item = await this.#running.item();
      if (!share.covers(priceOf(team, item, member))) throw new OutOfMoney();

      return lead(this.#ports, item, member.id, request, (agent, briefed) => {
        const charge = this.#charge(member, 'attempt', leaderLimit(team, member, share));
        return asAgent(metered(this.#ports, charge, briefed, (each) => agent.execute(each)));
      });
    });
  }

  #review(member: Member, request: Parameters<NonNullable<Agent['review']>>[0]) {
    const { team } = this.#ports;
    const { share } = this.#terms;

    return this.#workOrPause(member, request.signal, async (asAgent) => {
      const item = await this.#running.item();

      if (!this.#reviewLimits.has(request.attempt)) {
        const reviewers = reviewersToAsk(team, item, item.attempts.at(-1)?.agent ?? '');
        if (!share.covers(reviewers.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0)))
          throw new OutOfMoney();
        this.#reviewLimits.set(request.attempt, reviewLimits(reviewers, share));
      }

      return review(this.#ports, item, member.id, request, (agent, briefed) => {
        const charge = this.#charge(
          member,
          'review',
          this.#reviewLimits.get(request.attempt)?.get(member.id) ?? 0,
        );
        const ask =
          agent.review?.bind(agent) ?? (() => Promise.reject(new Error(`${member.id} does not review.`)));
        return asAgent(metered(this.#ports, charge, briefed, ask));
      });
    });
  }

  /**
   * Only an agent's own failure or question reaches the council. The cap, a provider's fault, or a fault of git or the
   * set-up pauses the item instead, and costs no reputation and no attempt.
   */
  #workOrPause<Reply>(
    member: Member,
    signal: AbortSignal,
    work: (asAgent: <Value>(reply: Promise<Value>) => Promise<Value>) => Promise<Reply>,
  ): Promise<Reply> {
    let ownFailure: unknown;
    const asAgent = <Value>(reply: Promise<Value>) =>
      reply.catch((error) => {
        ownFailure = error;
        throw error;
      });

    const working = this.#track(() => work(asAgent));
    return working.then(
      (reply) => {
        this.#terms.rests.recover(member.id);
        return reply;
      },
      async (error) => {
        const pause = signal.aborted ? undefined : this.#pauseFor(member, error, error === ownFailure);
        if (pause) await this.#running.pause(pause);
        throw error;
      },
    );
  }

  #pauseFor({ id }: Member, error: unknown, isOwn: boolean): Pause | undefined {
    const { share, rests } = this.#terms;
    const { reachedLimit, setupFault, fault, isQuestion } =
      error instanceof AgentFailure ? error.details : {};
    const said = this.#ports.mask(messageOf(error));

    if (error instanceof OutOfMoney) return { why: OUT_OF_MONEY };
    if (reachedLimit && share.ranOut)
      return { why: `${id} was stopped at the cap. What it had done is kept.` };
    if (setupFault && !reachedLimit)
      return { why: `${id} cannot be had: ${said}`, until: rests.rest(id, fault) };
    return isOwn || isQuestion ? undefined : { why: said, until: rests.rest(this.#running.id) };
  }

  #charge(member: Member, purpose: Charge['purpose'], limitUsd: number): Charge {
    return { item: this.#running.id, member, purpose, share: this.#terms.share, limitUsd };
  }

  #track<Value>(work: () => Promise<Value>): Promise<Value> {
    const working = work().finally(() => this.#busy.delete(working));
    this.#busy.add(working);
    return working;
  }
}

class OutOfMoney extends Error {}

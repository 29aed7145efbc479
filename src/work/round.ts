import { messageOf } from '../base/errors.js';
import { type Agent, AgentFailure, type BidRequest, type Spent } from '../council/agent.js';
import type { Council } from '../council/council.js';
import type { Decision } from '../council/deliberation/decision.js';
import type { DeliberationEvent } from '../council/deliberation/events.js';
import { narrate } from '../council/narrate.js';
import { check, lead, type Running, review, SECRET_OBJECTION } from './attempt.js';
import { startOf } from './branches.js';
import type { Share } from './budget.js';
import { deliver } from './delivery.js';
import { mayBeExcused } from './dispatch.js';
import { decisionOn, withCouncil } from './effects.js';
import { checkOf, type Item, type Round } from './item.js';
import { type Charge, leaderLimit, metered, priceOf, reviewersToAsk, reviewLimits } from './meter.js';
import type { Member, Ports } from './ports/ports.js';
import type { Rests } from './rests.js';
import { type Input, overrulesCouncil } from './step.js';

/** How soon a person's order from another process stops the agents. */
const WATCH_MS = 250;
/** Of an item's money, an election may take this much. */
const ELECTION_PART = 0.25;
/** An objection by this code was the quorum's. */
export const QUORUM_OBJECTION = 'reviews';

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

/** Runs one round of a claimed item, until the item rests. The caller holds its lock. */
export async function runRound(ports: Ports, item: Item, terms: Terms): Promise<void> {
  const latest = item.round?.taskId;
  const earlier = latest ? await withCouncil(ports, (council) => decisionOn(council, latest)) : undefined;
  const awaitsDelivery = earlier?.status === 'committed' && item.unjudged?.taskId === earlier.id;
  const goesOn = item.state === 'running' || overrulesCouncil(item) || awaitsDelivery;

  const round = goesOn && item.round ? item.round : await newRound(ports, item, terms);
  await new RoundRunner(ports, item.id, round, terms).run(item, goesOn ? earlier : undefined);
}

/** Whether the council has finished with the item, so that all that is left costs nothing. */
export async function isDecided(ports: Ports, item: Item): Promise<boolean> {
  const { state, round, approval, unjudged } = item;
  if (overrulesCouncil(item) && approval?.of === 'change') return true;
  if (!round || (state !== 'running' && !unjudged)) return false;

  const status = (await withCouncil(ports, (council) => decisionOn(council, round.taskId)))?.status;
  return state === 'running'
    ? status !== undefined && status !== 'running'
    : status === 'committed' && unjudged?.taskId === round.taskId;
}

async function newRound(ports: Ports, item: Item, { onto, leaders, rests }: Terms): Promise<Round> {
  const isCarried = (item.unjudged ?? item.account) !== undefined;

  return {
    taskId: `work.${item.id}.${ports.randomName()}`,
    start: isCarried && item.round ? item.round.start : await startOf(ports, item, onto),
    leaders: leaders.map(({ id }) => id),
    excused: ports.team.members
      .filter(({ id }) => mayBeExcused(ports.team, item, id, rests))
      .map(({ id }) => id),
    maxAttempts:
      item.next?.isOrder || item.approval ? 1 : Math.max(1, ports.team.maxAttempts - item.attemptsUsed),
  };
}

/** Seats a council whose agents work in workspaces and within the share, and records how its task ends. */
class RoundRunner {
  readonly #ports: Ports;
  readonly #id: string;
  readonly #round: Round;
  readonly #terms: Terms;

  #council!: Council;
  /** The requests under way. One that is called off still has its edits and its cost to store. */
  readonly #busy = new Set<Promise<unknown>>();
  readonly #reviewLimits = new Map<number, Map<string, number>>();
  #isStopped = false;

  constructor(ports: Ports, id: string, round: Round, terms: Terms) {
    this.#ports = ports;
    this.#id = id;
    this.#round = round;
    this.#terms = terms;
  }

  async run(item: Item, earlier: Decision | undefined): Promise<void> {
    const { team } = this.#ports;
    const { listed, signal } = this.#terms;

    this.#council = await team.openCouncil({
      agents: (await team.agents()).map((agent) => this.#seat(agent)),
      check: (request) => this.#track(async () => check(this.#ports, await this.#item(), listed, request)),
      onEvent: (event) => this.#transcribe(event),
      leaders: this.#round.leaders,
      maxAttempts: this.#round.maxAttempts,
      skipsReviews: item.approval?.waives?.includes(QUORUM_OBJECTION),
    });

    const watch = setInterval(() => {
      const look = signal.aborted
        ? this.#stop({ type: 'released', why: 'It was interrupted.' })
        : this.#stopIfOrdered();
      // What fails here is tried again at the next look.
      look.catch(() => undefined);
    }, WATCH_MS);

    try {
      const decision = await this.#deliberate(item, earlier);
      await Promise.allSettled(this.#busy);
      if (decision) await this.#settle(decision);
    } finally {
      clearInterval(watch);
      await this.#council.close();
      await Promise.allSettled(this.#busy);
    }
  }

  /** Nothing if a person's order came first. */
  async #deliberate(item: Item, earlier: Decision | undefined): Promise<Decision | undefined> {
    const { items, backlog, team } = this.#ports;
    const { taskId } = this.#round;
    const description = earlier?.task.description ?? (await backlog.brief(item.id));

    if (item.state !== 'running') {
      const started = { ...this.#round, type: 'started' } as const;
      if (!(await items.giveIfUnchanged(item, started))) return undefined;
    }

    if (overrulesCouncil(item) && (await this.#awaitsApproval(item))) {
      return this.#council.approve({ taskId, by: item.approval?.by, note: item.approval?.note });
    }

    const subtasks = earlier?.task.subtasks ?? [
      { id: item.id, capability: team.capability, description: item.title },
    ];
    return this.#council.submit({ id: taskId, description, subtasks });
  }

  /** False where a run that died had passed it on already. */
  async #awaitsApproval({ approval }: Item): Promise<boolean> {
    const events = await this.#council.trace(this.#round.taskId);
    const isPassedOn = events.some(({ type, at }) => type === 'approved' && at >= (approval?.at ?? 0));
    return !isPassedOn && (await this.#council.decision(this.#round.taskId)).status === 'escalated';
  }

  async #settle(decision: Decision): Promise<void> {
    await this.#noteRejections(decision);
    const item = await this.#item();
    if (item.state !== 'running') return;
    if (decision.status === 'committed') return deliver(this.#ports, item, decision, this.#council);

    await this.#ports.items.give(this.#id, endingOf(item, decision));
  }

  async #noteRejections({ id: taskId, subtasks }: Decision): Promise<void> {
    for (const [index, { verdict }] of (subtasks[0]?.attempts ?? []).entries()) {
      if (verdict?.kind !== 'rejected') continue;
      await this.#ports.items.give(this.#id, {
        type: 'rejected',
        taskId,
        number: index + 1,
        reason: verdict.detail,
      });
    }
  }

  /** The agent as the council sees it. */
  #seat(agent: Agent): Agent {
    const { id, skills, costUsd, timeoutsMs, bid, argue, vote, listTools } = agent;
    const member = this.#ports.team.members.find((each) => each.id === id) as Member;
    const mayLead = this.#round.leaders.includes(id);
    const isExcused = this.#round.excused.includes(id);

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
    const earlier = Promise.allSettled(this.#busy);

    return this.#workOrPause(member, request.signal, async (asAgent) => {
      await earlier;
      await this.#noteRejections(await this.#council.decision(this.#round.taskId));

      const item = await this.#item();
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
      const item = await this.#item();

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
        if (pause) await this.#stop({ type: 'paused', ...pause });
        throw error;
      },
    );
  }

  #pauseFor({ id }: Member, error: unknown, isOwn: boolean): { why: string; until?: number } | undefined {
    const { share, rests } = this.#terms;
    const { reachedLimit, setupFault, fault, isQuestion } =
      error instanceof AgentFailure ? error.details : {};
    const said = this.#ports.mask(messageOf(error));

    if (error instanceof OutOfMoney) return { why: OUT_OF_MONEY };
    if (reachedLimit && share.ranOut)
      return { why: `${id} was stopped at the cap. What it had done is kept.` };
    if (setupFault && !reachedLimit)
      return { why: `${id} cannot be had: ${said}`, until: rests.rest(id, fault) };
    return isOwn || isQuestion ? undefined : { why: said, until: rests.rest(this.#id) };
  }

  #charge(member: Member, purpose: Charge['purpose'], limitUsd: number): Charge {
    return { item: this.#id, member, purpose, share: this.#terms.share, limitUsd };
  }

  /** The item is told first, so that a crash in between leaves a task to end and not an item to guess at. */
  async #stop(input: Input): Promise<void> {
    if (!this.#isStopped) await this.#ports.items.give(this.#id, input);
    await this.#stopIfOrdered();
  }

  async #stopIfOrdered(): Promise<void> {
    const { state, round, cause } = await this.#ports.items.get(this.#id);
    if (state === 'running' || round?.taskId !== this.#round.taskId) return;

    this.#isStopped = true;
    const signed =
      cause?.type === 'dropped' ? { by: cause.by, note: cause.note } : { note: `The item is ${state}.` };
    await this.#council.cancel(this.#round.taskId, signed);
  }

  #track<Value>(work: () => Promise<Value>): Promise<Value> {
    const working = work().finally(() => this.#busy.delete(working));
    this.#busy.add(working);
    return working;
  }

  async #item(): Promise<Running> {
    return { ...(await this.#ports.items.get(this.#id)), round: this.#round };
  }

  #transcribe(event: DeliberationEvent): void {
    const line = event.type === 'opened' || event.type === 'concluded' ? undefined : narrate(event);
    if (!line) return;

    const entry = { kind: 'step', at: event.at, text: `${line.verb}: ${line.text}` } as const;
    // The council has stored the event itself, so a transcript that lacks it loses nothing.
    this.#ports.items.store.transcribe(this.#id, entry).catch(() => undefined);
  }
}

class OutOfMoney extends Error {}

function endingOf(item: Item, { status, reason, detail = '', escalations }: Decision): Input {
  const { account, attempts } = item;
  if (status !== 'escalated') return { type: 'paused', why: `Its task was ended. ${detail}`.trim() };

  if (reason === 'question' && account?.question) {
    return {
      type: 'asked',
      agent: account.agent,
      question: account.question,
      conversation: account.conversation,
    };
  }

  const kind = escalations[0]?.onApproval?.kind;
  const holdsSecret = checkOf(item, attempts.at(-1)?.commit)?.objections.some(
    ({ code }) => code === SECRET_OBJECTION,
  );
  if (kind === 'commit' && holdsSecret) return { type: 'stuck', why: detail };

  return { type: 'stuck', why: detail, approvable: kind && (kind === 'commit' ? 'change' : 'attempt') };
}

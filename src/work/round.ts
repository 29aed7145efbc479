import type { Council } from '../council/council.js';
import type { Decision } from '../council/deliberation/decision.js';
import type { DeliberationEvent } from '../council/deliberation/events.js';
import { narrate } from '../council/narrate.js';
import { type Running, SECRET_OBJECTION } from './attempt.js';
import { startOf } from './branches.js';
import { deliver } from './delivery.js';
import { mayBeExcused } from './dispatch.js';
import { decisionOn, withCouncil } from './effects.js';
import { checkOf, type Item, type Round } from './item.js';
import { persistently } from './machine-faults.js';
import type { Ports } from './ports/ports.js';
import { type Pause, Seats, type Terms } from './seats.js';
import { type Input, overrulesCouncil } from './step.js';

/** How soon a person's order from another process stops the agents. */
const WATCH_MS = 250;
/** An objection by this code was the quorum's. */
export const QUORUM_OBJECTION = 'reviews';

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

/** Has a council deliberate on the item, stops it when a person says so, and records how its task ends. */
class RoundRunner {
  readonly #ports: Ports;
  readonly #id: string;
  readonly #round: Round;
  readonly #terms: Terms;

  #council!: Council;
  #isStopped = false;

  constructor(ports: Ports, id: string, round: Round, terms: Terms) {
    this.#ports = ports;
    this.#id = id;
    this.#round = round;
    this.#terms = terms;
  }

  async run(item: Item, earlier: Decision | undefined): Promise<void> {
    const { team } = this.#ports;
    const { signal } = this.#terms;
    const seats = new Seats(this.#ports, this.#terms, {
      id: this.#id,
      round: this.#round,
      item: () => this.#item(),
      beforeAttempt: async () => this.#noteRejections(await this.#council.decision(this.#round.taskId)),
      pause: (pause) => this.#pause(pause),
    });

    this.#council = await team.openCouncil({
      agents: (await team.agents()).map((agent) => seats.seat(agent)),
      check: (request) => seats.check(request),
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
      await seats.idle();
      if (decision) await this.#settle(decision);
    } finally {
      clearInterval(watch);
      await this.#council.close();
      await seats.idle();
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

  /** The item is told first, so that a crash in between leaves a task to end and not an item to guess at. */
  async #stop(input: Input): Promise<void> {
    if (!this.#isStopped) await this.#ports.items.give(this.#id, input);
    await this.#stopIfOrdered();
  }

  /** If even that cannot be stored, the council is closed, so that it does not take the fault for an agent's. */
  async #pause(pause: Pause): Promise<void> {
    await persistently(() => this.#stop({ type: 'paused', ...pause })).catch(() => this.#council.close());
  }

  async #stopIfOrdered(): Promise<void> {
    const item = await this.#ports.items.get(this.#id);
    // Its task goes on elsewhere, so only the agents here are stopped.
    if (this.#ports.items.isLost(item)) return this.#council.close();

    const { state, round, cause } = item;
    if (state === 'running' || round?.taskId !== this.#round.taskId) return;

    this.#isStopped = true;
    const signed =
      cause?.type === 'dropped' ? { by: cause.by, note: cause.note } : { note: `The item is ${state}.` };
    await this.#council.cancel(this.#round.taskId, signed);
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

import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { FormicaryError, messageOf } from '../base/errors.js';
import { validate } from '../base/validate.js';
import { fold } from './deliberation/apply.js';
import { type Decision, decisionOf } from './deliberation/decision.js';
import type { Signature } from './deliberation/events.js';
import type { Wish } from './deliberation/interventions.js';
import { type Cap, takenUsd } from './deliberation/resumption.js';
import { forgedRuling } from './evidence/rulings.js';
import { GENERAL } from './names.js';
import type { Setup } from './options.js';
import { Records, unknownTask } from './records.js';
import { prose } from './replies.js';
import type { Session } from './runner/session.js';
import { Sessions } from './runner/sessions.js';
import type { CouncilStore } from './store.js';
import { nameSchema, type Task, type TaskInput, taskInputSchema } from './task.js';
import { isAtHome, refuseOtherTask, refuseOtherVenue, termsFor } from './terms.js';

export interface Question {
  id?: string;
  question: string;
  /** Whose record on what weighs the positions. */
  capability?: string;
}

/** `subtaskId` may be left out where only one subtask could be meant. */
export interface Ruling extends Signature {
  taskId: string;
  subtaskId?: string;
  /** The attempt that the person saw, as the escalation gave it. If there has been another since, the ruling is refused. */
  attempt?: number;
}

export interface Waiting {
  /** With `false`, the call resolves once it is stored, and the task goes on behind it. */
  wait?: boolean;
}

const questionSchema = z.strictObject({
  id: nameSchema.optional(),
  question: taskInputSchema.shape.description,
  capability: nameSchema.default(GENERAL),
});

const rulingSchema = z.strictObject({
  taskId: nameSchema,
  subtaskId: nameSchema.optional(),
  attempt: z.int().nonnegative().optional(),
  by: nameSchema.optional(),
  note: prose.optional(),
});
const resumptionSchema = z.strictObject({ maxUsd: z.number().nonnegative().optional() });
const reassignmentSchema = rulingSchema.extend({ agent: nameSchema });
const outcomeSchema = rulingSchema.extend({ quality: z.number().min(0).max(1) });

/** Every method that returns a decision resolves when the task next comes to rest, on escalation too. */
export class Council extends Records {
  readonly #store: CouncilStore;
  readonly #setup: Setup;
  readonly #sessions: Sessions;
  #closing: Promise<void> | undefined;

  constructor(store: CouncilStore, setup: Setup) {
    super(store, setup.now, setup.teammates);
    this.#store = store;
    this.#setup = setup;
    this.#sessions = new Sessions(store, { ...setup, currentLedger: () => this.currentLedger() });
  }

  /**
   * The same id again joins the deliberation that it already has, in this process or another. If that one was
   * interrupted, it goes on under the budget given now.
   */
  async submit(input: TaskInput, waiting?: Waiting): Promise<Decision> {
    const { id = newTaskId(), ...task } = validate(taskInputSchema, input, 'the task');
    return this.#deliberate({ id, kind: 'task', ...task }, waiting);
  }

  /** The winning position is the output of the decision's one subtask. */
  async ask(input: Question, waiting?: Waiting): Promise<Decision> {
    const { id = newTaskId(), question, capability } = validate(questionSchema, input, 'the question');
    return this.#deliberate({ id, ...questionAsWork(question, capability) }, waiting);
  }

  /** Finishes what dead or closed processes left running. With `maxUsd` they take turns, and spend no more between them. */
  async resume(options: { maxUsd?: number } = {}): Promise<Decision[]> {
    const { maxUsd } = validate(resumptionSchema, options, 'the resumption');

    const ids: string[] = [];
    for (const id of await this.#store.claimable()) {
      if (!this.#sessions.has(id) && (await this.#mayTakeUp(id))) ids.push(id);
    }
    if (maxUsd === undefined) return (await Promise.all(ids.map((id) => this.#takeUp(id, {})))).flat();

    const decisions: Decision[] = [];
    const taken = async (id: string) => takenUsd(fold(await this.trace(id)));
    let left = maxUsd;

    for (const id of ids) {
      const before = await taken(id);
      decisions.push(...(await this.#takeUp(id, { moreUsd: Math.max(0, left) })));
      left -= Math.max(0, (await taken(id)) - before);
    }
    return decisions;
  }

  /** Aborts the agents at work. A task that is already over stays as it is. */
  async cancel(taskId: string, signature: Signature = {}): Promise<Decision> {
    const { by, note } = validate(rulingSchema, { ...signature, taskId }, 'the cancellation');
    return this.#intervene(taskId, { type: 'cancelled', by, note });
  }

  /** The ids of the tasks that this process is running, without those that it only follows. */
  running(): string[] {
    return this.#sessions.owned();
  }

  /** Does what the escalation's `onApproval` says. */
  async approve(ruling: Ruling, waiting?: Waiting): Promise<Decision> {
    const { taskId, ...wish } = validate(rulingSchema, ruling, 'the approval');
    return this.#intervene(taskId, { type: 'approved', ...wish }, waiting);
  }

  /** Ends an escalated task as `failed`. */
  async reject(ruling: Ruling): Promise<Decision> {
    const { taskId, ...wish } = validate(rulingSchema, ruling, 'the rejection');
    return this.#intervene(taskId, { type: 'rejected', ...wish });
  }

  /** Gives an escalated subtask one more attempt, by `agent`. The check and the quorum still apply. */
  async reassign(ruling: Ruling & { agent: string }, waiting?: Waiting): Promise<Decision> {
    const { taskId, ...wish } = validate(reassignmentSchema, ruling, 'the reassignment');
    return this.#intervene(taskId, { type: 'reassigned', ...wish }, waiting);
  }

  /** The truth about a subtask's latest result, in [0, 1]. It takes the verdict's place in the ledger. */
  async reportOutcome(outcome: Ruling & { quality: number }, waiting?: Waiting): Promise<Decision> {
    const { taskId, ...wish } = validate(outcomeSchema, outcome, 'the outcome');
    return this.#intervene(taskId, { type: 'outcome_reported', ...wish }, waiting);
  }

  /** Aborts the agents at work and rejects the calls that wait. Their tasks stay stored, to be resumed. */
  close(): Promise<void> {
    this.#closing ??= this.#sessions.close().then(() => this.#store.close());
    return this.#closing;
  }

  #deliberate(task: Task, waiting?: Waiting): Promise<Decision> {
    return this.#sessions.use(task.id, async (session) => {
      const state = await session.join(() => termsFor(task, this.#setup));
      if (state) refuseOtherTask(state.terms.task, task);
      if (state) refuseOtherVenue(state.task, this.#setup);

      session.capAt({ budget: task.budget });
      return this.#carryOn(task.id, session, waiting);
    });
  }

  /** A task with a forged ruling stays as it is, and `verify` names it. */
  async #mayTakeUp(taskId: string): Promise<boolean> {
    const events = await this.trace(taskId);
    return isAtHome(fold(events).task, this.#setup) && !(await forgedRuling(this.#store, events));
  }

  #takeUp(taskId: string, cap: Cap): Promise<Decision[]> {
    return this.#sessions.use(taskId, async (session) => {
      session.capAt(cap);
      return (await this.#store.claim(taskId)) ? [await this.#intervene(taskId)] : [];
    });
  }

  #intervene(taskId: string, wish?: Wish, waiting?: Waiting): Promise<Decision> {
    return this.#sessions.use(taskId, async (session) => {
      const state = await session.join();
      if (!state) throw unknownTask(taskId);

      refuseOtherVenue(state.task, this.#setup);
      if (wish) await session.grant(wish);

      return this.#carryOn(taskId, session, waiting);
    });
  }

  async #carryOn(taskId: string, session: Session, { wait = true }: Waiting = {}): Promise<Decision> {
    if (wait) return decisionOf(await session.untilArchived());

    this.#sessions.use(taskId, () => session.untilArchived()).catch(warnUnlessClosed);
    return this.decision(taskId);
  }
}

/** For work that nobody awaits. The task stays stored, so `resume` takes it up again. */
export function warnUnlessClosed(error: unknown): void {
  if (error instanceof FormicaryError && error.code === 'council_closed') return;
  process.emitWarning(`A task could not go on: ${messageOf(error)}`);
}

export function questionAsWork(question: string, capability: string): Omit<Task, 'id'> {
  return { kind: 'question', description: question, subtasks: [{ id: 'answer', capability, dependsOn: [] }] };
}

export function newTaskId(): string {
  return `t-${randomBytes(5).toString('hex')}`;
}

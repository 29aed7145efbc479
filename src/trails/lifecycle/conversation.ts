import { z } from 'zod';
import { dot, overlap, termsOf } from '../../base/similarity.js';
import { validate } from '../../base/validate.js';
import { declaredNames } from '../catalogue.js';
import { hintEntry, liveHintOf } from '../consult.js';
import { expire } from '../control/retention.js';
import { streams, type TaskEvent } from '../facts.js';
import {
  type ConversationKey,
  isId,
  OUTCOMES,
  type Outcome,
  type Prompt,
  promptSchema,
  tokensSchema,
} from '../inputs.js';
import { cleaned, type Scope } from '../scope.js';
import type { Entry } from '../store.js';
import type { Conversation, Turn, VerdictResult } from '../trails.js';
import { giveVerdict, leaving, resolveIdleTasks, resolving, updateBuffer, type Write } from './buffer.js';
import { classifyFollowUp } from './follow-up.js';
import { inferredFor, type OpenTask } from './open-task.js';

const loadedSchema = z.object({ capability: z.string(), tokens: tokensSchema });
const invokedSchema = z.object({
  capability: z.string(),
  callId: z.string().optional(),
  args: z.unknown().optional(),
});
const returnedSchema = invokedSchema.extend({ ok: z.boolean() });
const deliveredSchema = z.object({ tokens: tokensSchema });

/** `track` is told of each piece of work, so that closing can wait for it. */
export function conversationIn(
  scope: Scope,
  key: ConversationKey,
  track: <Result>(work: () => Promise<Result>) => Promise<Result>,
): Conversation {
  const tasks = new ConversationTasks(scope, key);
  const inOrder = <Result>(work: () => Promise<Result>) =>
    track(() => scope.around.queues.run(tasks.stream, work));

  async function call<Event extends z.output<typeof invokedSchema>>({ args, ...event }: Event) {
    return { ...event, args: declaredNames((await scope.capabilities()).get(event.capability), args) };
  }

  return {
    prompt: (prompt) => inOrder(() => tasks.prompt(validate(promptSchema, prompt, 'the prompt'))),
    loaded: (event) =>
      inOrder(() => tasks.note({ type: 'loaded', ...validate(loadedSchema, event, 'the event') })),
    invoked: (event) =>
      inOrder(async () =>
        tasks.note({ type: 'invoked', ...(await call(validate(invokedSchema, event, 'the call'))) }),
      ),
    returned: (event) =>
      inOrder(async () =>
        tasks.note({ type: 'returned', ...(await call(validate(returnedSchema, event, 'the call'))) }),
      ),
    delivered: (event = {}) =>
      inOrder(() => tasks.note({ type: 'delivered', ...validate(deliveredSchema, event, 'the delivery') })),
    cutOff: () => inOrder(() => tasks.note({ type: 'cut-off' })),
    verdict: (outcome) => inOrder(() => tasks.verdict(validate(z.enum(OUTCOMES), outcome, 'the outcome'))),
    end: () => inOrder(() => tasks.end()),
    turns: () => inOrder(() => tasks.turns()),
  };
}

class ConversationTasks {
  readonly stream: string;
  readonly #turns: string;
  readonly #scope: Scope;
  readonly #user: string | undefined;

  constructor(scope: Scope, { id, user }: ConversationKey) {
    this.stream = streams.open(scope.name, id);
    this.#turns = streams.turns(scope.name, id);
    this.#scope = scope;
    this.#user = user;
  }

  async prompt({ text: raw, key, available }: Prompt): Promise<Turn> {
    const scope = this.#scope;
    const text = cleaned(raw);
    await resolveIdleTasks(scope);
    await expire(scope);

    const decide = async (task: OpenTask | undefined): Promise<Write<Turn | undefined>> => {
      const earlier = key && (await this.turns()).find((each) => each.key === key);
      if (earlier) return { result: earlier };

      if (await scope.isPaused()) {
        const result = { taskId: scope.around.newId(), key, kind: 'paused', hint: undefined } as const;
        return { ...(task && leaving(scope, this.stream, task)), result };
      }
      return task ? this.#followUp(task, text, key) : this.#start(text, key, available);
    };

    for (;;) {
      const turn = await updateBuffer(scope, this.stream, decide);
      if (turn) return turn;
    }
  }

  async note(event: TaskEvent): Promise<void> {
    if (('capability' in event && !isId(event.capability)) || (await this.#scope.isPaused())) return;

    await updateBuffer(this.#scope, this.stream, (task) => ({
      append: task && [this.#eventEntry(task, event)],
      result: undefined,
    }));
  }

  async verdict(outcome: Outcome): Promise<VerdictResult> {
    const latest = (await this.turns()).at(-1);
    return latest ? giveVerdict(this.#scope, latest.taskId, outcome) : { kind: 'no-such-task' };
  }

  end(): Promise<void> {
    return updateBuffer(this.#scope, this.stream, (task) => ({
      ...(task && leaving(this.#scope, this.stream, task)),
      result: undefined,
    }));
  }

  async turns(): Promise<Turn[]> {
    const entries = await this.#scope.around.store.read({ stream: this.#turns });
    return entries.flatMap(({ fact }) => (fact.type === 'turn' ? [{ ...fact.turn }] : []));
  }

  async #start(text: string, key: string | undefined, available: Prompt['available']): Promise<Write<Turn>> {
    const scope = this.#scope;
    const task = { id: scope.around.newId(), user: this.#user };
    const hinted = await hintEntry(scope, { ...task, task: text, available });
    const turn: Turn = { taskId: task.id, key, kind: 'started', hint: liveHintOf(hinted.fact).hint };

    const append = [
      this.#eventEntry(task, { type: 'started', terms: termsOf(text), draw: hinted.fact.draw }),
      ...(await scope.textEntries(text, { task: task.id, user: task.user, at: hinted.at })),
      hinted,
      this.#turnEntry(task, turn),
    ];
    return { append, result: turn };
  }

  /** A new topic only resolves the open task here, so that the next task's hint can draw on it. */
  async #followUp(task: OpenTask, text: string, key: string | undefined): Promise<Write<Turn | undefined>> {
    const { iterationSimilarity } = this.#scope.around.settings.lifecycle;
    const isNear = (await this.#nearness(task, text)) >= iterationSimilarity;
    const followUp = classifyFollowUp(text, { isNear, isAnswered: task.isAnswered });
    const turnOf = (kind: Turn['kind']): Turn => ({ taskId: task.id, key, kind, hint: undefined });

    if (followUp === 'correction' || followUp === 'continuation') {
      const type = followUp === 'correction' ? 'iterated' : 'continued';
      const turn = turnOf(type);
      return { append: [this.#eventEntry(task, { type }), this.#turnEntry(task, turn)], result: turn };
    }

    const { erase, append } = resolving(this.#scope, this.stream, task, inferredFor(task, 'next-message'));
    if (followUp === 'new-topic') return { erase, append, result: undefined };

    const turn = turnOf('acknowledged');
    return { erase, append: [...append, this.#turnEntry(task, turn)], result: turn };
  }

  async #nearness(task: OpenTask, text: string): Promise<number> {
    const { terms, vector } = await this.#scope.topicOf(text);
    const earlier = (await this.#scope.around.vectors?.ofTasks(this.#scope.name, [task.id]))?.get(task.id);
    return vector && earlier ? dot(vector, earlier) : overlap(terms, task.terms);
  }

  #eventEntry({ id, user }: Pick<OpenTask, 'id' | 'user'>, fact: TaskEvent): Entry {
    return { stream: this.stream, task: id, user, at: this.#scope.around.now(), fact };
  }

  #turnEntry({ id, user }: Pick<OpenTask, 'id' | 'user'>, turn: Turn): Entry {
    const fact = { type: 'turn', turn: { ...turn } } as const;
    return { stream: this.#turns, key: turn.key, task: id, user, at: this.#scope.around.now(), fact };
  }
}

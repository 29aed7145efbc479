import type { Capability, Outcome } from '../../trails/trails.js';
import { beginExchange } from './exchange.js';
import { answerIn, appendHint, type Dialect, textOf } from './history.js';
import { type AdapterOptions, checkOptions } from './options.js';

/** `content` is text, or a list of parts of which some hold `text`. Other keys are passed on as they are. */
export interface PlainMessage {
  role: string;
  content?: unknown;
}

export interface Task {
  /** What to send to the model: a copy of your history, as it has grown, with the hints in place. */
  withHints<Message extends PlainMessage>(messages: readonly Message[]): Message[];
  /** Runs a tool and gives its result. If it throws, that counts as a failure and the error is thrown on. */
  call<Result>(tool: string, args: unknown, run: () => Result | Promise<Result>): Promise<Result>;
  /** The answer reached the user. `tokens` are all that the task spent. */
  deliver(answer?: { text?: string; tokens?: number }): Promise<void>;
  /** On this task, also when the chat has moved on. */
  verdict(outcome: Outcome): Promise<void>;
}

/** For a loop of your own. Call it for each user message, with the history that ends in that message. */
export async function startTask({
  messages,
  tools,
  ...options
}: Omit<AdapterOptions, 'failed'> & {
  messages: readonly PlainMessage[];
  tools: readonly Capability[];
}): Promise<Task> {
  checkOptions(options);
  const exchange = await beginExchange(options, dialect, () => ({ messages, tools }));

  return {
    withHints: <Message extends PlainMessage>(all: readonly Message[]) =>
      exchange.withHints(all) as Message[],

    async call(capability, args, run) {
      const report = (ok: boolean) =>
        exchange.tell((conversation) => conversation.returned({ capability, args, ok }));

      try {
        const result = await run();
        await report(true);
        return result;
      } catch (error) {
        await report(false);
        throw error;
      }
    },

    deliver: ({ text, tokens } = {}) => exchange.replied(() => ({ entries: [answerIn(text)], tokens })),

    async verdict(outcome) {
      const { trails, scope } = options;
      const { taskId } = exchange;
      if (taskId) await exchange.tell(() => trails.verdict({ taskId, scope, outcome }));
    },
  };
}

const dialect: Dialect<PlainMessage> = {
  read({ role, content }) {
    if (role === 'assistant') return [answerIn(content)];

    const text = textOf(content);
    return role === 'user' && text ? [{ kind: 'prompt', text }] : [];
  },

  withHint: (message, hint) => ({ ...message, content: appendHint(message.content, hint) }),
};

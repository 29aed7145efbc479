import { type LanguageModelMiddleware, wrapLanguageModel } from 'ai';
import { beginExchange, type Exchange, type ModelReply } from './exchange.js';
import { answerIn, appendHint, type Dialect, type Entry, textOf } from './history.js';
import { type AdapterOptions, checkOptions } from './options.js';

// Derived from the function, so that they follow whichever version of the SDK is installed.
type AnyModel = Parameters<typeof wrapLanguageModel>[0]['model'];
type Model = ReturnType<typeof wrapLanguageModel>;
type Params = Parameters<Model['doGenerate']>[0];
type Message = Params['prompt'][number];
type Generated = Awaited<ReturnType<Model['doGenerate']>>;
type StreamPart =
  Awaited<ReturnType<Model['doStream']>>['stream'] extends ReadableStream<infer Part> ? Part : never;
type Part = Exclude<Message['content'], string>[number] | Generated['content'][number];

/** A model for the Vercel AI SDK whose calls, streamed or not, teach trails and carry their hints. */
export function withTrails(model: AnyModel, options: AdapterOptions): Model {
  checkOptions(options);

  const begin = ({ prompt, tools = [] }: Params) =>
    beginExchange(options, dialect, () => ({
      messages: prompt,
      tools: tools.map((tool) =>
        tool.type === 'function'
          ? { id: tool.name, description: tool.description, inputSchema: { ...tool.inputSchema } }
          : { id: tool.name },
      ),
    }));

  const middleware: LanguageModelMiddleware = {
    specificationVersion: 'v3',

    async wrapGenerate({ model: inner, params }) {
      const exchange = await begin(params);
      const result = await inner.doGenerate({ ...params, prompt: exchange.withHints(params.prompt) });

      await exchange.replied(() => readReply(result));
      return result;
    },

    async wrapStream({ model: inner, params }) {
      const exchange = await begin(params);
      const result = await inner.doStream({ ...params, prompt: exchange.withHints(params.prompt) });

      return { ...result, stream: result.stream.pipeThrough(watch(exchange)) };
    },
  };
  return wrapLanguageModel({ model, middleware });
}

const dialect: Dialect<Message> = {
  read({ role, content }) {
    if (role === 'system') return [];
    if (role === 'user') return [{ kind: 'prompt', text: textOf(content) }];
    if (role === 'assistant') return entriesOf(content);

    return content.flatMap((part) => {
      // A call that the user refused says nothing about its tool.
      if (part.type !== 'tool-result' || part.output.type === 'execution-denied') return [];

      const { type, value } = part.output;
      const output = type === 'json' ? JSON.stringify(value) : textOf(value);
      return { kind: 'result', id: part.toolCallId, output, isError: type.startsWith('error') };
    });
  },

  withHint: (message, hint) =>
    message.role === 'user' ? { ...message, content: appendHint(message.content, hint) } : message,
};

function entriesOf(parts: readonly Part[]): Entry[] {
  const calls = parts.flatMap((part): Entry[] =>
    part.type === 'tool-call' && !part.providerExecuted
      ? [{ kind: 'call', id: part.toolCallId, name: part.toolName, args: part.input }]
      : [],
  );
  return [answerIn(parts), ...calls];
}

function readReply(reply: Pick<Generated, 'content' | 'usage' | 'finishReason'>): ModelReply | undefined {
  if (reply.finishReason.unified === 'error') return undefined;

  const { inputTokens, outputTokens } = reply.usage;
  return { entries: entriesOf(reply.content), tokens: (inputTokens.total ?? 0) + (outputTokens.total ?? 0) };
}

function watch(exchange: Exchange<Message>): TransformStream<StreamPart, StreamPart> {
  const content: Generated['content'] = [];

  return new TransformStream({
    async transform(part, controller) {
      if (part.type === 'text-delta') content.push({ type: 'text', text: part.delta });
      if (part.type === 'reasoning-delta' || part.type === 'reasoning-end') {
        content.push({ type: 'reasoning', text: '', providerMetadata: part.providerMetadata });
      }
      if (part.type === 'tool-call') content.push(part);
      if (part.type === 'finish') await exchange.replied(() => readReply({ ...part, content }));
      controller.enqueue(part);
    },
  });
}

import type { AgentInputItem, Model, ModelProvider, ModelRequest } from '@openai/agents';
import type { Capability } from '../../trails/trails.js';
import { beginExchange } from './exchange.js';
import { answerIn, appendHint, type Dialect, type Entry, textOf } from './history.js';
import { type AdapterOptions, checkOptions } from './options.js';

/** The SDK turns a tool's exception or time-out into one of these, and marks it in no other way. */
const SDK_FAILURE =
  /^(An error occurred while (running the tool|parsing tool arguments)|Tool '.*' timed out after)/;

/**
 * A provider or a model for the OpenAI Agents SDK whose calls, streamed or not, teach trails and carry their
 * hints. A runner's provider covers every agent that names its model, across handoffs.
 */
export function withTrails(provider: ModelProvider, options: AdapterOptions): ModelProvider;
export function withTrails(model: Model, options: AdapterOptions): Model;
export function withTrails(source: ModelProvider | Model, options: AdapterOptions): ModelProvider | Model {
  checkOptions(options);

  if (!('getModel' in source)) return wrapModel(source, options);
  return { getModel: async (name) => wrapModel(await source.getModel(name), options) };
}

/** The model is wrapped, rather than its input filtered, because a session would store a filter's hints. */
function wrapModel(model: Model, options: AdapterOptions): Model {
  async function begin(request: ModelRequest) {
    const { input, previousResponseId, conversationId } = request;
    const messages: AgentInputItem[] = typeof input === 'string' ? [{ role: 'user', content: input }] : input;
    const heldAs = previousResponseId ?? conversationId;

    const exchange = await beginExchange(options, dialect, () => ({
      messages,
      heldAs,
      tools: toolsOf(request),
    }));
    return { exchange, hinted: { ...request, input: exchange.withHints(messages) } };
  }

  return {
    supportsPromptModelSelection: model.supportsPromptModelSelection,
    getRetryAdvice: model.getRetryAdvice?.bind(model),

    async getResponse(request) {
      const { exchange, hinted } = await begin(request);
      const response = await model.getResponse(hinted);
      const { output, usage, responseId: id } = response;

      await exchange.replied(() => ({ id, entries: output.flatMap(read), tokens: usage.totalTokens }));
      return response;
    },

    async *getStreamedResponse(request) {
      const { exchange, hinted } = await begin(request);

      for await (const event of model.getStreamedResponse(hinted)) {
        if (event.type === 'response_done') {
          const { output, usage, id } = event.response;
          await exchange.replied(() => ({ id, entries: output.flatMap(read), tokens: usage.totalTokens }));
        }
        yield event;
      }
    },
  };
}

function toolsOf({ tools, handoffs }: ModelRequest): Capability[] {
  const functions = tools
    .filter((tool) => tool.type === 'function')
    .map(({ name, description, parameters }) => ({ id: name, description, inputSchema: parameters }));
  const agents = handoffs.map(
    (handoff): Capability => ({
      id: handoff.toolName,
      kind: 'agent',
      description: handoff.toolDescription,
      inputSchema: handoff.inputJsonSchema,
    }),
  );
  return [...functions, ...agents];
}

const dialect: Dialect<AgentInputItem> = {
  read,
  withHint: (item, hint) =>
    'role' in item && item.role === 'user'
      ? { ...item, content: appendHint(item.content, hint, 'input_text') }
      : item,
};

function read(item: AgentInputItem): Entry[] {
  if ('role' in item && item.role === 'user') return [{ kind: 'prompt', text: textOf(item.content) }];
  if ('role' in item && item.role === 'assistant') return [answerIn(item.content)];
  if (item.type === 'function_call')
    return [{ kind: 'call', id: item.callId, name: item.name, args: item.arguments }];
  if (item.type !== 'function_call_result') return [];

  const output = typeof item.output === 'string' ? item.output : textOf([item.output].flat());
  return [{ kind: 'result', id: item.callId, output, isError: SDK_FAILURE.test(output) }];
}

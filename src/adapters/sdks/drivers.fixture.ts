import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import Anthropic from '@anthropic-ai/sdk';
import { mapChatMessagesToStoredMessages, mapStoredMessagesToChatMessages } from '@langchain/core/messages';
import { MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { ChatOpenAI } from '@langchain/openai';
import * as agents from '@openai/agents';
import { generateText, stepCountIs, streamText } from 'ai';
import { createAgent, tool as langchainTool } from 'langchain';
import OpenAI from 'openai';
import * as forAi from '../../entries/adapters/ai.js';
import * as forAnthropic from '../../entries/adapters/anthropic.js';
import * as forLangchain from '../../entries/adapters/langchain.js';
import * as forOpenai from '../../entries/adapters/openai.js';
import * as forAgents from '../../entries/adapters/openai-agents.js';
import { startTask } from '../../entries/adapters/plain.js';
import { runTool, tools } from './shop.fixture.js';

// Each driver is one turn of an application, written as its SDK's users write it. It makes a new wrapper, adds
// `text` to `history`, and gives the answer with the history that the application would keep.

agents.setTracingDisabled(true);

const model = 'scripted';
const said = (history, text) => [...history, { role: 'user', content: text }];
const chatTools = tools.map(({ name, description, inputSchema: parameters }) => ({
  type: 'function',
  function: { name, description, parameters },
}));

export function openaiAt(url) {
  return new OpenAI({ baseURL: `${url}/v1`, apiKey: 'none', maxRetries: 0 });
}

export async function vercel({ url, options, history, text, stream }) {
  const provider = createOpenAICompatible({ name: model, baseURL: `${url}/v1`, includeUsage: true });
  const messages = said(history, text);

  const result = await (stream ? streamText : generateText)({
    model: forAi.withTrails(provider(model), options),
    tools: Object.fromEntries(
      tools.map(({ name, description, schema, run }) => [
        name,
        { description, inputSchema: schema, execute: run },
      ]),
    ),
    messages,
    stopWhen: stepCountIs(5),
    maxRetries: 0,
    onError: () => {},
  });
  for await (const part of result.fullStream ?? []) {
    if (part.type === 'error') throw part.error;
  }

  const answer = await result.text;
  return {
    answer,
    history: [...messages, ...(await (result.responseMessages ?? (await result.response).messages))],
  };
}

export async function anthropic({ url, options, history, text, stream }) {
  const client = forAnthropic.withTrails(
    new Anthropic({ baseURL: url, apiKey: 'none', maxRetries: 0 }),
    options,
  );
  const definitions = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: inputSchema,
  }));
  const messages = said(history, text);

  while (true) {
    const body = { model, max_tokens: 100, tools: definitions, messages };
    const { content } = await (stream
      ? client.messages.stream(body).finalMessage()
      : client.messages.create(body));
    messages.push({ role: 'assistant', content });

    const calls = content.filter(({ type }) => type === 'tool_use');
    if (calls.length === 0) return { answer: content[0].text, history: messages };

    const results = calls.map(({ id, name }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: 'done',
      is_error: runTool(name).isError,
    }));
    messages.push({ role: 'user', content: results });
  }
}

async function complete(client, messages, stream) {
  const body = { model, tools: chatTools, messages };
  const { choices, usage } = await (stream
    ? client.chat.completions
        .stream({ ...body, stream_options: { include_usage: true } })
        .finalChatCompletion()
    : client.chat.completions.create(body));

  const { role, content, tool_calls } = choices[0].message;
  return { message: { role, content, tool_calls }, tokens: usage.total_tokens };
}

export async function openaiChat({ url, options, history, text, stream }) {
  const client = forOpenai.withTrails(openaiAt(url), options);
  const messages = said(history, text);

  while (true) {
    const { message } = await complete(client, messages, stream);
    messages.push(message);
    if (!message.tool_calls) return { answer: message.content, history: messages };

    for (const call of message.tool_calls) {
      messages.push({ role: 'tool', tool_call_id: call.id, content: runTool(call.function.name).output });
    }
  }
}

export async function openaiResponses({ url, options, history, text, stream }) {
  const client = forOpenai.withTrails(openaiAt(url), options);
  const input = said(history, text);

  while (true) {
    const body = { model, tools: chatTools.map((tool) => ({ type: 'function', ...tool.function })), input };
    const { output } = await (stream
      ? client.responses.stream(body).finalResponse()
      : client.responses.create(body));
    input.push(...output);

    const calls = output.filter(({ type }) => type === 'function_call');
    if (calls.length === 0) return { answer: output[0].content[0].text, history: input };

    for (const { call_id, name } of calls) {
      input.push({ type: 'function_call_output', call_id, output: runTool(name).output });
    }
  }
}

export function shopAgent(more = {}) {
  const functions = tools.map(({ name, description, schema, run }) =>
    agents.tool({ name, description, parameters: schema, execute: run }),
  );
  return new agents.Agent({ name: 'shop', model, tools: functions, ...more });
}

export function runnerAt(url, options) {
  const provider = new agents.OpenAIProvider({ openAIClient: openaiAt(url) });
  return new agents.Runner({ modelProvider: forAgents.withTrails(provider, options), tracingDisabled: true });
}

export async function openaiAgents({ url, options, history, text, stream }) {
  const result = await runnerAt(url, options).run(shopAgent(), said(history, text), { stream });
  await result.completed;
  return { answer: result.finalOutput, history: result.history };
}

export const langchainTools = tools.map(({ run, name, description, schema }) =>
  langchainTool(run, { name, description, schema }),
);

/** Never with `streaming: true`, under which this model downloads a tokenizer. A graph's stream mode streams it. */
export function langchainModelAt(url) {
  return new ChatOpenAI({
    model,
    apiKey: 'none',
    maxRetries: 0,
    configuration: { baseURL: `${url}/v1` },
  });
}

async function runGraph(graph, { history, text, stream }) {
  const input = { messages: said(mapStoredMessagesToChatMessages(history), text) };
  const streamMode = stream ? ['values', 'messages'] : ['values'];

  let messages;
  for await (const [mode, state] of await graph.stream(input, { streamMode })) {
    if (mode === 'values') messages = state.messages;
  }
  return { answer: messages.at(-1).text, history: mapChatMessagesToStoredMessages(messages) };
}

export function langchain({ url, options, ...turn }) {
  const middleware = [forLangchain.trailsMiddleware(options)];
  return runGraph(createAgent({ model: langchainModelAt(url), tools: langchainTools, middleware }), turn);
}

export function langgraph({ url, options, ...turn }) {
  const bound = forLangchain.withTrails(langchainModelAt(url), { ...options, tools: langchainTools });
  const graph = new StateGraph(MessagesAnnotation)
    .addNode('model', async ({ messages }) => ({ messages: [await bound.invoke(messages)] }))
    .addNode('tools', new ToolNode(langchainTools))
    .addEdge('__start__', 'model')
    .addConditionalEdges('model', toolsCondition)
    .addEdge('tools', 'model');

  return runGraph(graph.compile(), turn);
}

export async function plain({ url, options, history, text, stream }) {
  const messages = said(history, text);
  const capabilities = tools.map(({ name, description, inputSchema }) => ({
    id: name,
    description,
    inputSchema,
  }));
  const task = await startTask({ ...options, messages, tools: capabilities });
  let spent = 0;

  while (true) {
    const { message, tokens } = await complete(openaiAt(url), task.withHints(messages), stream);
    messages.push(message);
    spent += tokens;

    if (!message.tool_calls) {
      await task.deliver({ text: message.content, tokens: spent });
      return { answer: message.content, history: messages };
    }
    for (const { id, function: call } of message.tool_calls) {
      const { run } = tools.find(({ name }) => name === call.name);
      const content = await task.call(call.name, JSON.parse(call.arguments), run).catch(String);
      messages.push({ role: 'tool', tool_call_id: id, content });
    }
  }
}

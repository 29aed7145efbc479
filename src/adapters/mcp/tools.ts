import { type Client, SdkHttpError } from '@modelcontextprotocol/client';
import {
  type CallToolRequestParams,
  type CallToolResult,
  ProtocolError,
  type Server,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { nearest } from '../../base/spelling.js';
import { validate } from '../../base/validate.js';
import { tiedTo } from './forwarding.js';
import type { Gateway, Route } from './gateway.js';
import type { HostTasks } from './host-tasks.js';

export const HINT = 'trails_hint';
export const SEARCH = 'search_tools';
export const CALL = 'call_tool';

const SEARCH_RESULTS = 5;
const CHARACTERS_PER_TOKEN = 4;

const words = z.string().trim().min(1).max(10_000);
const hintInput = z.object({ task: words.describe("The user's request, in a sentence") });
const searchInput = z.object({ query: words.describe("What the tool should do, or a tool's name") });
const callInput = z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()).optional() });

/** The SDK checks a result on its way out, so a check on its way in would only cost time. */
const uncheckedResult = z.custom<CallToolResult>();

const hintTool = ownTool(
  HINT,
  'Tells which of these tools worked on similar tasks here, and in what order. Most useful once, at the start of each new task.',
  hintInput,
);
const searchOnlyTools = [
  hintTool,
  ownTool(
    SEARCH,
    `Finds tools in the catalogue, and gives their definitions for use with ${CALL}.`,
    searchInput,
  ),
  { ...ownTool(CALL, `Calls a tool that ${SEARCH} found.`, callInput), annotations: undefined },
];

/** Answers `tools/list` and `tools/call`: the gateway's own tools, then the servers'. */
export function serveTools(server: Server, gateway: Gateway, tasks: HostTasks): void {
  const { searchOnly, trails, debug } = gateway.options;

  server.setRequestHandler('tools/list', async () => {
    if (searchOnly) return { tools: searchOnlyTools };

    const routes = [...(await gateway.tools())];
    return {
      tools: [hintTool, ...routes.map(([name, { item }]) => ({ ...item, name, execution: undefined }))],
    };
  });

  server.setRequestHandler('tools/call', async ({ params }, context) => {
    try {
      return await dispatch(params, context);
    } catch (error) {
      // A server's own refusal passes as it is. Ours are results, which the model gets to read.
      if (error instanceof ProtocolError) throw error;
      return { ...textResult(messageOf(error)), isError: true };
    }
  });

  async function dispatch(params: CallToolRequestParams, context: ServerContext): Promise<CallToolResult> {
    const { name, arguments: input = {} } = params;

    if (name === HINT) {
      const hint = await tasks.state(validate(hintInput, input, 'the arguments').task);
      return textResult(hint ?? 'There is no hint for this task.');
    }
    if (searchOnly && name === SEARCH) return search(validate(searchInput, input, 'the arguments').query);
    if (searchOnly && name === CALL) {
      return forward({ _meta: params._meta, ...validate(callInput, input, 'the arguments') }, context);
    }
    return forward(params, context);
  }

  async function search(query: string): Promise<CallToolResult> {
    const tools = await gateway.tools();
    const names = tools.has(query)
      ? [query]
      : (await trails.search({ task: query, available: [...tools.keys()] })).map(({ id }) => id);

    const definitions = names.slice(0, SEARCH_RESULTS).map((name) => {
      const { description, inputSchema, annotations } = tools.get(name)?.item ?? {};
      const definition = JSON.stringify({ name, description, inputSchema, annotations });
      tasks.loaded(name, Math.ceil(definition.length / CHARACTERS_PER_TOKEN));
      return definition;
    });
    return textResult(definitions.join('\n') || 'No tool matches. Try other words.');
  }

  async function forward(params: CallToolRequestParams, context: ServerContext): Promise<CallToolResult> {
    const { name } = params;
    const route = await gateway.findTool(name);
    if (!route) throw unknownTool(name, [...(await gateway.tools()).keys()]);

    let ok = false;
    try {
      const result = await callUpstream(route, params, context);
      ok = !result.isError;
      return server.projectCallToolResult(result, route.item.outputSchema);
    } finally {
      // A cancelled call says nothing about its tool.
      const { aborted } = context.mcpReq.signal;
      if (!aborted) tasks.returned({ capability: name, ok, args: params.arguments });
      debug?.(`${name}: ${aborted ? 'cancelled' : ok ? 'ok' : 'failed'}`);
    }
  }
}

/** A remote server that was restarted has forgotten our session, and did not run the call. */
async function callUpstream(route: Route<Tool>, params: CallToolRequestParams, context: ServerContext) {
  const client = await route.upstream.client();

  try {
    return await callOn(client, route.item, params, context);
  } catch (error) {
    if (!(error instanceof SdkHttpError && [400, 404].includes(error.status))) throw error;

    await client.close();
    return callOn(await route.upstream.client(), route.item, params, context);
  }
}

function callOn(client: Client, tool: Tool, asked: CallToolRequestParams, context: ServerContext) {
  const params = { ...asked, name: tool.name };

  // `callTool` adds the headers that the newer protocol needs, but also judges the output, which is the host's job.
  return client.getProtocolEra() === 'modern'
    ? client.callTool(params, { ...tiedTo(context), toolDefinition: { ...tool, outputSchema: undefined } })
    : client.request({ method: 'tools/call', params }, uncheckedResult, tiedTo(context));
}

function unknownTool(name: string, known: readonly string[]): FormicaryError {
  const guess = known.find((each) => each.endsWith(`__${name}`)) ?? nearest(name, known);
  const remedy = guess ? `Did you mean "${guess}"?` : 'Its server may have dropped it.';
  return new FormicaryError('no_such_tool', `There is no tool "${name}".`, remedy);
}

function ownTool(name: string, description: string, input: z.ZodObject): Tool {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: 'input' });
  return {
    name,
    description,
    inputSchema: inputSchema as Tool['inputSchema'],
    annotations: { readOnlyHint: true },
  };
}

function textResult(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}

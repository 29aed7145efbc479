import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import type { Handler } from 'hono';
import manifest from '../../package.json' with { type: 'json' };
import type { Route } from './api/route.js';
import { type RouteName, routes } from './api/routes.js';
import { operationRoutes } from './api/work-routes.js';
import type { Call, Env, Services } from './context.js';
import { hasRole } from './guards.js';
import { refusalOf } from './refusals.js';
import { callOf, perform } from './router.js';

const INSTRUCTIONS =
  'A council of agents. Submit a task or ask a question; with wait: true the answer holds the result, and otherwise get_task does once its status is no longer running. Only a person can decide on an escalated task. The work_ tools read how backlog items stand; only a person replies or merges.';

/** A tool is a route under another name. No ruling is among them, whatever the token: those are for people. */
export const TOOLS: Record<string, RouteName> = {
  submit_task: 'submit',
  ask_question: 'ask',
  get_task: 'task',
  list_tasks: 'tasks',
  get_evidence: 'evidence',
  list_agents: 'agents',
  get_reputation: 'reputation',
  ...Object.fromEntries(
    Object.entries(operationRoutes).flatMap(([name, { role }]) =>
      role === 'viewer' ? [[snakeCase(name), name]] : [],
    ),
  ),
};

/** Streamable HTTP without sessions, so any server can take any request. */
export function serveMcp(services: Services): Handler<Env> {
  const maxRequestBodySize = services.settings.limits.requestBytes;

  return (c) => {
    const call = callOf(c, services);
    const handler = createMcpHandler(() => serverFor(call), { maxRequestBodySize });

    call.ended.addEventListener('abort', () => void handler.close());
    return handler.fetch(c.req.raw);
  };
}

function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

function serverFor(call: Call): McpServer {
  const server = new McpServer(
    { name: 'formicary-council', version: manifest.version },
    { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
  );

  for (const [tool, name] of Object.entries(TOOLS)) {
    const { role, method, summary, input }: Route = routes[name];
    if (!hasRole(call.caller, role)) continue;

    const config = {
      description: `${summary}.`,
      inputSchema: input,
      annotations: { readOnlyHint: method === 'GET' },
    };
    server.registerTool(tool, config, (fields) => useTool(name, fields, call));
  }
  return server;
}

async function useTool(name: RouteName, input: unknown, call: Call) {
  const saying = (text: string) => ({ content: [{ type: 'text' as const, text }] });

  try {
    const answer = await perform(name, input, call);
    return saying(answer instanceof Response ? await answer.text() : JSON.stringify(answer));
  } catch (thrown) {
    return { ...saying(refusalOf(thrown, call.log).error.message), isError: true };
  }
}

import { unescape as percentDecoded } from 'node:querystring';
import { z } from 'zod';
import { mcpToolId } from '../capabilities.js';
import { argumentsOf, textOf } from '../messages.js';
import { formatOf, type TranscriptEvent } from './events.js';

/** In code mode the model writes a script that calls its tools, and only these items tell what ran. */
const itemSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('CommandExecution'),
    id: z.string(),
    command: z.unknown(),
    cwd: z.string().optional(),
    aggregated_output: z.string().catch(''),
    // A command that was declined has none.
    exit_code: z.number(),
  }),
  z.object({
    type: z.literal('McpToolCall'),
    id: z.string(),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown().optional(),
    status: z.string(),
  }),
]);

const lineSchema = z.object({
  type: z.enum(['session_meta', 'response_item', 'event_msg']),
  payload: z.object({
    type: z.string().default('session_meta'),
    id: z.string().nullish(),
    cwd: z.string().optional().catch(undefined),
    source: z.unknown().optional(),
    role: z.string().optional(),
    content: z.unknown().optional(),
    call_id: z.string().catch(''),
    namespace: z.string().nullish(),
    name: z.string().catch(''),
    arguments: z.unknown().optional(),
    output: z.unknown().optional(),
    item: itemSchema.optional().catch(undefined),
    error: z.unknown().optional(),
    info: z
      .object({
        total_token_usage: z.object({ total_tokens: z.number() }),
        last_token_usage: z.object({ total_tokens: z.number().min(0) }),
      })
      .nullish(),
  }),
});

export const codex = formatOf(lineSchema, ({ payload }): TranscriptEvent[] => {
  const { call_id: id, info } = payload;

  switch (payload.type) {
    case 'session_meta':
      if ('subagent' in Object(payload.source)) return [{ kind: 'delegated' }];
      return [{ kind: 'session', id: payload.id ?? undefined, cwd: payload.cwd }];
    case 'message':
      if (payload.role === 'assistant') return [{ kind: 'answer' }];
      return payload.role === 'user' ? [{ kind: 'prompt', text: textOf(payload.content) }] : [];
    case 'function_call': {
      const server = payload.namespace?.startsWith('mcp__') ? payload.namespace.replace(/(__)?$/, '__') : '';
      return [{ kind: 'call', id, tool: server + payload.name, input: argumentsOf(payload.arguments) }];
    }
    case 'function_call_output':
      return [resultOf(id, payload.output)];
    case 'item_completed':
      return payload.item ? eventsOfItem(payload.item) : [];
    case 'error':
      return [{ kind: 'fault' }];
    case 'task_complete':
      return payload.error ? [{ kind: 'fault' }] : [];
    case 'token_count':
      // A count is sent again unchanged, so the running total identifies the response.
      return info
        ? [
            {
              kind: 'usage',
              id: `${info.total_token_usage.total_tokens}`,
              tokens: info.last_token_usage.total_tokens,
            },
          ]
        : [];
    case 'turn_aborted':
      return [{ kind: 'interrupt' }];
    default:
      return [];
  }
});

/** Outside code mode an item has the id of its call, so that the call counts once. */
function eventsOfItem(item: z.output<typeof itemSchema>): TranscriptEvent[] {
  const { id } = item;

  if (item.type === 'McpToolCall') {
    return [
      { kind: 'call', id, tool: mcpToolId(item.server, item.tool), input: item.arguments },
      { kind: 'result', id, output: '', failed: item.status !== 'completed' },
    ];
  }

  const { command, cwd, aggregated_output: output, exit_code: exitCode } = item;
  const workdir = cwd && percentDecoded(cwd.replace('file://', ''));
  return [
    { kind: 'call', id, tool: 'shell', input: { command, workdir } },
    { kind: 'result', id, output, exitCode, failed: exitCode !== 0 },
  ];
}

/** Older releases wrap a shell's output in JSON, with its exit code. */
function resultOf(id: string, given: unknown): TranscriptEvent {
  const { output, metadata } = Object(argumentsOf(given));
  const exitCode: unknown = metadata?.exit_code;

  return typeof exitCode === 'number'
    ? { kind: 'result', id, output: textOf(output), failed: exitCode !== 0, exitCode }
    : { kind: 'result', id, output: textOf(given), failed: false };
}

import { z } from 'zod';
import { argumentsOf, textOf } from '../messages.js';
import { formatOf, type TranscriptEvent } from './events.js';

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

/** Older releases wrap a shell's output in JSON, with its exit code. */
function resultOf(id: string, given: unknown): TranscriptEvent {
  const { output, metadata } = Object(argumentsOf(given));
  const exitCode: unknown = metadata?.exit_code;

  return typeof exitCode === 'number'
    ? { kind: 'result', id, output: textOf(output), failed: exitCode !== 0, exitCode }
    : { kind: 'result', id, output: textOf(given), failed: false };
}

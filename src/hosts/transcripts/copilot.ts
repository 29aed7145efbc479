import { z } from 'zod';
import { count } from '../log-schemas.js';
import { argumentsOf, textOf } from '../messages.js';
import { formatOf, type TranscriptEvent } from './events.js';

const lineSchema = z.object({
  type: z.string().includes('.').or(z.literal('abort')),
  id: z.string(),
  data: z.object({
    sessionId: z.string().optional(),
    context: z.object({ cwd: z.string() }).optional().catch(undefined),
    content: z.string().catch(''),
    toolCallId: z.string().catch(''),
    toolName: z.string().catch(''),
    arguments: z.unknown().optional(),
    success: z.boolean().catch(true),
    result: z.object({ content: z.unknown() }).optional().catch(undefined),
    error: z.unknown().optional(),
    usage: z.object({ inputTokens: count, outputTokens: count }).optional().catch(undefined),
  }),
});

export const copilot = formatOf(lineSchema, ({ type, id, data }): TranscriptEvent[] => {
  switch (type) {
    case 'session.start':
      return [{ kind: 'session', id: data.sessionId, cwd: data.context?.cwd }];
    case 'user.message':
      return [{ kind: 'prompt', text: data.content }];
    case 'assistant.message':
      return data.content ? [{ kind: 'answer' }] : [];
    case 'tool.execution_start':
      return [{ kind: 'call', id: data.toolCallId, tool: data.toolName, input: argumentsOf(data.arguments) }];
    case 'tool.execution_complete': {
      const output = textOf([data.result?.content, data.error]);
      const wasDenied = Object(data.error).code === 'denied';
      return wasDenied ? [] : [{ kind: 'result', id: data.toolCallId, output, failed: !data.success }];
    }
    case 'session.usage_record':
      return data.usage
        ? [{ kind: 'usage', id, tokens: data.usage.inputTokens + data.usage.outputTokens }]
        : [];
    case 'session.error':
      return [{ kind: 'fault' }];
    case 'abort':
      return [{ kind: 'interrupt' }];
    default:
      return [];
  }
});

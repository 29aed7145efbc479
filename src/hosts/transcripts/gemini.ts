import { z } from 'zod';
import { textOf } from '../messages.js';
import { formatOf, type TranscriptEvent } from './events.js';

const callSchema = z.object({
  id: z.string(),
  name: z.string(),
  args: z.unknown().optional(),
  status: z.string(),
  result: z.array(z.object({ functionResponse: z.object({ response: z.unknown() }).optional() })).catch([]),
});

const headerSchema = z.object({
  sessionId: z.string(),
  projectHash: z.string(),
  kind: z.string().optional(),
});

const messageSchema = z.object({
  type: z.enum(['user', 'gemini', 'error']),
  id: z.string(),
  content: z.union([z.string(), z.array(z.unknown())]),
  tokens: z.object({ total: z.number().min(0) }).nullish(),
  toolCalls: z.array(callSchema).default([]),
});

/** A response is written again, whole, each time that one of its calls moves on. */
export const gemini = formatOf(z.union([messageSchema, headerSchema]), (line): TranscriptEvent[] => {
  if ('projectHash' in line) {
    if (line.kind === 'subagent') return [{ kind: 'delegated' }];
    return [{ kind: 'session', id: line.sessionId, pathHash: line.projectHash }];
  }

  if (line.type === 'error') return [{ kind: 'fault' }];

  const text = textOf(line.content);
  if (line.type === 'user') return [{ kind: 'prompt', text }];

  return [
    { kind: 'usage', id: line.id, tokens: line.tokens?.total ?? 0 },
    ...(text ? [{ kind: 'answer' } as const] : []),
    ...line.toolCalls.flatMap(eventsOfCall),
  ];
});

function eventsOfCall({ id, name, args, status, result }: z.output<typeof callSchema>): TranscriptEvent[] {
  const call = { kind: 'call', id, tool: name, input: args } as const;
  if (status !== 'success' && status !== 'error') return [call];

  const output = textOf(result.map((part) => part.functionResponse?.response));
  return [call, { kind: 'result', id, output, failed: status === 'error' }];
}

import { z } from 'zod';
import { claudeBlockSchema, claudeUsageSchema } from '../log-schemas.js';
import { textOf } from '../messages.js';
import { formatOf, type TranscriptEvent } from './events.js';

const lineSchema = z.object({
  type: z.enum(['user', 'assistant']),
  sessionId: z.string().optional(),
  cwd: z.string().optional(),
  isSidechain: z.boolean().optional(),
  isMeta: z.boolean().optional(),
  isCompactSummary: z.boolean().optional(),
  isApiErrorMessage: z.boolean().optional(),
  message: z.object({
    id: z.string().optional(),
    content: z.union([z.array(claudeBlockSchema), z.string()]),
    usage: claudeUsageSchema.optional(),
  }),
});

type Message = z.output<typeof lineSchema>['message'];

const INTERRUPT = '[Request interrupted by user';
/** A call that the user, a permission rule or a hook stopped never ran. */
const STOPPED =
  /^(The user doesn't want|Permission (to use|for this)|PreToolUse:|<tool_use_error>(Sibling|Cancel))/;
const SLASH_COMMAND =
  /^<command-message>.*?<command-name>(.*?)<\/command-name>(?:\s*<command-args>(.*)<\/command-args>)?/s;

export const claudeCode = formatOf(lineSchema, (line) => {
  const { type, sessionId, cwd, message } = line;
  if (line.isSidechain || line.isMeta || line.isCompactSummary) return [];
  if (line.isApiErrorMessage) return [{ kind: 'fault' }];

  return [
    { kind: 'session', id: sessionId, cwd },
    ...(type === 'user' ? fromUser(message) : fromModel(message)),
  ];
});

function fromUser({ content }: Message): TranscriptEvent[] {
  const results = typeof content === 'string' ? [] : content.filter(({ type }) => type === 'tool_result');
  if (results.length > 0) {
    return results.flatMap(({ tool_use_id: id, content, is_error: failed }) => {
      const output = textOf(content);
      return failed && STOPPED.test(output) ? [] : [{ kind: 'result', id, output, failed }];
    });
  }

  const text = textOf(content);
  if (text.startsWith(INTERRUPT)) return [{ kind: 'interrupt' }];
  return [{ kind: 'prompt', text: text.replace(SLASH_COMMAND, '$1 $2') }];
}

function fromModel({ id = crypto.randomUUID(), content, usage }: Message): TranscriptEvent[] {
  const tokens = Object.values(usage ?? {}).reduce((sum, each) => sum + each, 0);
  const events: TranscriptEvent[] = [{ kind: 'usage', id, tokens }];
  if (typeof content === 'string') return [...events, { kind: 'answer' }];

  for (const block of content) {
    if (block.type === 'text') events.push({ kind: 'answer' });
    if (block.type === 'tool_use')
      events.push({ kind: 'call', id: block.id, tool: block.name, input: block.input });
  }
  return events;
}

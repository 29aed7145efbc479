import { z } from 'zod';
import { claudeBlockSchema, claudeUsageSchema } from '../../hosts/log-schemas.js';
import { textOf } from '../../hosts/messages.js';
import { emptySession, linesIn, type Preset, type Session } from './preset.js';

const resultSchema = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().default(''),
  total_cost_usd: z.number().min(0).optional(),
  usage: claudeUsageSchema.optional(),
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_use_id: z.string() })).catch([]),
});

const lineSchema = z.union([
  resultSchema,
  z.object({ message: z.object({ content: z.array(claudeBlockSchema) }) }),
]);

export const claudeCode: Preset = {
  flags: (budgetUsd) => [
    ...['--print', '--output-format', 'stream-json', '--verbose'],
    ...(budgetUsd ? ['--max-budget-usd', String(budgetUsd)] : []),
  ],
  read,
  reportsCost: true,
  setupExitCodes: [],
  logIn: () => ({ args: ['auth', 'status', '--text'], readyExitCode: 0 }),

  propose: (test) => ({
    run: [
      'claude',
      '--permission-mode',
      'acceptEdits',
      ...(test ? ['--allowedTools', `Bash(${test} *)`] : []),
    ],
    review: ['claude', '--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob'],
    permits: `edit files in its folder${test ? `, and run ${test}` : ''}`,
  }),
};

function read(stdout: string): Session {
  const lines = linesIn(stdout, lineSchema);
  const blocks = lines.flatMap((line) => ('message' in line ? line.message.content : []));
  const last = lines.findLast((line) => 'subtype' in line);
  const denials = last?.permission_denials ?? [];

  const calls = new Map(blocks.filter(({ type }) => type === 'tool_use').map((call) => [call.id, call]));
  for (const { tool_use_id } of denials) calls.delete(tool_use_id);

  const uses = blocks.flatMap(({ type, tool_use_id, content, is_error }) => {
    const call = type === 'tool_result' && calls.get(tool_use_id);
    return call ? [{ tool: call.name, input: call.input, output: textOf(content), failed: is_error }] : [];
  });
  if (!last) return { ...emptySession(), uses };

  const { usage, result, subtype } = last;
  return {
    answer: result,
    uses,
    denied: denials.map(({ tool_name }) => tool_name),
    usage: usage && {
      input: usage.input_tokens + usage.cache_creation_input_tokens,
      cachedInput: usage.cache_read_input_tokens,
      output: usage.output_tokens,
    },
    costUsd: last.total_cost_usd,
    ending: last.is_error ? { kind: 'failed', reason: result || subtype } : { kind: 'finished' },
  };
}

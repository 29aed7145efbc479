import { z } from 'zod';

/** A host may leave a count out, or write null. */
export const count = z.number().min(0).catch(0);

/** Claude Code writes the same blocks and usage to its transcripts and to its JSON output. */
export const claudeBlockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().default(''),
  name: z.string().default(''),
  input: z.unknown().optional(),
  tool_use_id: z.string().default(''),
  content: z.unknown().optional(),
  is_error: z.boolean().catch(false),
});

export const claudeUsageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
});

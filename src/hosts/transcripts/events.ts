import type { z } from 'zod';

/** What a line of a transcript says, in the same words for every host. */
export type TranscriptEvent =
  /** Gemini CLI names its project only by the SHA-256 of its path. */
  | { kind: 'session'; id?: string | undefined; cwd?: string | undefined; pathHash?: string }
  /** The rest of the file is a sub-agent's, whose prompts are not the user's. */
  | { kind: 'delegated' }
  | { kind: 'prompt'; text: string }
  | { kind: 'call'; id: string; tool: string; input: unknown }
  | { kind: 'result'; id: string; output: string; failed: boolean; exitCode?: number | undefined }
  /** Lines that repeat a response's usage carry the same `id`. */
  | { kind: 'usage'; id: string; tokens: number }
  | { kind: 'answer' }
  /** The model's provider failed. */
  | { kind: 'fault' }
  | { kind: 'interrupt' };

/** The events in one parsed line, or undefined if the line is not of this format. */
export type Format = (line: unknown) => TranscriptEvent[] | undefined;

/** Hosts change their formats without notice, so a line that does not fit is passed over, never refused. */
export function formatOf<Schema extends z.ZodType>(
  schema: Schema,
  eventsIn: (line: z.output<Schema>) => TranscriptEvent[],
): Format {
  return (line) => {
    const { success, data } = schema.safeParse(line);
    return success ? eventsIn(data) : undefined;
  };
}

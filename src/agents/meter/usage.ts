/** Tokens of one or more responses. No token counts twice: `input` is what no cache read or kept. */
export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** One response of a model, or the total of several. */
export interface Charge {
  /** A later charge with the same id takes this one's place. */
  id: string;
  /** The sub-agent that asked for it, if one did. */
  thread?: string | undefined;
  model?: string | undefined;
  usage?: Usage | undefined;
  /** Where the host works it out itself. */
  costUsd?: number | undefined;
  /** Nobody counted these tokens. */
  isEstimate?: boolean;
}

export const NO_USAGE: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

/** Near enough for an estimate of English or code. */
export const BYTES_PER_TOKEN = 4;

export function promptTokensOf({ input, cacheRead, cacheWrite }: Usage): number {
  return input + cacheRead + cacheWrite;
}

/** From counts as OpenAI and Google give them, where the prompt's includes what was cached. */
export function usageFrom({ prompt = 0, cacheRead = 0, cacheWrite = 0, output = 0 }): Usage {
  return { input: Math.max(0, prompt - cacheRead - cacheWrite), cacheRead, cacheWrite, output };
}

import type { Tool } from '../../council/agent.js';
import type { ModelSettings } from '../settings.js';

export interface ToolCall {
  id: string;
  name: string;
  /** Left out where the model wrote something other than a JSON object. */
  args?: Record<string, unknown>;
}

export interface ToolResult {
  id: string;
  ok: boolean;
  text: string;
}

/** What the model said in one call. */
export interface ModelReply {
  text: string;
  calls: ToolCall[];
  /** `input` includes `cached`, which was read from the provider's cache. */
  usage?: { input: number; cached: number; output: number };
  /** It ran out of output tokens. */
  wasCut: boolean;
}

export interface Opening {
  model: ModelSettings;
  /** Left out for an endpoint that needs none. */
  key?: string;
  system: string;
  prompt: string;
  tools: Tool[];
  signal: AbortSignal;
}

/** Gives the model the results of its last calls (none at first), and returns what it says next. */
export type Conversation = (results: ToolResult[]) => Promise<ModelReply>;

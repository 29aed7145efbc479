import { jsonIn } from '../../base/json.js';
import type { Tool } from '../../council/agent.js';
import type { Usage } from '../meter/usage.js';
import type { Endpoint } from './endpoint.js';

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
  usage?: Usage | undefined;
  /** Only a `finished` reply is whole. `other` is a reason that is new to us, and is not taken on trust. */
  stop: 'finished' | 'output_limit' | 'context_limit' | 'refusal' | { other: string };
}

export interface Opening {
  endpoint: Endpoint;
  system: string;
  prompt: string;
  tools: Tool[];
  signal: AbortSignal;
}

export interface Step {
  /** Of the model's last calls. None at first. */
  results: ToolResult[];
  maxTokens?: number | undefined;
  /** Takes each piece that the model writes. Only `said` is part of its answer. */
  onWritten?(piece: string, kind: 'said' | 'other'): void;
}

/** Returns what the model says next. A step that throws leaves the conversation as it was, and may be tried again. */
export type Conversation = (step: Step) => Promise<ModelReply>;

export function callOf(id: string, name: string, json: string): ToolCall {
  const args = jsonIn(json || '{}');
  const isObject = typeof args === 'object' && args !== null && !Array.isArray(args);
  return isObject ? { id, name, args: args as Record<string, unknown> } : { id, name };
}

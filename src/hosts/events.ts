import { resolve } from 'node:path';
import { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import { check } from '../base/validate.js';
import type { ToolUse } from './capabilities.js';
import { type Host, isEditTool } from './hosts.js';
import { argumentsOf, textOf, typedText } from './messages.js';

type Happening =
  | { moment: 'start' | 'fault' }
  /** `isCutOff` if the host left because of an error. */
  | { moment: 'end'; isCutOff: boolean }
  /** `asSent` is the whole message, for a host that takes a hint only as a replacement for it. */
  | { moment: 'prompt'; text: string; asSent: string }
  | { moment: 'edit'; files: string[] }
  /** `files` are those that the call changed, if it was an edit. */
  | { moment: 'result'; use: ToolUse; callId: string | undefined; files: string[] }
  | { moment: 'answer'; transcript: string | undefined };

/** What a hook was told, in the same words for every host. `name` is the host's own name for it. */
export type HostEvent = Happening & { name: string; session: string };

const text = z.string().optional().catch(undefined);

const payloadSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string().min(1).max(400),
  transcript_path: text,
  prompt: text,
  reason: text,
  transformedPrompt: text,
  tool_name: text,
  tool_use_id: text,
  tool_input: z.unknown().optional(),
  tool_response: z.unknown().optional(),
  error: z.unknown().optional(),
  is_interrupt: z.boolean().optional(),
});

type Payload = z.output<typeof payloadSchema>;

/** Copilot's events carry no name. The first of these keys that one holds tells which it is. */
const COPILOT_EVENTS = Object.entries({
  transformedPrompt: 'userPromptTransformed',
  toolResult: 'postToolUse',
  error: 'postToolUseFailure',
  toolName: 'preToolUse',
  stopReason: 'agentStop',
  source: 'sessionStart',
  reason: 'sessionEnd',
});

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** Undefined for an event that is of no concern here. Paths in it are resolved from `cwd`. */
export function readEvent(host: Host, input: unknown, cwd: string): HostEvent | undefined {
  const result = check(payloadSchema, host.name === 'copilot' ? fromCopilot(Object(input)) : input, 'event');
  if (!result.ok) {
    // The usual wording quotes the value, which may be a secret.
    const cause = `${host.title} sent an event with no valid ${result.problem.path.join('.') || 'content'}.`;
    throw new FormicaryError('invalid_event', cause, 'Check that the hook names the right host.');
  }

  const payload = result.value;
  const happening = happeningIn(host, payload, cwd);
  return happening && { ...happening, name: payload.hook_event_name, session: payload.session_id };
}

function fromCopilot(input: Record<string, unknown>) {
  return {
    ...input,
    hook_event_name: COPILOT_EVENTS.find(([key]) => key in input)?.[1] ?? '',
    session_id: input.sessionId,
    transcript_path: input.transcriptPath,
    tool_name: input.toolName,
    tool_input: argumentsOf(input.toolArgs),
    tool_response: input.toolResult,
  };
}

function happeningIn(host: Host, payload: Payload, cwd: string): Happening | undefined {
  const moment = host.events[payload.hook_event_name];
  const isEdit = isEditTool(host, payload.tool_name ?? '');
  const files = isEdit ? filesIn(payload.tool_input).map((file) => resolve(cwd, file)) : [];

  switch (moment) {
    case 'start':
    case 'fault':
      return { moment };
    case 'end':
      return { moment, isCutOff: payload.reason === 'error' };
    case 'prompt': {
      const { prompt = '', transformedPrompt = prompt } = payload;
      return { moment, text: typedText(prompt), asSent: transformedPrompt };
    }
    case 'edit':
      return { moment, files };
    case 'result':
      if (payload.is_interrupt) return undefined;
      return { moment, use: useIn(payload), callId: payload.tool_use_id, files };
    case 'answer':
      return { moment, transcript: payload.transcript_path };
    default:
      return undefined;
  }
}

function useIn({ tool_name = '', tool_input, tool_response, error }: Payload): ToolUse {
  const response: Record<string, unknown> = Object(tool_response);

  return {
    tool: tool_name,
    input: tool_input,
    output: textOf([tool_response, error]),
    failed: Boolean(error || response.error || response.isError || response.resultType === 'failure'),
  };
}

function filesIn(input: unknown): string[] {
  const { file_path, notebook_path, path, command, input: patch = command ?? input } = Object(input);
  const file: unknown = file_path ?? notebook_path ?? path;
  if (typeof file === 'string') return [file];

  return [...textOf(patch).matchAll(PATCHED_FILE)].map(([, patched = '']) => patched.trim());
}

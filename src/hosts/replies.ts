import type { HostEvent } from './events.js';
import type { Host } from './hosts.js';

/** `context` is for the model, a `warning` for the model and the user, and a `refusal` stops an edit. */
export interface Reply {
  kind: 'context' | 'warning' | 'refusal';
  text: string;
}

/** A reply as the JSON that `host` reads from a hook's standard output. It never grants a permission. */
export function formatReply(host: Host, event: HostEvent, { kind, text }: Reply): object {
  const denial = { permissionDecision: 'deny', permissionDecisionReason: text };

  if (host.name === 'copilot') {
    if (event.moment === 'prompt') return { modifiedTransformedPrompt: `${event.asSent}\n\n${text}` };
    return kind === 'refusal' ? denial : { additionalContext: text };
  }

  const hookEventName = event.name;
  if (kind === 'refusal') {
    return host.name === 'gemini'
      ? { decision: 'deny', reason: text }
      : { hookSpecificOutput: { hookEventName, ...denial } };
  }
  return {
    ...(kind === 'warning' && { systemMessage: text }),
    hookSpecificOutput: { hookEventName, additionalContext: text },
  };
}

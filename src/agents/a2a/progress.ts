import type { AgentEvent } from '../../council/agent.js';

/** A caller that polls sees only the latest status, and each one stays in the task's history. */
const EVERY_MS = 1000;
const MAX_LINES = 20;

type Usage = Omit<Extract<AgentEvent, { kind: 'usage' }>, 'kind'>;

/** Gathers a served agent's events into status messages: its latest lines, and what it has spent so far. */
export function progressOf(publish: (text: string, usage: Usage | undefined) => void) {
  let lines: string[] = [];
  let usage: Usage | undefined;
  let timer: NodeJS.Timeout | undefined;
  let hasEnded = false;

  function flush(): void {
    publish(lines.join('\n'), usage);
    lines = [];
    timer = undefined;
  }

  return {
    onEvent(event: AgentEvent): void {
      if (hasEnded) return;

      if (event.kind === 'text') lines.push(event.text);
      if (event.kind === 'tool') lines.push(`${event.name} ${event.detail ?? ''}`.trim());
      if (event.kind === 'usage')
        usage = { costUsd: event.costUsd, tokens: event.tokens, isEstimate: event.isEstimate };
      lines = lines.slice(-MAX_LINES);
      timer ??= setTimeout(flush, EVERY_MS);
    },

    end(): void {
      hasEnded = true;
      clearTimeout(timer);
    },
  };
}

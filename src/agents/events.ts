import { counted, shortened } from '../base/phrases.js';
import { MINUTE_MS } from '../base/time.js';
import type { AgentEvent } from '../council/agent.js';

/** How long an agent may give no sign of life. Hosts give up on a stalled stream after as long. */
export const SILENCE_MS = 5 * MINUTE_MS;

const MAX_DETAIL = 200;
/** The arguments that say most about a call, in the hosts' spellings. */
const TELLING = ['command', 'cmd', 'file_path', 'filePath', 'path', 'pattern', 'url', 'query', 'description'];

/** `input` is the call's arguments, or a line that describes it. */
export function toolEvent(name: string, input: unknown): AgentEvent {
  const fields: Record<string, unknown> = Object(input);
  const text = [input, ...TELLING.map((key) => fields[key])].find((value) => typeof value === 'string');
  const detail =
    text &&
    shortened(
      text
        .slice(0, 4 * MAX_DETAIL)
        .replace(/\s+/g, ' ')
        .trim(),
      MAX_DETAIL,
    );

  return detail ? { kind: 'tool', name, detail } : { kind: 'tool', name };
}

export function spanOf(ms: number): string {
  return ms < MINUTE_MS ? `${ms / 1000} s` : counted(Math.round(ms / MINUTE_MS), 'minute');
}

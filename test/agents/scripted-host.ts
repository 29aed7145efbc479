import { commandAgent } from '../../src/entries/agents.js';
import { temporaryFolder } from '../support/folders.js';
import { outcomeOf } from './requests.js';

const usage = { input_tokens: 400, cache_read_input_tokens: 600, output_tokens: 100 };

export const claudeCall = (id, name, input, content) => [
  { type: 'assistant', message: { content: [{ type: 'tool_use', id, name, input }] } },
  { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error: true }] } },
];
export const claudeResult = (more) => ({
  type: 'result',
  subtype: 'success',
  is_error: false,
  result: 'Done.',
  total_cost_usd: 0.25,
  usage,
  ...more,
});
export const geminiCall = (tool_id, tool_name, parameters, result) => [
  { type: 'tool_use', tool_id, tool_name, parameters },
  { type: 'tool_result', tool_id, ...result },
];
export const codexItem = (item) => ({ type: 'item.completed', item });

/** A command line that prints `lines`, and keeps its prompt and arguments. `before` and `after` are shell commands. */
export function scriptedHost(lines, { exit = 0, before = ':', after = ':' } = {}) {
  const folder = temporaryFolder({ output: jsonLines(lines) });
  const script = `cd "$0"; cat > prompt; echo "$@" >> args; ${before}; cat output; ${after}; exit ${exit}`;
  return { folder, run: ['sh', '-c', script, folder] };
}

export function jsonLines(lines) {
  return lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`).join('');
}

export function ask(preset, { folder, run }, { command, ...changes } = {}) {
  return outcomeOf(
    commandAgent({ id: 'host', command: { preset, run, ...command } }, { root: folder }),
    changes,
  );
}

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { mcpToolId } from '../../hosts/capabilities.js';
import { homeOf, hosts } from '../../hosts/hosts.js';
import { count } from '../../hosts/log-schemas.js';
import { emptySession, linesIn, type Preset, type Session } from './preset.js';

const itemSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({
    type: z.literal('command_execution'),
    command: z.string(),
    aggregated_output: z.string(),
    // A command that was declined has none, and so does not fit.
    exit_code: z.number(),
  }),
  z.object({
    type: z.literal('mcp_tool_call'),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown().optional(),
    status: z.string(),
  }),
]);

const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('item.completed'), item: itemSchema }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count }),
  }),
]);

export const codex: Preset = {
  flags: () => ['--json', '-'],
  read,
  reportsCost: false,
  setupExitCodes: [],
  logIn: () => (needsLogIn() ? { args: ['login', 'status'], readyExitCode: 0 } : undefined),

  propose: () => ({
    run: ['codex', 'exec', '--sandbox', 'workspace-write'],
    review: ['codex', 'exec', '--sandbox', 'read-only'],
    permits: 'edit files in its folder, and run commands inside its own sandbox',
  }),
};

/** `codex login status` knows neither of a key in the environment nor of another provider. */
function needsLogIn(): boolean {
  const file = join(homeOf(hosts.codex), 'config.toml');
  const config = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return !process.env.CODEX_API_KEY && !/^\s*model_provider\s*=\s*["'](?!openai["'])/m.test(config);
}

function read(stdout: string): Session {
  const session = emptySession();

  for (const line of linesIn(stdout, lineSchema)) {
    if (line.type === 'item.completed') addItem(session, line.item);
    if (line.type === 'turn.failed') session.ending = { kind: 'failed', reason: line.error.message };
    if (line.type !== 'turn.completed') continue;

    const { input_tokens, cached_input_tokens: cachedInput, output_tokens: output } = line.usage;
    session.usage = { input: Math.max(0, input_tokens - cachedInput), cachedInput, output };
    session.ending = { kind: 'finished' };
  }
  return session;
}

function addItem(session: Session, item: z.output<typeof itemSchema>): void {
  if (item.type === 'agent_message') {
    session.answer = item.text;
  } else if (item.type === 'command_execution') {
    const { command, aggregated_output: output, exit_code: exitCode } = item;
    session.uses.push({ tool: 'shell', input: { command }, output, exitCode, failed: exitCode !== 0 });
  } else {
    const tool = mcpToolId(item.server, item.tool);
    session.uses.push({ tool, input: item.arguments, output: '', failed: item.status !== 'completed' });
  }
}

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { DAY_MS } from '../../base/time.js';
import { mcpToolId } from '../../hosts/capabilities.js';
import { homeOf, hosts, transcriptsOf } from '../../hosts/hosts.js';
import { count } from '../../hosts/log-schemas.js';
import { type Failure, providerFailure } from '../faults.js';
import { followFiles, type UsageLog } from '../meter/session-files.js';
import { usageFrom } from '../meter/usage.js';
import type { Monitor } from '../monitor.js';
import { faultIn } from '../provider-faults.js';
import { type Preset, parseLine, type Session } from './preset.js';

/** What its sandbox prints, in place of a command's output, where it cannot start. */
const SANDBOX_ERROR = /^(bwrap|sandbox-exec): /;
const REQUEST_REFUSED = /context window|invalid_request_error|flagged|policy/i;

const usageSchema = z
  .object({
    input_tokens: count,
    cached_input_tokens: count,
    cache_write_input_tokens: count,
    output_tokens: count,
  })
  .transform((usage) =>
    usageFrom({
      prompt: usage.input_tokens,
      cacheRead: usage.cached_input_tokens,
      cacheWrite: usage.cache_write_input_tokens,
      output: usage.output_tokens,
    }),
  );

const id = z.string().default('');

const itemSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['agent_message', 'reasoning']), id, text: z.string() }),
  z.object({
    type: z.literal('command_execution'),
    id,
    command: z.string(),
    aggregated_output: z.string().default(''),
    exit_code: z.number().nullish(),
  }),
  z.object({
    type: z.literal('mcp_tool_call'),
    id,
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown().optional(),
    status: z.string(),
  }),
  z.object({ type: z.literal('file_change'), id, changes: z.array(z.object({ path: z.string() })) }),
  z.object({ type: z.literal('collab_tool_call'), id, tool: z.string() }),
  z.object({ type: z.literal('web_search'), id, query: z.string().optional() }),
]);

const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item: itemSchema }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('turn.completed'), usage: usageSchema }),
]);

const loggedSchema = z.object({
  type: z.literal('token_usage_record'),
  timestamp: z.string(),
  payload: z.object({ thread_id: z.string(), model: z.string().optional(), usage: usageSchema }),
});

type Item = z.output<typeof itemSchema>;

export const codex: Preset = {
  // Without --cd, a resumed conversation goes on in the folder where it began.
  flags: ({ conversation, cwd }) => [
    '--json',
    ...(conversation ? ['--cd', cwd, 'resume', conversation] : []),
    '-',
  ],
  reader,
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

function reader(session: Session, monitor: Monitor): (line: string) => void {
  const startedAt = Date.now();
  const started = new Set<string>();

  function readItem(item: Item, isCompleted: boolean): void {
    if ('text' in item) {
      if (item.type === 'agent_message') session.answer = item.text;
      monitor.responds(item.type === 'agent_message' ? `${item.text}\n` : '');
      return;
    }

    if (!started.has(item.id)) monitor.calls(item.id, ...callIn(item));
    if (!isCompleted) {
      started.add(item.id);
      return;
    }
    monitor.returns(item.id);
    addUse(session, item);
  }

  return (text) => {
    const line = parseLine(text, lineSchema);

    switch (line?.type) {
      case 'thread.started':
        session.id = line.thread_id;
        monitor.follow(usageLog(line.thread_id, startedAt));
        break;
      case 'item.started':
      case 'item.completed':
        readItem(line.item, line.type === 'item.completed');
        break;
      case 'error':
        monitor.retries(line.message);
        break;
      case 'turn.failed':
        session.ending = failureOfTurn(line.error.message);
        break;
      case 'turn.completed':
        session.ending = brokenSandbox(session) ?? 'finished';
        monitor.readLog();
        // This count leaves out sub-agents and includes earlier turns, so it serves only where there is no log.
        if (monitor.meter.responses === 0)
          session.total = { charges: [{ id: '', usage: line.usage }], isWhole: true };
    }
  };
}

function callIn(item: Exclude<Item, { text: string }>): [name: string, input: unknown] {
  switch (item.type) {
    case 'command_execution':
      return ['shell', item.command];
    case 'mcp_tool_call':
      return [mcpToolId(item.server, item.tool), item.arguments];
    case 'file_change':
      return ['apply_patch', item.changes.map(({ path }) => path).join(', ')];
    case 'collab_tool_call':
      return [item.tool, undefined];
    case 'web_search':
      return [item.type, item.query];
  }
}

function addUse(session: Session, item: Item): void {
  // A command that was declined has no exit code.
  if (item.type === 'command_execution' && typeof item.exit_code === 'number') {
    const { command, aggregated_output: output, exit_code: exitCode } = item;
    session.uses.push({ tool: 'shell', input: { command }, output, exitCode, failed: exitCode !== 0 });
  } else if (item.type === 'mcp_tool_call') {
    const tool = mcpToolId(item.server, item.tool);
    session.uses.push({ tool, input: item.arguments, output: '', failed: item.status !== 'completed' });
  }
}

/** A turn fails only where the model could not be asked. Codex gives no field for the cause, only this message. */
function failureOfTurn(reason: string): Failure {
  const fault = faultIn(reason, Number(/status:? (\d{3})/.exec(reason)?.[1]));
  if (!fault && REQUEST_REFUSED.test(reason)) return { reason, setupFault: true };

  return providerFailure(reason, fault ?? { kind: 'unavailable' });
}

/** It ends well even where no command could run. */
function brokenSandbox({ uses }: Session): Failure | undefined {
  const commands = uses.filter(({ tool }) => tool === 'shell');
  const isBroken = commands.every(({ failed, output }) => failed && SANDBOX_ERROR.test(output));
  if (!commands[0] || !isBroken) return undefined;

  return {
    reason: `Its sandbox could not start, so no command ran. ${commands[0].output}`,
    setupFault: true,
  };
}

/** Each thread has a file, in the folder of the local day on which it began. A sub-agent's first line names the session. */
function usageLog(session: string, since: number): UsageLog {
  // The id is a UUID of version 7, which begins with the time.
  const began = Number.parseInt(session.replace('-', '').slice(0, 12), 16) || since;
  const folderOf = (time: number) =>
    join(transcriptsOf(hosts.codex), ...new Date(time).toLocaleDateString('sv').split('-'));
  const folders = [...new Set([began, since, since + DAY_MS].map(folderOf))];
  let records = 0;

  return followFiles(
    {
      folders: () => folders,
      owns: (_file, firstLine) => firstLine.includes(session),
      chargeIn(line) {
        const record = line.includes('token_usage_record') && parseLine(line, loggedSchema);
        if (!record) return undefined;

        const { thread_id: thread, model, usage } = record.payload;
        return { id: String(records++), thread, model, usage, at: Date.parse(record.timestamp) };
      },
    },
    since,
  );
}

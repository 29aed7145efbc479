import { readFileSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { hosts, transcriptsOf } from '../../hosts/hosts.js';
import { count } from '../../hosts/log-schemas.js';
import type { Failure } from '../faults.js';
import { followFiles, namesIn, type UsageLog } from '../meter/session-files.js';
import { usageFrom } from '../meter/usage.js';
import type { Monitor } from '../monitor.js';
import type { Turn } from '../program.js';
import { faultIn } from '../provider-faults.js';
import { type Preset, parseLine, type Session } from './preset.js';

const EXIT = { notLoggedIn: 41, noPrompt: 42, badSettings: 52, untrustedFolder: 55 };
/** It exits with its provider's HTTP status, of which the system keeps the lowest byte. */
const STATUSES = [400, 401, 402, 403, 404, 408, 429, 500, 502, 503, 504];
const DENIALS = ['policy_violation', 'tool_not_registered'];

/** On finding its model in a loop, it drops that response and one more try, and counts neither. */
export const DROPPED_IN_A_LOOP = 2;

const errorSchema = z.object({ type: z.string().default(''), message: z.string().default('') }).optional();
const statsSchema = z.object({ total_tokens: count, input_tokens: count, cached: count });

const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: z.string() }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({
    type: z.literal('tool_use'),
    tool_id: z.string(),
    tool_name: z.string(),
    parameters: z.unknown(),
  }),
  z.object({
    type: z.literal('tool_result'),
    tool_id: z.string(),
    status: z.string(),
    output: z.string().catch(''),
    error: errorSchema,
  }),
  z.object({
    type: z.literal('result'),
    status: z.string(),
    error: errorSchema,
    stats: statsSchema.extend({ models: z.record(z.string(), statsSchema).optional() }).optional(),
  }),
]);

const loggedSchema = z.object({
  id: z.string(),
  timestamp: z.string(),
  model: z.string().optional(),
  tokens: z.object({ total: count, input: count, cached: count }),
});

type Line<Type> = Extract<z.output<typeof lineSchema>, { type: Type }>;

export const gemini: Preset = {
  flags({ conversation }) {
    // --resume finds only the conversations of the folder that it runs in.
    const file = conversation && sessionFileOf(conversation);
    return ['--output-format', 'stream-json', ...(file ? ['--session-file', file] : [])];
  },
  reader,
  causeOfExit,
  // It has no command for this. Given no prompt, it complains of that only once all else is in order.
  logIn: () => ({ args: [], readyExitCode: EXIT.noPrompt }),

  propose: (test) => ({
    run: [
      ...['gemini', '--approval-mode', 'auto_edit'],
      ...(test ? ['--allowed-tools', `run_shell_command(${test})`] : []),
    ],
    // Not `plan`: without a terminal, leaving that mode approves every tool.
    review: ['gemini', '--approval-mode', 'default'],
    permits: `edit files in its folder, fetch web pages${test ? `, and run ${test}` : ''}`,
    // No flag turns that mode off, and a policy given by flag takes the place of the user's or the administrator's.
    caution:
      'Its model can lift these limits through plan mode: set general.plan.enabled to false in its settings.',
  }),
};

function reader(session: Session, monitor: Monitor, { cwd }: Turn): (line: string) => void {
  const startedAt = Date.now();
  const calls = new Map<string, Line<'tool_use'>>();

  return (text) => {
    const line = parseLine(text, lineSchema);

    switch (line?.type) {
      case 'init':
        session.id = line.session_id;
        monitor.follow(geminiUsageLog(line.session_id, cwd, startedAt));
        break;
      case 'message':
        session.answer += line.content;
        monitor.responds(line.content);
        break;
      case 'tool_use':
        calls.set(line.tool_id, line);
        session.answer = '';
        monitor.calls(line.tool_id, line.tool_name, line.parameters);
        break;
      case 'tool_result':
        addUse(session, calls.get(line.tool_id), line);
        monitor.returns(line.tool_id);
        break;
      case 'error':
        monitor.note(line.message);
        if (!line.message.startsWith('Loop detected')) break;

        session.ending = { reason: line.message };
        monitor.readLog();
        monitor.meter.recordUncounted(DROPPED_IN_A_LOOP);
        break;
      case 'result':
        finish(session, line);
    }
  };
}

function addUse(session: Session, call: Line<'tool_use'> | undefined, result: Line<'tool_result'>): void {
  if (!call) return;

  const { tool_name: tool, parameters: input } = call;
  if (DENIALS.includes(result.error?.type ?? '')) session.denied.push(tool);
  else session.uses.push({ tool, input, output: result.output, failed: result.status !== 'success' });
}

function finish(session: Session, { status, error, stats }: Line<'result'>): void {
  session.ending ??= status === 'success' ? 'finished' : { reason: error?.message || status };
  if (!stats) return;

  // These also hold the small calls, such as for choosing a model, that its chat files leave out.
  const charges = Object.entries(stats.models ?? { '': stats }).map(([model, used]) => ({
    id: model,
    model,
    usage: usageOf({ total: used.total_tokens, input: used.input_tokens, cached: used.cached }),
  }));
  session.total = { charges, isWhole: false };
}

/** Thinking is billed as output, and only the total includes it. */
function usageOf({ total, input, cached }: z.output<typeof loggedSchema>['tokens']) {
  return usageFrom({ prompt: input, cacheRead: cached, output: Math.max(0, total - input) });
}

function causeOfExit(code: number, reason: string): Omit<Failure, 'reason'> | undefined {
  if (code === EXIT.notLoggedIn) return { setupFault: true, fault: { kind: 'unauthorized' } };
  if (code === EXIT.badSettings || code === EXIT.untrustedFolder) return { setupFault: true };

  const status = STATUSES.find((each) => each % 256 === code);
  if (!status && !reason.includes('[API Error')) return undefined;

  // With no status, no answer came at all.
  return {
    setupFault: true,
    fault: faultIn(reason, status) ?? (status ? undefined : { kind: 'unavailable' }),
  };
}

/** Its output says nothing of tokens until the end. Its chat files do, with a folder for the sub-agents' own. */
export function geminiUsageLog(session: string, cwd: string, since: number): UsageLog {
  const chats = chatsFolderOf(cwd);

  return followFiles(
    {
      folders: () => (chats ? [chats, join(chats, session)] : []),
      owns: (file, firstLine) => file.includes(session) || firstLine.includes(session),
      chargeIn(line, file) {
        const record = line.includes('"tokens"') && parseLine(line, loggedSchema);
        if (!record) return undefined;

        const { id, model, tokens, timestamp } = record;
        return { id, model, thread: basename(file), usage: usageOf(tokens), at: Date.parse(timestamp) };
      },
    },
    since,
  );
}

/** Each project's folder has a file that says whose it is. */
function chatsFolderOf(cwd: string): string | undefined {
  const projects = transcriptsOf(hosts.gemini);
  const isOurs = (project: string) => {
    try {
      return readFileSync(join(projects, project, '.project_root'), 'utf8').trim() === realpathSync(cwd);
    } catch {
      return false;
    }
  };

  const project = namesIn(projects).find(isOurs);
  return project && join(projects, project, 'chats');
}

/** The name of a chat file ends with the start of its session's id. */
function sessionFileOf(session: string): string | undefined {
  const projects = transcriptsOf(hosts.gemini);

  return namesIn(projects)
    .map((project) => join(projects, project, 'chats'))
    .flatMap((chats) => namesIn(chats).map((name) => join(chats, name)))
    .find((file) => file.endsWith(`-${session.slice(0, 8)}.jsonl`));
}

import { z } from 'zod';
import { count } from '../../hosts/log-schemas.js';
import { emptySession, linesIn, type Preset, type Session } from './preset.js';

const EXIT = { notLoggedIn: 41, noPrompt: 42, badSettings: 52, untrustedFolder: 55 };
const DENIALS = ['policy_violation', 'tool_not_registered'];

const errorSchema = z.object({ type: z.string().default(''), message: z.string().default('') }).optional();

const lineSchema = z.discriminatedUnion('type', [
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
    stats: z.object({ total_tokens: count, input_tokens: count, cached: count }).optional(),
  }),
]);

type Line<Type> = Extract<z.output<typeof lineSchema>, { type: Type }>;

export const gemini: Preset = {
  flags: () => ['--output-format', 'stream-json'],
  read,
  reportsCost: false,
  setupExitCodes: [EXIT.notLoggedIn, EXIT.badSettings, EXIT.untrustedFolder],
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

function read(stdout: string): Session {
  const session = emptySession();
  const calls = new Map<string, Line<'tool_use'>>();

  for (const line of linesIn(stdout, lineSchema)) {
    switch (line.type) {
      case 'message':
        session.answer += line.content;
        break;
      case 'tool_use':
        calls.set(line.tool_id, line);
        session.answer = '';
        break;
      case 'tool_result':
        addUse(session, calls.get(line.tool_id), line);
        break;
      case 'result':
        finish(session, line);
    }
  }
  return session;
}

function addUse(session: Session, call: Line<'tool_use'> | undefined, result: Line<'tool_result'>): void {
  if (!call) return;

  const { tool_name: tool, parameters: input } = call;
  if (DENIALS.includes(result.error?.type ?? '')) session.denied.push(tool);
  else session.uses.push({ tool, input, output: result.output, failed: result.status !== 'success' });
}

function finish(session: Session, { status, error, stats }: Line<'result'>): void {
  session.ending =
    status === 'success' ? { kind: 'finished' } : { kind: 'failed', reason: error?.message || status };

  // Thinking is billed as output, and only the total includes it.
  session.usage = stats && {
    input: Math.max(0, stats.input_tokens - stats.cached),
    cachedInput: stats.cached,
    output: Math.max(0, stats.total_tokens - stats.input_tokens),
  };
}

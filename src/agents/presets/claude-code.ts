import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { ProviderFault } from '../../council/agent.js';
import { hosts, transcriptsOf } from '../../hosts/hosts.js';
import { claudeBlockSchema, claudeUsageSchema, count } from '../../hosts/log-schemas.js';
import { textOf } from '../../hosts/messages.js';
import { limitReached, providerFailure } from '../faults.js';
import { followFiles, namesIn, type UsageLog } from '../meter/session-files.js';
import type { Charge } from '../meter/usage.js';
import type { Monitor } from '../monitor.js';
import type { Turn } from '../program.js';
import { faultIn } from '../provider-faults.js';
import { type Preset, parseLine, type Session } from './preset.js';

const usageSchema = claudeUsageSchema.transform((usage) => ({
  input: usage.input_tokens,
  cacheRead: usage.cache_read_input_tokens,
  cacheWrite: usage.cache_creation_input_tokens,
  output: usage.output_tokens,
}));

const messageSchema = z.object({
  id: z.string().default(''),
  model: z.string().optional(),
  content: z.array(claudeBlockSchema),
  usage: usageSchema.optional(),
});

const usageByModelSchema = z
  .record(
    z.string(),
    z.object({
      inputTokens: count,
      cacheReadInputTokens: count,
      cacheCreationInputTokens: count,
      outputTokens: count,
      costUSD: count,
    }),
  )
  .optional();

const resultSchema = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().default(''),
  errors: z.array(z.string()).catch([]),
  stop_reason: z.string().nullish(),
  terminal_reason: z.string().nullish(),
  api_error: z.string().nullish(),
  api_error_status: z.number().nullish(),
  total_cost_usd: z.number().min(0).optional(),
  usage: usageSchema.optional(),
  modelUsage: usageByModelSchema,
  model_usage_since_last_result: usageByModelSchema,
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_use_id: z.string() })).catch([]),
});

const lineSchema = z.discriminatedUnion('type', [
  resultSchema,
  z.object({
    type: z.enum(['assistant', 'user']),
    message: messageSchema,
    parent_tool_use_id: z.string().nullish(),
    error: z.string().optional(),
  }),
  z.object({
    type: z.literal('stream_event'),
    event: z.object({ type: z.string(), message: messageSchema.optional(), usage: usageSchema.optional() }),
  }),
  z.object({
    type: z.literal('system'),
    subtype: z.string(),
    session_id: z.string().optional(),
    error: z.string().catch(''),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
]);

const loggedSchema = z.object({ timestamp: z.string(), message: messageSchema });

type Line<Type> = z.output<typeof lineSchema> & { type: Type };

export const claudeCode: Preset = {
  flags: ({ limitUsd, conversation }) => [
    ...['--print', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
    // It tests this only after a response, so the monitor usually stops it first.
    ...(limitUsd && Number.isFinite(limitUsd) ? ['--max-budget-usd', String(limitUsd)] : []),
    ...(conversation ? ['--resume', conversation] : []),
  ],
  reader(session, monitor, turn) {
    const reader = new Reader(session, monitor, turn);
    return (line) => reader.read(line);
  },
  logIn: () => ({ args: ['auth', 'status', '--text'], readyExitCode: 0 }),

  propose: (test) => ({
    run: [
      'claude',
      '--permission-mode',
      'acceptEdits',
      ...(test ? ['--allowedTools', `Bash(${test} *)`] : []),
    ],
    review: ['claude', '--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob'],
    permits: `edit files in its folder${test ? `, and run ${test}` : ''}`,
  }),
};

class Reader {
  readonly #session: Session;
  readonly #monitor: Monitor;
  readonly #turn: Turn;
  readonly #startedAt = Date.now();
  readonly #calls = new Map<string, z.output<typeof claudeBlockSchema>>();
  readonly #uses = new Map<string, Session['uses'][number]>();
  /** The response that is being streamed. */
  #streamed: Charge | undefined;
  #sinceResuming: Charge[] = [];
  #apiError = '';
  #resetsAt: number | undefined;

  constructor(session: Session, monitor: Monitor, turn: Turn) {
    this.#session = session;
    this.#monitor = monitor;
    this.#turn = turn;
  }

  read(text: string): void {
    const line = parseLine(text, lineSchema);

    if (line?.type === 'system') this.#readSystem(line);
    if (line?.type === 'stream_event') this.#readStream(line);
    if (line?.type === 'assistant') this.#readResponse(line as Line<'assistant'>);
    if (line?.type === 'user') this.#readToolResults(line as Line<'user'>);
    if (line?.type === 'result') this.#readResult(line);
    if (line?.type === 'rate_limit_event') {
      const { status, resetsAt } = line.rate_limit_info;
      this.#resetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
    }
  }

  #readSystem({ subtype, session_id: id, error }: Line<'system'>): void {
    if (subtype === 'api_retry') this.#monitor.retries(`Asking its provider again, after: ${error}`);
    if (subtype !== 'init' || !id) return;

    this.#session.id = id;
    this.#monitor.follow(subAgentLog(id, this.#startedAt));
  }

  /** Only these events count a response's output. The whole message has the count from before it was written. */
  #readStream({ event: { message, usage } }: Line<'stream_event'>): void {
    const streamed = this.#streamed;
    this.#monitor.isAlive();

    if (message) {
      this.#streamed = message;
      this.#monitor.responds();
      this.#monitor.meter.record(message);
    } else if (usage && streamed) {
      const prompt = usage.input > 0 ? usage : (streamed.usage ?? usage);
      this.#monitor.meter.record({ ...streamed, usage: { ...prompt, output: usage.output } });
    }
  }

  #readResponse({ message, parent_tool_use_id: thread, error }: Line<'assistant'>): void {
    this.#apiError = error ?? '';
    if (error) return;

    // A sub-agent in the background can wake it after a result.
    this.#session.ending = undefined;
    if (this.#session.total) this.#session.total.isWhole = false;
    if (message.usage && message.id !== this.#streamed?.id) {
      this.#monitor.meter.record({ ...message, thread: thread ?? undefined });
    }

    for (const block of message.content) {
      if (block.text && !thread) {
        this.#session.answer = block.text;
        this.#monitor.responds(`${block.text}\n`);
      }
      if (block.type !== 'tool_use') continue;

      this.#calls.set(block.id, block);
      this.#monitor.calls(block.id, block.name, block.input);
    }
  }

  #readToolResults({ message }: Line<'user'>): void {
    for (const { tool_use_id: id, content, is_error: failed } of message.content) {
      const call = this.#calls.get(id);
      if (!call) continue;

      const use = { tool: call.name, input: call.input, output: textOf(content), failed };
      this.#uses.set(id, use);
      this.#session.uses.push(use);
      this.#monitor.returns(id);
    }
  }

  #readResult(result: Line<'result'>): void {
    const session = this.#session;

    for (const { tool_name, tool_use_id } of result.permission_denials) {
      session.denied.push(tool_name);
      session.uses = session.uses.filter((use) => use !== this.#uses.get(tool_use_id));
    }
    session.answer = result.result || session.answer;
    session.total = { charges: this.#chargesIn(result), isWhole: true };
    session.ending = this.#endingOf(result);
  }

  /** `usage` leaves out sub-agents, and the other totals include the runs that this one resumes. */
  #chargesIn(result: Line<'result'>): Charge[] {
    const { model_usage_since_last_result: added, total_cost_usd: costUsd, usage } = result;
    if (this.#turn.conversation && added) {
      this.#sinceResuming.push(...chargesByModel(added, this.#sinceResuming.length));
      return this.#sinceResuming;
    }

    const byModel = chargesByModel(result.modelUsage ?? {});
    if (byModel.length === 0) return usage || costUsd !== undefined ? [{ id: 'total', usage, costUsd }] : [];
    if (costUsd === undefined) return byModel;
    return byModel.map((charge, index) => ({ ...charge, costUsd: index === 0 ? costUsd : 0 }));
  }

  #endingOf(result: Line<'result'>): Session['ending'] {
    const { subtype, terminal_reason: cause, stop_reason: stop } = result;
    const reason = result.result || result.errors.join(' ') || subtype;
    if (!result.is_error) return 'finished';

    if (subtype === 'error_max_budget_usd') {
      // It also says so where the response that reached the budget was its answer.
      this.#session.isOverBudget = stop === 'end_turn' && this.#session.answer !== '';
      if (this.#session.isOverBudget) return 'finished';
      return limitReached(this.#turn.program, this.#turn.limitUsd ?? result.total_cost_usd ?? 0);
    }

    // Older versions mark an error of the API only by calling it a success.
    const isApiError = cause ? cause === 'api_error' : subtype === 'success';
    if (!isApiError || stop === 'refusal') return { reason };

    const fault = this.#faultOf(result);
    return fault ? providerFailure(reason, fault) : { reason, setupFault: true };
  }

  #faultOf({
    api_error: error,
    api_error_status: status,
    result,
  }: Line<'result'>): ProviderFault | undefined {
    if (this.#resetsAt) return { kind: 'usage_limit', resetsAt: this.#resetsAt };

    // With no status, no answer came at all.
    return (
      faultIn(`${error} ${this.#apiError} ${result}`, status) ??
      (status ? undefined : { kind: 'unavailable' })
    );
  }
}

function chargesByModel(usages: NonNullable<z.output<typeof usageByModelSchema>>, firstId = 0): Charge[] {
  return Object.entries(usages).map(([model, used], index) => ({
    id: String(firstId + index),
    model,
    costUsd: used.costUSD,
    usage: {
      input: used.inputTokens,
      cacheRead: used.cacheReadInputTokens,
      cacheWrite: used.cacheCreationInputTokens,
      output: used.outputTokens,
    },
  }));
}

/** Its output leaves out some responses of sub-agents, and the output tokens of all. Their transcripts have both. */
function subAgentLog(session: string, since: number): UsageLog {
  const projects = transcriptsOf(hosts['claude-code']);
  let project: string | undefined;

  return followFiles(
    {
      folders() {
        project ??= namesIn(projects).find((name) => existsSync(join(projects, name, `${session}.jsonl`)));
        return project ? [join(projects, project, session, 'subagents')] : [];
      },
      owns: () => true,
      chargeIn(line, file) {
        const { message, timestamp = '' } = parseLine(line, loggedSchema) ?? {};
        return message?.usage && { ...message, thread: basename(file), at: Date.parse(timestamp) };
      },
    },
    since,
  );
}

import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { ToolUse } from '../../hosts/capabilities.js';
import type { Monitor } from '../monitor.js';
import { isWriting } from './permissions.js';
import type { Spending } from './spending.js';

/** Reads what a program says of one prompt. */
export class Updates {
  /** What it said after its last tool call. */
  answer = '';
  /** The calls that ran. */
  readonly uses: ToolUse[] = [];
  hasWritten = false;

  readonly #monitor: Monitor;
  readonly #spending: Spending;
  readonly #calls = new Map<string, ToolCallUpdate>();
  readonly #stages = new Map<string, 'running' | 'over'>();

  constructor(monitor: Monitor, spending: Spending) {
    this.#monitor = monitor;
    this.#spending = spending;
  }

  read(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk': {
        const text = update.content.type === 'text' ? update.content.text : '';
        const said = update.sessionUpdate === 'agent_message_chunk' ? text : '';
        this.answer += said;
        this.#spending.writes(text);
        this.#monitor.responds(said);
        break;
      }
      case 'tool_call':
      case 'tool_call_update':
        this.#readCall(this.merged(update));
        break;
      case 'usage_update':
        this.#spending.reports(update);
    }
  }

  /** All that is known of a call. An update holds only what has changed. */
  merged(update: ToolCallUpdate): ToolCallUpdate {
    const changes = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = { ...this.#calls.get(update.toolCallId), ...Object.fromEntries(changes) } as ToolCallUpdate;

    this.#calls.set(call.toolCallId, call);
    return call;
  }

  /** Some programs say nothing between being allowed a call and finishing it. */
  allows(call: ToolCallUpdate): void {
    this.#readCall({ ...call, status: 'in_progress' });
  }

  /** Some report a call that was refused as completed. */
  refuses({ toolCallId: id, title }: ToolCallUpdate): void {
    this.answer = '';
    this.#stages.set(id, 'over');
    this.#monitor.note(`Refused permission for: ${title ?? 'a tool'}`);
    this.#spending.estimate();
    this.#spending.reads('');
    this.#monitor.returns(id);
  }

  #readCall(call: ToolCallUpdate): void {
    const { toolCallId: id, status, title, rawInput } = call;
    const hasEnded = status === 'completed' || status === 'failed';
    this.#monitor.isAlive();
    // Its arguments may still be coming in.
    if (status === 'pending' || this.#stages.get(id) === 'over') return;

    if (!this.#stages.has(id)) {
      this.answer = '';
      this.#stages.set(id, 'running');
      this.#spending.writes(JSON.stringify(rawInput ?? call.content ?? ''));
      this.#spending.estimate();
      this.#monitor.calls(
        id,
        call.name ?? call.kind ?? 'tool',
        call.locations?.[0] && isWriting(call) ? call.locations[0].path : title,
      );
    }
    if (!hasEnded) return;

    const use = useIn(call);
    this.#stages.set(id, 'over');
    this.#calls.delete(id);
    this.uses.push(use);
    this.hasWritten ||= isWriting(call) && !use.failed;
    this.#spending.reads(use.output);
    this.#monitor.returns(id);
  }
}

function useIn({ kind, name, title, status, content, rawInput, rawOutput }: ToolCallUpdate): ToolUse {
  const texts = (content ?? []).map((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : '',
  );
  const use = { output: texts.join('\n'), failed: status === 'failed' };
  if (kind !== 'execute') return { ...use, tool: name ?? kind ?? '', input: rawInput };

  const exitCode: unknown = Object(rawOutput).metadata?.exit;
  return {
    ...use,
    tool: 'shell',
    input: { command: Object(rawInput).command ?? title },
    exitCode: typeof exitCode === 'number' ? exitCode : undefined,
  };
}

import { callsOf, type HostCall } from '../capabilities.js';
import type { DatedEvent } from './read-transcript.js';
import { totalOf } from './token-meter.js';

/** A user's message and all that the agent did about it. */
export interface TranscriptTurn {
  /** The same in every copy of the turn: a resumed or forked session repeats its history in a new file. */
  key: string;
  text: string;
  startedAt: number | undefined;
  endedAt: number | undefined;
  calls: HostCall[];
  tokens: number | undefined;
  /** The agent had the last word, and was not interrupted. */
  isAnswered: boolean;
}

/** `name` tells this transcript from others, where its lines have no id or no time. */
export async function* turnsOf(
  events: AsyncIterable<DatedEvent>,
  name: string,
): AsyncGenerator<TranscriptTurn> {
  let turn: OpenTurn | undefined;
  let count = 0;

  for await (const event of events) {
    if (event.kind !== 'prompt') {
      turn?.add(event);
      continue;
    }
    if (turn) yield turn.finish();
    count += 1;
    const key = event.lineId && event.at ? `${event.lineId} ${event.at}` : `${name} ${count}`;
    turn = openTurn(event.text, event.at, key);
  }
  if (turn) yield turn.finish();
}

type OpenTurn = ReturnType<typeof openTurn>;

function openTurn(text: string, startedAt: number | undefined, key: string) {
  const pending = new Map<string, { tool: string; input: unknown }>();
  const returned = new Map<string, HostCall[]>();
  const usage = new Map<string, number>();
  let endedAt = startedAt;
  let isAnswered = false;

  function add(event: DatedEvent): void {
    // A line that only names the session may be the first of the next turn.
    if (event.kind !== 'session') endedAt = event.at ?? endedAt;

    if (event.kind === 'usage') usage.set(event.id, event.tokens);
    if (event.kind === 'call') pending.set(event.id, event);
    if (event.kind === 'result') {
      const call = pending.get(event.id);
      if (call) returned.set(event.id, callsOf({ ...call, ...event }));
      pending.delete(event.id);
    }

    if (event.kind === 'answer') isAnswered = true;
    if (event.kind === 'call' || event.kind === 'interrupt') isAnswered = false;
  }

  function finish(): TranscriptTurn {
    const calls = [...returned.values()].flat();
    return { key, text, startedAt, endedAt, calls, tokens: totalOf(usage), isAnswered };
  }

  return { add, finish };
}

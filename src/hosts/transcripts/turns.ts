import { locateProject } from '../../system/locate.js';
import type { Observation } from '../../trails/lessons/observations.js';
import { callsOf, type HostCall } from '../capabilities.js';
import { conversationId } from '../hosts.js';
import { SessionWatch } from '../session-watch.js';
import type { DatedEvent } from './read-transcript.js';
import { totalOf } from './token-meter.js';

/** A user's message and all that the agent did about it. */
export interface TranscriptTurn {
  /** The same in every copy of the turn: a resumed or forked session repeats its history in a new file. */
  key: string;
  session: string;
  text: string;
  startedAt: number | undefined;
  endedAt: number | undefined;
  calls: HostCall[];
  observations: Observation[];
  tokens: number | undefined;
  /** `answered` if the agent had the last word, and `cut-off` if its provider failed. */
  ending: 'answered' | 'unanswered' | 'cut-off';
}

/** What stands in where a transcript does not name its session or its folder. */
export interface Fallback {
  name: string;
  root: string;
}

interface Session {
  id: string;
  cwd: string;
  watch: SessionWatch;
}

export async function* turnsOf(
  events: AsyncIterable<DatedEvent>,
  { name, root }: Fallback,
): AsyncGenerator<TranscriptTurn> {
  let session: Session | undefined;
  let turn: ReturnType<typeof openTurn> | undefined;
  let count = 0;

  for await (const event of events) {
    const { id, cwd } = event.kind === 'session' ? event : {};
    session ??= {
      id: conversationId(event.host, id ?? name),
      cwd: root,
      watch: new SessionWatch(cwd ? locateProject(cwd).root : root),
    };
    session.cwd = cwd ?? session.cwd;

    if (event.kind === 'prompt') {
      if (turn) yield turn.finish();
      count += 1;
      turn = openTurn(
        event,
        event.lineId && event.at ? `${event.lineId} ${event.at}` : `${name} ${count}`,
        session,
      );
    } else if (event.kind !== 'session') {
      turn?.add(event);
    }
  }
  if (turn) yield turn.finish();
}

function openTurn({ text, at: startedAt }: DatedEvent & { text: string }, key: string, session: Session) {
  const pending = new Map<string, { tool: string; input: unknown; cwd: string }>();
  const returned = new Map<string, HostCall[]>();
  const observations: Observation[] = [];
  const usage = new Map<string, number>();
  let endedAt = startedAt;
  let ending: TranscriptTurn['ending'] = 'unanswered';

  function add(event: DatedEvent): void {
    endedAt = event.at ?? endedAt;

    if (event.kind === 'usage') usage.set(event.id, event.tokens);
    if (event.kind === 'call') pending.set(event.id, { ...event, cwd: session.cwd });
    if (event.kind === 'result') addResult(event);

    if (event.kind === 'answer') ending = 'answered';
    if (event.kind === 'fault') ending = 'cut-off';
    if (event.kind === 'call' || event.kind === 'interrupt') ending = 'unanswered';
  }

  /** Some hosts write a call and its result more than once. */
  function addResult(result: Extract<DatedEvent, { kind: 'result' }>): void {
    const call = pending.get(result.id);
    pending.delete(result.id);
    if (!call || returned.has(result.id)) return;

    const use = { ...call, ...result };
    returned.set(result.id, callsOf(use));
    observations.push(...session.watch.read(use, call.cwd));
  }

  function finish(): TranscriptTurn {
    const calls = [...returned.values()].flat();
    const tokens = totalOf(usage);
    return { key, session: session.id, text, startedAt, endedAt, calls, observations, tokens, ending };
  }

  return { add, finish };
}

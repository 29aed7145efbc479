import { hash } from 'node:crypto';
import { type DeliberationEvent, type Request, sameRequest } from '../deliberation/events.js';
import { canonicalJson } from './merkle.js';
import type { EvidenceFile } from './verify.js';

const INTERNAL = 1;
const STATUS_ERROR = 2;

export const SEAL_ATTRIBUTE = 'formicary.seal';
export const EVENT_ATTRIBUTE = 'formicary.event';

type Attributes = Record<string, string | number | undefined>;

/** A trace in OTLP's JSON encoding: a span a phase, and under it a span for each agent that was asked. */
export function toSpans({ seal, events }: EvidenceFile) {
  const traceId = hash('sha256', seal.leaves[0] ?? '').slice(0, 32);
  const spanId = (index: number) => seal.leaves[index]?.slice(0, 8) + index.toString(16).padStart(8, '0');

  const span = (
    index: number,
    name: string,
    from: number,
    to: number,
    attributes: Attributes,
    parent?: number,
  ) => ({
    traceId,
    spanId: spanId(index),
    parentSpanId: parent === undefined ? undefined : spanId(parent),
    name,
    kind: INTERNAL,
    startTimeUnixNano: nanoseconds(events[from]),
    endTimeUnixNano: nanoseconds(events[to]),
    attributes: encode({ ...attributes, 'formicary.event.number': index + 1 }),
  });

  const root = {
    ...span(0, 'deliberate', 0, events.length - 1, {
      'formicary.task.id': seal.taskId,
      [SEAL_ATTRIBUTE]: canonicalJson(seal),
    }),
    events: events.map((event, index) => ({
      name: event.type,
      timeUnixNano: nanoseconds(event),
      attributes: encode({ [EVENT_ATTRIBUTE]: canonicalJson(event), 'formicary.event.number': index + 1 }),
    })),
  };

  const phases = events.flatMap((asked, start) => {
    if (asked.type !== 'asked') return [];

    const replies = repliesTo(asked, events);
    const about = { 'formicary.subtask.id': asked.subtask, 'formicary.round': asked.round };
    const turns = replies.flatMap(({ reply, index }) => {
      if (!reply.agent) return [];

      const failure = reply.type === 'absent' ? reply.why : undefined;
      const attributes = {
        'gen_ai.operation.name': 'invoke_agent',
        'gen_ai.agent.name': reply.agent,
        'error.type': failure,
      };
      return [
        {
          ...span(index, `invoke_agent ${reply.agent}`, start, index, attributes, start),
          status: failure && { code: STATUS_ERROR },
        },
      ];
    });
    return [span(start, asked.method, start, replies.at(-1)?.index ?? start, about, 0), ...turns];
  });

  const resource = { attributes: encode({ 'service.name': 'formicary' }) };
  return {
    resourceSpans: [{ resource, scopeSpans: [{ scope: { name: 'formicary' }, spans: [root, ...phases] }] }],
  };
}

function repliesTo(asked: Request, events: readonly DeliberationEvent[]) {
  return events.flatMap((reply, index) => {
    const isReply = reply.type === 'answered' || reply.type === 'absent';
    return isReply && sameRequest(reply, { ...asked, agent: reply.agent }) ? [{ reply, index }] : [];
  });
}

function nanoseconds(event: DeliberationEvent | undefined): string {
  return `${Math.round(event?.at ?? 0)}000000`;
}

function encode(attributes: Attributes) {
  return Object.entries(attributes).flatMap(([key, value]) => {
    if (value === undefined) return [];
    return [{ key, value: typeof value === 'number' ? { intValue: String(value) } : { stringValue: value } }];
  });
}

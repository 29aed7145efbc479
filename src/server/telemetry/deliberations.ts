import { ROOT_CONTEXT, type Span, SpanStatusCode, trace } from '@opentelemetry/api';
import type { Logger } from 'pino';
import {
  type Absent,
  type Answered,
  type Asked,
  type DeliberationEvent,
  requestKey,
} from '../../council/deliberation/events.js';
import type { Metrics } from './metrics.js';

interface Phase {
  span: Span;
  method: Asked['method'];
  startedAt: number;
  unanswered: number;
}

/** One stretch of a task on this server, from when it starts or is taken up until it comes to rest. */
interface Stretch {
  span: Span;
  phases: Map<string, Phase>;
}

/** Turns the events of the tasks that this server runs into metrics, spans and log lines. */
export class Deliberations {
  readonly #metrics: Metrics;
  readonly #log: Logger;
  readonly #tracer = trace.getTracer('formicary');
  readonly #stretches = new Map<string, Stretch>();

  constructor(metrics: Metrics, log: Logger) {
    this.#metrics = metrics;
    this.#log = log;
  }

  /** A council also tells of the events that it reads back, which were counted where they happened. */
  observe(event: DeliberationEvent, taskId: string, isRunningHere: boolean): void {
    if (event.type === 'learned') this.#end(taskId, event.at);
    else if (isRunningHere) this.#note(event, taskId);
  }

  /** Ends the spans of the tasks that are left for another server. */
  close(): void {
    for (const taskId of this.#stretches.keys()) this.#end(taskId, Date.now());
  }

  #note(event: DeliberationEvent, taskId: string): void {
    const stretch = this.#stretches.get(taskId) ?? this.#begin(taskId, event.at);

    if (event.type === 'asked') this.#beginPhase(stretch, event);
    if (event.type === 'escalated') this.#metrics.escalations.inc({ reason: event.reason });

    if (event.type === 'answered' || event.type === 'absent') {
      this.#countTurn(event, taskId);
      this.#noteAnswer(stretch, event);
    }
    if (event.type === 'concluded') {
      this.#metrics.decisions.inc({ status: event.status });
      stretch.span.setAttribute('formicary.status', event.status);
      this.#log.info({ taskId, status: event.status }, 'task at rest');
    }
  }

  #begin(taskId: string, at: number): Stretch {
    const options = { startTime: new Date(at), attributes: { 'formicary.task.id': taskId } };
    const stretch = { span: this.#tracer.startSpan('deliberate', options, ROOT_CONTEXT), phases: new Map() };

    this.#stretches.set(taskId, stretch);
    this.#log.info({ taskId }, 'task running');
    return stretch;
  }

  #end(taskId: string, at: number): void {
    const stretch = this.#stretches.get(taskId);
    this.#stretches.delete(taskId);

    for (const { span } of stretch?.phases.values() ?? []) span.end(new Date(at));
    stretch?.span.end(new Date(at));
  }

  #beginPhase(stretch: Stretch, { method, subtask, round, agents, at }: Asked & { at: number }): void {
    const attributes = {
      'formicary.subtask.id': subtask,
      'formicary.round': round,
      'formicary.agents': agents,
    };
    const parent = trace.setSpan(ROOT_CONTEXT, stretch.span);
    const span = this.#tracer.startSpan(method, { startTime: new Date(at), attributes }, parent);

    const phase = { span, method, startedAt: at, unanswered: agents?.length ?? 1 };
    stretch.phases.set(requestKey({ method, subtask, round }), phase);
  }

  #noteAnswer({ phases }: Stretch, answer: (Answered | Absent) & { at: number }): void {
    const key = requestKey({ ...answer, agent: undefined });
    const phase = phases.get(key);
    if (!phase) return;

    const at = new Date(answer.at);
    phase.span.addEvent(answer.type, { 'formicary.agent': answer.agent }, at);
    if (answer.type === 'absent') phase.span.setStatus({ code: SpanStatusCode.ERROR, message: answer.why });

    phase.unanswered -= 1;
    if (phase.unanswered > 0) return;

    phases.delete(key);
    phase.span.end(at);
    this.#metrics.phases.observe({ phase: phase.method }, (answer.at - phase.startedAt) / 1000);
  }

  #countTurn(turn: Answered | Absent, taskId: string): void {
    const { agent, method } = turn;
    if (turn.type === 'absent') this.#log.warn({ taskId, agent, method, why: turn.why }, 'turn missed');
    if (!agent) return;

    this.#metrics.turns.inc({ agent, method, result: turn.type === 'absent' ? turn.why : 'answered' });
    this.#metrics.cost.inc({ agent }, costOf(turn) ?? 0);
  }
}

function costOf(turn: Answered | Absent): number | undefined {
  if (turn.type === 'absent') return turn.costUsd;
  if (turn.method === 'execute') return turn.reply.costUsd;

  const { reply } = turn;
  return typeof reply === 'object' && reply && 'spent' in reply ? reply.spent?.costUsd : undefined;
}

import { trace } from '@opentelemetry/api';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { describe, expect, it, onTestFinished } from 'vitest';
import { reviewer, task, worker } from '../support/council.js';
import { risky, served } from './served.js';

describe('telemetry', () => {
  it('counts each thing once, though a ruling reads the task back', async () => {
    const { operator, send } = await served({ agents: [worker('ada', 0.8, { costUsd: 0.25 })] });
    await operator.submit({ ...risky('secret-plan'), wait: true });
    await operator.approve({ taskId: 'secret-plan', wait: true });

    const metrics = await (await send('/metrics')).text();
    expect(metrics.split('\n')).toEqual(
      expect.arrayContaining([
        'formicary_decisions_total{status="escalated"} 1',
        'formicary_decisions_total{status="committed"} 1',
        'formicary_escalations_total{reason="requires_human_approval"} 1',
        'formicary_agent_turns_total{agent="ada",method="execute",result="answered"} 1',
        'formicary_agent_cost_usd_total{agent="ada"} 0.25',
        'formicary_phase_duration_seconds_count{phase="bid"} 1',
      ]),
    );
    expect(metrics).toContain('route="/api/v1/tasks/:taskId/approve"');
    expect(metrics).not.toContain('secret-plan');
  });

  it('gives a span a phase, under one for the task', async () => {
    const exporter = new InMemorySpanExporter();
    trace.setGlobalTracerProvider(
      new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
    );
    onTestFinished(() => trace.disable());

    const settings = { policy: { quorum: { default: 'majority' } } };
    const { agent } = await served({ agents: [worker('ada'), reviewer('rex', true)], settings });
    await agent.submit({ ...task(), wait: true });

    const [root, ...phases] = exporter.getFinishedSpans().toReversed();
    expect(root.attributes).toEqual({ 'formicary.task.id': 't1', 'formicary.status': 'committed' });
    expect(phases.map(({ name }) => name)).toEqual(expect.arrayContaining(['bid', 'execute', 'review']));
    expect(new Set(phases.map(({ parentSpanContext }) => parentSpanContext.spanId))).toEqual(
      new Set([root.spanContext().spanId]),
    );
  });

  it('logs who did what, and neither a token nor what a task says', async () => {
    const { agent, logs, tokens } = await served();
    await agent.submit({ ...task(), description: 'The merger', wait: true });

    expect(logs).toContainEqual(
      expect.objectContaining({ path: '/api/v1/tasks', caller: 'the-agent', status: 200 }),
    );
    expect(logs).toContainEqual(expect.objectContaining({ taskId: 't1', status: 'committed' }));
    expect(JSON.stringify(logs)).not.toMatch(new RegExp(`${tokens.agent}|merger`));
  });
});

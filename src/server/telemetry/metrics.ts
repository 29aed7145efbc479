import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';

export type Metrics = ReturnType<typeof createMetrics>;

/** Labels come from the settings or from a fixed set, never from a request, so the series stay few. */
export function createMetrics() {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });

  const about = <Label extends string>(name: string, help: string, ...labelNames: Label[]) => {
    return { name: `formicary_${name}`, help, labelNames, registers: [registry] };
  };

  return {
    registry,
    running: new Gauge(about('running_tasks', 'Tasks that this server is running.')),
    streams: new Gauge(about('open_streams', 'Event streams that this server holds open.')),
    decisions: new Counter(about('decisions_total', 'Times that a task came to rest.', 'status')),
    escalations: new Counter(about('escalations_total', 'Subtasks that were escalated.', 'reason')),
    turns: new Counter(about('agent_turns_total', 'Turns of agents.', 'agent', 'method', 'result')),
    cost: new Counter(about('agent_cost_usd_total', 'What agents reported to have spent.', 'agent')),
    phases: new Histogram({
      ...about('phase_duration_seconds', 'From asking to the last answer.', 'phase'),
      buckets: [0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 1800],
    }),
    requests: new Histogram({
      ...about('http_request_duration_seconds', 'Until the answer starts.', 'method', 'route', 'status'),
      buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    }),
  };
}

import type { Decision } from '../../../src/council/deliberation/decision.js';
import { AgentName } from '../parts/agent.js';
import { Card } from '../parts/layout.js';
import { Output } from '../parts/output.js';
import { Empty } from '../parts/states.js';

/** What the task delivers: the committed outputs that no other subtask consumes. */
export function Results({ decision: { task, subtasks, status } }: { decision: Decision }) {
  const consumed = new Set(task.subtasks.flatMap(({ dependsOn }) => dependsOn));
  const finals = subtasks.filter(({ id, status }) => status === 'committed' && !consumed.has(id));

  if (finals.length === 0) {
    return (
      <Empty icon="council" title="No final result is committed">
        <p>The task is {status}. What its agents have returned so far is in the deliberation.</p>
      </Empty>
    );
  }

  return (
    <div class="stack result">
      {finals.map(({ id, leader, output }) => (
        <Card key={id} title={id} aside={leader && <AgentName id={leader} />}>
          <Output value={output} label={`Result of ${id}`} />
        </Card>
      ))}
    </div>
  );
}

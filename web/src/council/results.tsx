import { type Decision, finalsOf } from '../../../src/council/deliberation/decision.js';
import { AgentName } from '../parts/agent.js';
import { Card } from '../parts/layout.js';
import { Markdown } from '../parts/markdown.js';
import { Output } from '../parts/output.js';
import { Empty } from '../parts/states.js';

export function Results({ decision }: { decision: Decision }) {
  const finals = finalsOf(decision);

  if (finals.length === 0) {
    return (
      <Empty icon="council" title="There is no final result">
        <p>What its agents have returned so far is in the deliberation.</p>
      </Empty>
    );
  }

  return (
    <div class="stack result">
      {finals.map(({ id, leader, output }) => (
        <Card key={id} title={id} aside={leader && <AgentName id={leader} />}>
          {typeof output === 'string' ? (
            <Markdown text={output} label={`Result of ${id}`} />
          ) : (
            <Output value={output} label={`Result of ${id}`} />
          )}
        </Card>
      ))}
    </div>
  );
}

import { dollars } from '../../../src/base/phrases.js';
import type { Decision } from '../../../src/council/deliberation/decision.js';
import { AgentName } from '../parts/agent.js';
import { Card, Table } from '../parts/layout.js';
import { price } from '../parts/money.js';

const PURPOSES = {
  plan: 'the plan',
  bid: 'its bid',
  argue: 'its argument',
  vote: 'its vote',
  execute: 'attempt',
  review: 'its review of attempt',
};

/** The total, beside the budget. */
export function costOf({ costUsd, isCostPartial, task }: Decision): string {
  const spent = `${isCostPartial && costUsd !== undefined ? 'at least ' : ''}${price(costUsd)}`;
  return task.budget?.usd === undefined ? spent : `${spent}, of a budget of ${dollars(task.budget.usd)}`;
}

/** Every cost has a line, and the lines add up to the total. */
export function Costs({ decision }: { decision: Decision }) {
  if (!decision.costs.some(({ costUsd }) => costUsd)) return null;

  return (
    <Card title="Costs" aside={<b>{costOf(decision)}</b>}>
      <Table label="Costs by line" columns={['Agent', 'For', '#Cost']}>
        {decision.costs.map(
          ({ agent, method, subtask, attempt, costUsd, isEstimate, wasInterrupted }, index) => (
            <tr key={index}>
              <th scope="row">
                <AgentName id={agent} />
              </th>
              <td>
                {PURPOSES[method]} {(method === 'execute' || method === 'review') && attempt}
                {wasInterrupted && ', cut short'} {subtask && <span class="chip">{subtask}</span>}
              </td>
              <td class="number">{costUsd === undefined ? 'not reported' : price(costUsd, isEstimate)}</td>
            </tr>
          ),
        )}
      </Table>
    </Card>
  );
}

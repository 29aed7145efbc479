import { percent } from '../../../src/base/phrases.js';
import type { AgentReport } from '../../../src/work/report.js';
import { useSession } from '../data/session.js';
import { useLoad } from '../data/use-load.js';
import { AgentName, useTint } from '../parts/agent.js';
import { Bar } from '../parts/badge.js';
import { Card, Table } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { price } from './money.js';

const COLUMNS = [
  'Agent',
  'Merged as delivered',
  '#Merged after changes',
  '#Dropped or reverted',
  '#Still open',
  '#Cost per merged change',
  '#Spent in all',
];

export function Report() {
  const { api } = useSession();
  const report = useLoad(() => api.workReport(), [], { everyMs: 5000 });

  return (
    <Loaded from={report}>
      {({ agents }) =>
        agents.length === 0 ? (
          <Empty icon="merge" title="No change has been delivered">
            <p>
              What you merge, send back and drop is counted here, and decides which agent gets the next item.
            </p>
          </Empty>
        ) : (
          <Card
            title="What became of their changes"
            lead="The cost per merged change counts all of an agent's attempts at finished items, the failed ones too."
          >
            <Table label="Changes by agent" columns={COLUMNS}>
              {agents.map((each) => (
                <Row key={each.agent} {...each} />
              ))}
            </Table>
          </Card>
        )
      }
    </Loaded>
  );
}

function Row({
  agent,
  mergedAsDelivered,
  changed,
  dropped,
  open,
  costPerMergedUsd,
  spentUsd,
  isEstimate,
}: AgentReport) {
  const tint = useTint();
  const judged = mergedAsDelivered + changed + dropped;

  return (
    <tr class="tinted" style={tint(agent)}>
      <th scope="row">
        <AgentName id={agent} />
      </th>
      <td class="figure">
        {judged === 0 ? (
          '–'
        ) : (
          <>
            <Bar share={mergedAsDelivered / judged} /> <b>{percent(mergedAsDelivered / judged)}</b>{' '}
            <small>
              {mergedAsDelivered} of {judged}
            </small>
          </>
        )}
      </td>
      <td class="number">{changed}</td>
      <td class="number">{dropped}</td>
      <td class="number">{open}</td>
      <td class="number">
        {mergedAsDelivered + changed === 0 ? '–' : <b>{price(costPerMergedUsd, isEstimate)}</b>}
      </td>
      <td class="number">{price(spentUsd, isEstimate)}</td>
    </tr>
  );
}

import { percent } from '../../../src/base/phrases.js';
import type { AgentReport } from '../../../src/work/report.js';
import { useSession } from '../data/session.js';
import { useLoad } from '../data/use-load.js';
import { AgentName, useTint } from '../parts/agent.js';
import { Bar } from '../parts/badge.js';
import { Card, Table } from '../parts/layout.js';
import { price } from '../parts/money.js';
import { Empty, Loaded } from '../parts/states.js';

const COLUMNS = [
  'Agent',
  'Merged as delivered',
  '#After changes',
  '#By rule',
  '#Dropped',
  '#Failed',
  '#Open',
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
            lead="By rule means merged automatically, with no review by a person. Dropped includes reverted. Failed is an item that it made no accepted change for. The cost per merged change counts all its attempts at finished items."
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

function Row(report: AgentReport) {
  const { agent, mergedAsDelivered, changed, dropped, mergedByRule, isEstimate } = report;
  const { asDeliveredShare: share, asDeliveredInterval: range, costPerMergedUsd } = report;
  const tint = useTint();

  return (
    <tr class="tinted" style={tint(agent)}>
      <th scope="row">
        <AgentName id={agent} />
      </th>
      <td class="figure">
        {share === undefined ? (
          '–'
        ) : (
          <>
            <Bar share={share} /> <b>{percent(share)}</b>{' '}
            <small>
              {mergedAsDelivered} of {mergedAsDelivered + changed + dropped}
              {range && `, likely ${percent(range.low)} to ${percent(range.high)}`}
            </small>
          </>
        )}
      </td>
      {[changed, mergedByRule, dropped, report.undelivered, report.open].map((count, column) => (
        <td key={column} class="number">
          {count}
        </td>
      ))}
      <td class="number">
        {mergedAsDelivered + changed + mergedByRule === 0 ? (
          '–'
        ) : (
          <b>{price(costPerMergedUsd, isEstimate)}</b>
        )}
      </td>
      <td class="number">{price(report.spentUsd, isEstimate)}</td>
    </tr>
  );
}

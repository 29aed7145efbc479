import { percent } from '../../../src/base/phrases.js';
import type { Estimate } from '../../../src/trails/control/intervals.js';
import type { Report } from '../../../src/trails/control/report.js';
import { Card, Table } from '../parts/layout.js';

const GROUPS = { shown: 'Shown', withheld: 'Withheld', observed: 'Observed', silent: 'None' } as const;

export function HintReport({ report: { hints } }: { report: Report }) {
  const groups = (Object.keys(GROUPS) as (keyof typeof GROUPS)[]).filter((group) => hints[group].tasks > 0);

  return (
    <Card
      title="Do hints help?"
      lead="Only shown against withheld is a fair comparison. Ranges are 95% intervals."
    >
      {groups.length === 0 ? (
        <p class="muted">No live task has asked for a hint yet.</p>
      ) : (
        <Table
          label="Tasks by what became of their hint"
          columns={['Hint', '#Tasks', '#Accepted', '#Median tokens']}
        >
          {groups.map((group) => (
            <tr key={group}>
              <th scope="row">{GROUPS[group]}</th>
              <td class="number">{hints[group].tasks}</td>
              <Range estimate={hints[group].accepted} word={percent} />
              <Range estimate={hints[group].medianTokens} word={(tokens) => tokens.toFixed(0)} />
            </tr>
          ))}
        </Table>
      )}
      {hints.shown.tasks > 0 && hints.withheld.tasks === 0 && (
        <small>No hint has been withheld, so there is nothing to compare with yet.</small>
      )}
    </Card>
  );
}

function Range({ estimate, word }: { estimate: Estimate | undefined; word(value: number): string }) {
  if (!estimate) return <td class="number">–</td>;

  return (
    <td class="number">
      {word(estimate.value)} <small>{`${word(estimate.low)} to ${word(estimate.high)}`}</small>
    </td>
  );
}

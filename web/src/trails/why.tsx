import { percent } from '../../../src/base/phrases.js';
import { describeStop } from '../../../src/trails/control/describe-stop.js';
import type { Explanation } from '../../../src/trails/control/explain.js';
import { Bar, Route } from '../parts/badge.js';
import { Table } from '../parts/layout.js';
import { counted, figure } from '../parts/words.js';

const FACTORS = 3;

export function Why({ explanation }: { explanation: Explanation }) {
  const { advice, pin, candidates, similar, failing, replaced } = explanation;
  const stop = describeStop(explanation);

  const findings = [
    ...(advice.hint ? [`The route stops because ${stop}`] : []),
    ...(pin ? [`The pin “${pin.name}” applies.`] : []),
    ...replaced.map(({ id, by }) => `${by} has taken the place of ${id}.`),
    ...failing.map(
      ({ id, failures, broke }) =>
        `${id} ${broke ? 'failed on' : 'was part of'} ${counted(failures, broke ? 'task' : 'abandoned task')} in a row.`,
    ),
  ];

  return (
    <>
      <p class="hint" role="status">
        {advice.hint ?? (
          <>
            <b>No hint:</b> {stop}
          </>
        )}
      </p>
      {findings.length > 0 && <p class="muted">{findings.join(' ')}</p>}

      <div class="columns reasons">
        {candidates.length > 0 && (
          <Table label="Likeliest first calls" columns={['First call', 'Probability', 'Strongest factors']}>
            {candidates.map(({ id, probability, factors }) => (
              <tr key={id}>
                <th scope="row">
                  <code>{id}</code>
                </th>
                <td class="figure">
                  <Bar share={probability} /> {percent(probability)}
                </td>
                <td>
                  <small>
                    {factors
                      .slice(0, FACTORS)
                      .map(({ signal, factor }) => `${signal} ×${Number(factor.toPrecision(2))}`)
                      .join(', ')}
                  </small>
                </td>
              </tr>
            ))}
          </Table>
        )}
        {similar.length > 0 && (
          <Table label="Nearest tasks" columns={['What worked on the nearest tasks', '#Nearness', '#Runs']}>
            {similar.map(({ similarity, route, runs }, index) => (
              <tr key={index}>
                <td>
                  <Route ids={route} />
                </td>
                <td class="number">{figure(similarity)}</td>
                <td class="number">{runs}</td>
              </tr>
            ))}
          </Table>
        )}
      </div>
    </>
  );
}

import { percent } from '../../../src/base/phrases.js';
import { describeStop } from '../../../src/trails/control/describe-stop.js';
import type { Explanation } from '../../../src/trails/control/explain.js';
import { Bar, Route } from '../parts/badge.js';
import { Table } from '../parts/layout.js';
import { counted, figure } from '../parts/words.js';

const FACTORS = 3;

/** What each signal of the ranking looks at. Several look at one thing in different ways. */
const SIGNALS: [about: string, signals: string[]][] = [
  [
    'how its description fits the task',
    ['description', 'best description', 'meaning', 'mentioned early', 'fits, mid-route'],
  ],
  ['the task names it', ['name']],
  ['words of the task that no call has met yet', ['unmet words']],
  ['it fits, and has been tried little', ['fits, little tried', 'fits, never tried']],
  ['its record on tasks like this one', ['profile', 'best profile', 'profile meaning']],
  [
    'what similar tasks did at this step',
    ['local trail', 'local share', 'strong local share', 'same route so far'],
  ],
  ['what loosely similar tasks used', ['wider trails', 'still to do']],
  ['what all tasks did at this step', ['global trail', 'pheromone', 'new edge']],
  ['how widely it is used', ['used everywhere', 'familiar']],
  ['how often it failed', ['failures', 'failures nearby']],
];

function reasonFor(signal: string, factor: number): string {
  const about = SIGNALS.find(([, signals]) => signals.includes(signal))?.[0] ?? signal;
  const times = Number(Math.max(factor, 1 / factor).toPrecision(2));
  return `${times} times ${factor > 1 ? 'more' : 'less'} likely: ${about}`;
}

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
          <Table label="Likeliest first calls" columns={['First call', 'Probability', 'Strongest reasons']}>
            {candidates.map(({ id, probability, factors }) => (
              <tr key={id}>
                <th scope="row">
                  <code>{id}</code>
                </th>
                <td class="figure">
                  <Bar share={probability} /> {percent(probability)}
                </td>
                <td>
                  {factors.slice(0, FACTORS).map(({ signal, factor }) => (
                    <p key={signal}>
                      <small>{reasonFor(signal, factor)}</small>
                    </p>
                  ))}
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

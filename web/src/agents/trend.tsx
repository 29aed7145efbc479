import { useSession } from '../data/session.js';
import { lessonsLearned, useLoad } from '../data/use-load.js';
import { Card } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { figure } from '../parts/words.js';
import { Chart, type Series } from './chart.js';

const FIRST_SCORE = 0.5;
/** A longer line is drawn without a dot for each entry. */
const DOTTED = 40;

interface Line {
  agent: string;
  trend: { at: number; score: number }[];
}

export function Trend({ agents, capability }: { agents: readonly string[]; capability: string | undefined }) {
  const { api } = useSession();
  const read = async (agent: string): Promise<Line> => {
    const { trend } = await api.trend({ agent, capability });
    return { agent, trend };
  };
  const trends = useLoad(() => Promise.all(agents.map(read)), [agents.toSorted().join('\n')], {
    when: lessonsLearned,
  });

  return (
    <Card title="Score over time" lead="Each step is a task that taught the ledger something.">
      <Loaded from={trends}>
        {(lines) => {
          // Work comes in bursts, which a true scale of time would crush into a few upright lines.
          const moments = [...new Set(lines.flatMap(({ trend }) => trend.map(({ at }) => at)))].sort(
            (a, b) => a - b,
          );

          return (
            <Chart
              description="Each agent's score after each of its entries"
              series={lines.map((line) => seriesOf(line, moments))}
              x={{ title: spanOf(moments), ticks: [0, moments.length || 1], word: () => '' }}
              y={{ ticks: tenthsAround(lines), word: figure }}
              withRoom
            />
          );
        }}
      </Loaded>
    </Card>
  );
}

/** Between its own entries, an agent's line stays level. */
function seriesOf({ agent, trend }: Line, moments: readonly number[]): Series {
  const points: Series['points'] = [{ x: 0, y: FIRST_SCORE }];
  const holdUntil = (x: number) => {
    const last = points.at(-1);
    if (last && last.x < x) points.push({ x, y: last.y });
  };

  for (const { at, score } of trend) {
    const x = moments.indexOf(at) + 1;
    holdUntil(x - 1);
    points.push({ x, y: score, radius: trend.length < DOTTED ? 3.5 : undefined, note: figure(score) });
  }
  holdUntil(moments.length);

  return { agent, points };
}

function tenthsAround(lines: readonly Line[]): number[] {
  const scores = [FIRST_SCORE, ...lines.flatMap(({ trend }) => trend.map(({ score }) => score))];
  const low = Math.max(0, Math.ceil(10 * Math.min(...scores)) - 1);
  const high = Math.min(10, Math.floor(10 * Math.max(...scores)) + 1);

  return Array.from({ length: high - low + 1 }, (_, step) => (low + step) / 10);
}

function spanOf(moments: readonly number[]): string {
  const [first, last] = [moments[0], moments.at(-1)];
  if (!first || !last) return '';

  return new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' }).formatRange(first, last);
}

import { useState } from 'preact/hooks';
import { dollars, percent } from '../../../src/base/phrases.js';
import type { Reputation as Standing } from '../../../src/council/ledger/ledger.js';
import { useSession } from '../data/session.js';
import { lessonsLearned, useLoad } from '../data/use-load.js';
import { AgentName, useTint } from '../parts/agent.js';
import { Bar } from '../parts/badge.js';
import { Card, Table } from '../parts/layout.js';
import { Empty, Loaded, Notice } from '../parts/states.js';
import { counted, figure } from '../parts/words.js';
import { Chart, ticksTo } from './chart.js';
import { Trend } from './trend.js';

/** More lines than colours cannot be told apart. The table lists every agent. */
const CHARTED = 8;
/** Within this, a mean bid counts as matching the mean result. */
const FAIR = 0.05;

export function Reputation() {
  const { api } = useSession();
  const [capability, setCapability] = useState<string>();
  const roster = useLoad(() => api.agents(), [], { when: lessonsLearned });

  const views = roster.data?.agents.flatMap(({ overall, byCapability }) => [overall, ...byCapability]) ?? [];
  const capabilities = [...new Set(views.flatMap((view) => view.capability ?? []))].sort();
  const records = views.filter((view) => view.capability === capability).sort((a, b) => b.score - a.score);
  const charted = records
    .filter(({ attempts }) => attempts > 0)
    .sort((a, b) => b.attempts - a.attempts)
    .slice(0, CHARTED);

  const filter = capabilities.length > 0 && (
    <div class="row">
      <select
        aria-label="Capability"
        onChange={({ currentTarget }) => setCapability(capabilities[currentTarget.selectedIndex - 1])}
      >
        <option>All capabilities</option>
        {capabilities.map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
    </div>
  );

  return (
    <>
      {filter}
      <Loaded from={roster}>
        {({ rulesToReview }) =>
          capabilities.length === 0 ? (
            <Empty icon="reputation" title="No agent has a record yet">
              <p>
                Every agent starts at 0.50. Each judged attempt moves its score, and shows how far its bids
                can be trusted.
              </p>
            </Empty>
          ) : (
            <>
              {rulesToReview.length > 0 && (
                <Notice tone="warn">
                  Dissenters have been right three times or more on {rulesToReview.join(', ')}. Review those
                  rules.
                </Notice>
              )}
              <Standings records={records} />
              <Trend key={capability} agents={charted.map(({ agent }) => agent)} capability={capability} />
              <div class="columns">
                <Calibration records={charted} />
                <Value records={charted} />
              </div>
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Standings({ records }: { records: readonly Standing[] }) {
  const tint = useTint();

  return (
    <Card
      title="Standings"
      lead="A score runs from 0 to 1 and favours recent results. Bid error is the Brier score: 0 is a perfect forecast."
    >
      <Table
        label="Standings"
        columns={[
          'Agent',
          'Score',
          '#Accepted',
          '#Its bids are',
          '#Bid error',
          '#Mean cost',
          '#Dissents proved right',
        ]}
      >
        {records.map(
          ({ agent, score, successes, attempts, overconfidence, brier, meanCostUsd, vindicatedDissents }) => (
            <tr key={agent} class="tinted" style={tint(agent)}>
              <th scope="row">
                <AgentName id={agent} />
              </th>
              <td class="figure">
                <Bar share={score} /> <b>{figure(score)}</b>
              </td>
              <td class="number">
                {successes} of {attempts}
              </td>
              <td class="number">{biasOf(overconfidence)}</td>
              <td class="number">{figure(brier)}</td>
              <td class="number">{meanCostUsd === undefined ? '–' : dollars(meanCostUsd)}</td>
              <td class="number">{vindicatedDissents}</td>
            </tr>
          ),
        )}
      </Table>
    </Card>
  );
}

function biasOf(overconfidence: number | undefined): string {
  if (overconfidence === undefined) return '–';
  if (Math.abs(overconfidence) <= FAIR) return 'about right';
  return `${figure(Math.abs(overconfidence))} too ${overconfidence > 0 ? 'high' : 'low'}`;
}

function Calibration({ records }: { records: readonly Standing[] }) {
  const series = records.map(({ agent, calibrationCurve }) => ({
    agent,
    points: calibrationCurve.map(({ confidence, quality, count }) => {
      const note = `bid ${figure(confidence)}, delivered ${figure(quality)}, in ${counted(count, 'attempt')}`;
      return { x: confidence, y: quality, radius: radiusFor(count), note };
    }),
  }));

  return (
    <Card
      title="Calibration"
      lead="Quality delivered against confidence bid. Below the diagonal, an agent overclaims."
    >
      {series.some(({ points }) => points.length > 0) ? (
        <Chart
          description="Mean quality against mean confidence, for each agent"
          series={series}
          x={{ title: 'Confidence', ticks: [0, 0.25, 0.5, 0.75, 1], word: figure }}
          y={{ word: figure }}
          withDiagonal
        />
      ) : (
        <p class="muted">None of these agents has bid a confidence.</p>
      )}
    </Card>
  );
}

function Value({ records }: { records: readonly Standing[] }) {
  const series = records.flatMap(({ agent, meanCostUsd, successes, attempts }) => {
    if (meanCostUsd === undefined) return [];

    const note = `${successes} of ${attempts} accepted, at ${dollars(meanCostUsd)} each`;
    return [
      { agent, points: [{ x: meanCostUsd, y: successes / attempts, radius: radiusFor(attempts), note }] },
    ];
  });
  const dearest = Math.max(...series.map(({ points }) => points[0]?.x ?? 0));
  const unpriced = records.filter(({ meanCostUsd }) => meanCostUsd === undefined).map(({ agent }) => agent);

  return (
    <Card
      title="Cost against success"
      lead="Share of attempts accepted. Up and to the left is the better buy."
    >
      {series.length > 0 && (
        <Chart
          description="Share of attempts accepted against mean cost, for each agent"
          series={series}
          x={{
            title: dearest > 0 ? 'Mean cost of an attempt' : 'Mean cost of an attempt: all of these are free',
            ticks: ticksTo(dearest || 0.9),
            word: dollars,
          }}
          y={{ word: percent }}
        />
      )}
      {unpriced.length > 0 && <p class="muted">No cost was reported by {unpriced.join(', ')}.</p>}
    </Card>
  );
}

/** A dot's area grows with the attempts behind it. */
function radiusFor(count: number): number {
  return Math.min(11, 3 + Math.sqrt(count) * 1.3);
}

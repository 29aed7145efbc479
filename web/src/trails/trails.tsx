import { useState } from 'preact/hooks';
import type { Graph } from '../../../src/trails/control/graph.js';
import { useSession } from '../data/session.js';
import { useLoad } from '../data/use-load.js';
import { Bar } from '../parts/badge.js';
import { Card, Page, Table } from '../parts/layout.js';
import { Empty, Loaded, Notice } from '../parts/states.js';
import { counted, figure } from '../parts/words.js';
import type { Address } from '../shell/address.js';
import { DRAWN_EDGES, FieldGraph } from './field-graph.js';
import { HintReport } from './hint-report.js';
import { Pins } from './pins.js';
import { FRESH, Runs } from './runs.js';
import { Why } from './why.js';

const LISTED_EDGES = 200;
const LISTED_RUNS = 10;
const SUGGESTED = 3;

export function Trails({ query }: Address) {
  const { api } = useSession();
  const [task, setTask] = useState<string>();

  const field = useLoad(
    () => Promise.all([api.graph(), api.runs({ limit: LISTED_RUNS }), api.trailsReport()]),
    [],
    FRESH,
  );
  const explanation = useLoad(async () => (task ? api.explain({ task }) : null), [task], FRESH);
  const route = explanation.data?.advice.route ?? [];

  return (
    <Page title="Trails" lead="The routes that led to accepted results. What stops being used fades.">
      <Loaded from={field}>
        {([graph, { runs }, report]) => {
          if (runs.length === 0 && graph.pins.length === 0 && graph.nodes.length === 0) return <NoTrails />;

          const known = [...new Set(runs.flatMap((run) => run.task ?? []))].slice(0, SUGGESTED);
          return (
            <>
              {report.paused && (
                <Notice tone="warn">
                  Trails are paused, so nothing is learned or hinted. <code>formicary trails resume</code>{' '}
                  ends that.
                </Notice>
              )}
              {report.mode === 'observe' && (
                <Notice tone="quiet">
                  Trails are in observe mode: hints are scored, and only pins are shown.
                </Notice>
              )}

              <Field graph={graph} route={route} />
              <Card
                title="Try a task"
                lead="See the hint that an agent would get, and why. Asking leaves no trace."
              >
                <div class="stack">
                  <Question known={known} onAsk={setTask} />
                  {task && (
                    <Loaded from={explanation}>{(found) => found && <Why explanation={found} />}</Loaded>
                  )}
                </div>
              </Card>
              <div class="columns">
                <Pins graph={graph} draft={{ whenToUse: task, capabilities: route }} />
                <HintReport report={report} />
              </div>
              <Runs query={query} tools={graph.nodes.map(({ id }) => id)} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function NoTrails() {
  return (
    <Empty icon="trails" title="No trail has been laid">
      <p>A trail is laid when an agent's tool calls lead to an accepted result.</p>
      <p>
        Submit a task to agents that use tools, connect a coding host with <code>formicary connect</code>, or
        learn from past sessions with <code>formicary trails import</code>.
      </p>
    </Empty>
  );
}

function Question({ known, onAsk }: { known: readonly string[]; onAsk(task: string): void }) {
  const [typed, setTyped] = useState('');

  function ask(task: string) {
    setTyped(task);
    onAsk(task.trim());
  }

  return (
    <>
      <form
        class="one-line"
        onSubmit={(event) => {
          event.preventDefault();
          ask(typed);
        }}
      >
        <input
          aria-label="Task"
          placeholder="Describe a task"
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <button type="submit" class="primary">
          Show the hint
        </button>
      </form>
      {known.length > 0 && (
        <div class="actions">
          <small>Recent:</small>
          {known.map((task) => (
            <button key={task} type="button" class="suggestion" onClick={() => ask(task)}>
              {task}
            </button>
          ))}
        </div>
      )}
    </>
  );
}

function Field({ graph, route }: { graph: Graph; route: readonly string[] }) {
  const { edges, nodes, runs } = graph;
  const drawn =
    edges.length > DRAWN_EDGES
      ? `The ${DRAWN_EDGES} strongest of ${edges.length} edges are drawn.`
      : undefined;

  return (
    <Card
      title="The field"
      lead={drawn}
      aside={
        <small>{`${counted(runs, 'run')} · ${counted(nodes.length, 'capability', 'capabilities')}`}</small>
      }
    >
      {edges.length === 0 ? (
        <p class="muted">No run has made a call yet.</p>
      ) : (
        <div class="stack">
          <FieldGraph graph={graph} route={route} />
          <details class="more">
            <summary>The edges as a table</summary>
            <Table label="Edges" columns={['From', 'To', 'Strength (pheromone)', '#Successes', '#Failures']}>
              {edges.slice(0, LISTED_EDGES).map(({ from, to, pheromone, successes, failures }) => (
                <tr key={`${from}\n${to}`}>
                  <td>{from === null ? 'start' : <code>{from}</code>}</td>
                  <td>{to === null ? 'end' : <code>{to}</code>}</td>
                  <td class="figure">
                    <Bar share={pheromone} /> {figure(pheromone)}
                  </td>
                  <td class="number">{successes.toFixed(1)}</td>
                  <td class="number">{failures.toFixed(1)}</td>
                </tr>
              ))}
            </Table>
          </details>
        </div>
      )}
    </Card>
  );
}

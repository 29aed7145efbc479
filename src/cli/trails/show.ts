import { counted } from '../../base/phrases.js';
import type { Graph } from '../../trails/control/graph.js';
import { type Define, examples, numberIn } from '../command.js';
import { report, table } from '../output.js';
import { type CommonOptions, noteOpenTasks, withCommonOptions, withTrails } from './session.js';
import { describePin, NOTHING_YET } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary trails show', 'formicary trails show Edit');

  withCommonOptions(command)
    .argument('[capability]', 'only the edges to and from it')
    .option('--limit <count>', 'how many edges to list; --json has all', numberIn(1), 20)
    .action(async (id: string | undefined, options: CommonOptions & { limit: number }) => {
      const graph = await withTrails(async (trails) => {
        const whole = await trails.graph({ scope: options.scope });
        if (whole.runs === 0) await noteOpenTasks(trails, options.scope);
        return whole;
      });
      const edges = graph.edges.filter(({ from, to }) => id === undefined || id === from || id === to);

      report(options, { ...graph, edges }, (shown) => describe(shown, options.limit));
    });
};

function describe({ edges, nodes, pins, runs }: Graph, limit: number): string {
  const totals = `${counted(runs, 'task')}, ${counted(nodes.length, 'capability')}, ${counted(edges.length, 'edge')}`;
  const rows = edges.slice(0, limit).map(({ from, to, pheromone, successes, failures }) => {
    return [from ?? 'START', to ?? 'END', pheromone.toFixed(2), successes.toFixed(1), failures.toFixed(1)];
  });

  return [
    runs ? totals : NOTHING_YET,
    rows.length ? table(['From', 'To', 'Pheromone', 'Successes', 'Failures'], rows) : '',
    pins.map((pin) => `Pin ${describePin(pin)}`).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

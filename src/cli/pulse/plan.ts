import { type Planned, plan } from '../../app/plan.js';
import { counted } from '../../base/phrases.js';
import type { AgentEvent } from '../../council/agent.js';
import { type Define, numberIn } from '../command.js';
import { answerNo, inert, note, oneLine, table } from '../output.js';
import { common, type Options, openFresh, show } from './session.js';

interface PlanFlags extends Options {
  maxUsd: number;
  agent?: string;
}

export const define: Define = (command) => {
  common(command, 'plan docs/requirements.md --max-usd 2')
    .argument('<file>', 'a text that says what is to be built')
    .requiredOption('--max-usd <amount>', 'the most to spend', numberIn(0))
    .option('--agent <id>', 'who plans (default: policy.planner, or the first agent)')
    .action(async (file: string, options: PlanFlags) => {
      const interrupt = new AbortController();
      for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interrupt.abort());

      const { maxUsd, agent } = options;
      const planned = await plan(await openFresh(options), file, {
        maxUsd,
        agent,
        signal: interrupt.signal,
        onEvent,
      });

      const isWhole = planned.kind === 'proposed' && planned.errors.length === 0;
      if (planned.kind === 'proposed') {
        for (const { place, message } of planned.warnings) note(inert(`${place}: ${message}`));
        for (const { place, message } of planned.errors) note(inert(`${place}: Left out. ${message}`));
      }
      show(options, planned, describe);
      if (!isWhole) answerNo();
    });
};

function onEvent(event: AgentEvent): void {
  if (event.kind === 'tool' && process.stderr.isTTY) note(oneLine(`${event.name} ${event.detail ?? ''}`));
}

function describe(planned: Planned): string {
  const cost = planned.costUsd === undefined ? '' : ` It cost $${planned.costUsd.toFixed(2)}.`;
  if (planned.kind === 'failed') return `${planned.agent} made no plan. ${planned.why}${cost}`;

  const { agent, added, updated } = planned;
  const revised = updated.length ? `, and revised ${updated.map(({ id }) => id).join(', ')}` : '';
  const summary = `${agent} proposed ${counted(added.length, 'new idea')}${revised}.${cost}`;
  const [first, last] = [added[0]?.id, added.at(-1)?.id];
  if (!first) return summary;

  return [
    table(
      ['ID', 'Title'],
      added.map(({ id, title }) => [id, title]),
    ),
    '',
    summary,
    `Read one with:    formicary pulse show ${first}`,
    `Accept all with:  formicary pulse accept ${first === last ? first : `${first}..${last}`}`,
  ].join('\n');
}

import { Option } from 'commander';
import { withRecords } from '../../app/stores.js';
import { constitutionSchema } from '../../council/constitution.js';
import type { Decision } from '../../council/deliberation/decision.js';
import { narrate } from '../../council/narrate.js';
import { type PolicyInput, policySchema } from '../../council/policy.js';
import { type QuorumRule, quorumRules } from '../../council/quorum.js';
import type { Replay } from '../../council/replay.js';
import { readYamlFile } from '../../system/yaml-file.js';
import { type Define, examples, jsonOption, numberIn } from '../command.js';
import { inert, report, table } from '../output.js';
import { configOption, type ProjectOptions, projectFor } from './project.js';
import { traceText } from './wording.js';

interface Options extends ProjectOptions, Pick<PolicyInput, 'maxRounds' | 'minConfidence' | 'taskValueUsd'> {
  quorum?: QuorumRule;
  without?: string[];
  policy?: string;
  constitution?: string;
}

export const define: Define = (command) => {
  examples(command, 'formicary replay t-4f09c2a1b7 --quorum unanimous --without finance-scorer')
    .argument('<id>', 'the task; no agent is called, and nothing is stored')
    .option('--without <agents...>', 'leave these agents out')
    .addOption(new Option('--quorum <rule>', 'one rule for every subtask').choices(quorumRules))
    .option('--min-confidence <share>', 'the lowest bid that may lead', numberIn(0, 1))
    .option('--max-rounds <count>', 'the round cap', numberIn(1, 100))
    .option('--task-value-usd <amount>', 'what an accepted result is worth', numberIn(0))
    .option('--policy <file>', 'a YAML file of other policy keys')
    .option('--constitution <file>', 'another constitution')
    .addOption(configOption())
    .addOption(jsonOption())
    .action((id: string, options: Options) =>
      withRecords(projectFor(options), async (records) => {
        const policy = policyFrom(options, await records.decision(id));
        const constitution = options.constitution
          ? readYamlFile(options.constitution, constitutionSchema)
          : undefined;

        const replay = await records.replay(id, { policy, constitution, without: options.without });
        report(options, replay, describe);
      }),
    );
};

function policyFrom(options: Options, { subtasks }: Decision): PolicyInput {
  const file = options.policy ? readYamlFile(options.policy, policySchema) : {};
  const { quorum: rule } = options;
  const everywhere = rule && {
    default: rule,
    overrides: Object.fromEntries(subtasks.map(({ capability }) => [capability, rule])),
  };

  return {
    ...file,
    quorum: everywhere ?? file.quorum,
    maxRounds: options.maxRounds ?? file.maxRounds,
    minConfidence: options.minConfidence ?? file.minConfidence,
    taskValueUsd: options.taskValueUsd ?? file.taskValueUsd,
  };
}

function describe({ original, replayed, events, unknown, leftOut }: Replay): string {
  const ids = new Set([...original.subtasks, ...replayed.subtasks].map(({ id }) => id));
  const rows = [...ids].map((id) => [id, fateOf(original, id), fateOf(replayed, id)]);

  const gaps = unknown.map(({ agent, method, subtask }) => {
    const what = agent
      ? `what ${agent} would have answered when asked to ${method}`
      : `what the ${method} would have given`;
    return inert(`The record cannot tell ${what}${subtask ? ` [${subtask}]` : ''}.`);
  });
  const rulings = leftOut.map((ruling) =>
    inert(`Left out, as it was a ruling on something else: ${narrate(ruling)?.text}`),
  );

  return [traceText(events), '', table(['subtask', 'original', 'replayed'], rows), ...gaps, ...rulings].join(
    '\n',
  );
}

function fateOf({ subtasks, escalations }: Decision, id: string): string {
  const subtask = subtasks.find((each) => each.id === id);
  if (!subtask) return '-';

  const reason = escalations.find(({ subtaskId }) => subtaskId === id)?.reason;
  return `${reason ?? (subtask.status === 'committed' ? 'done' : subtask.status)}${subtask.leader ? `, led by ${subtask.leader}` : ''}`;
}

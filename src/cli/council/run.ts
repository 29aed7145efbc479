import { Option } from 'commander';
import { readSettings } from '../../app/settings.js';
import { FormicaryError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import type { Council } from '../../council/council.js';
import { type Budget, subtasksSchema, taskInputSchema } from '../../council/task.js';
import { readYamlFile } from '../../system/yaml-file.js';
import { type Define, examples, jsonOption, numberIn } from '../command.js';
import { note } from '../output.js';
import { decideOnce } from './decide-once.js';
import { configOption, type ProjectOptions, projectFor } from './project.js';
import { endingText } from './wording.js';

interface Options extends ProjectOptions {
  id?: string;
  capability?: string;
  subtasks?: string;
  maxUsd?: number;
  maxTokens?: number;
  maxSeconds?: number;
}

export const define: Define = (command) => {
  examples(
    command,
    'formicary run "Explain why the build is slow" --max-usd 2',
    'formicary run "Review this contract" --subtasks subtasks.yaml --json',
  )
    .argument('<task>', 'what to do')
    .option('--capability <name>', 'the skill that the whole task needs')
    .addOption(
      new Option('--subtasks <file>', 'a YAML list of { id, capability, description, dependsOn }').conflicts(
        'capability',
      ),
    )
    .option('--id <id>', 'a name for the task; the same one again gives the same deliberation')
    .option('--max-usd <amount>', 'the most to spend, reviews and interrupted runs included', numberIn(0))
    .option('--max-tokens <count>', 'the budget in tokens', numberIn(0))
    .option('--max-seconds <count>', 'the budget in time', numberIn(0.001))
    .addOption(configOption())
    .addOption(jsonOption())
    .action(async (description: string, options: Options) => {
      refuseEmptyCouncil(options);
      const given = {
        id: options.id,
        description,
        subtasks: subtasksFrom(options),
        budget: budgetFrom(options),
      };
      const task = validate(taskInputSchema, given, 'the task');

      await decideOnce(options, { ...task, kind: 'task' }, async (council, id) => {
        // Other tasks have budgets of their own, which the one on this command line cannot cover.
        const hasBudget = Object.values(given.budget).some((limit) => limit !== undefined);
        const decision = await council.submit({ ...task, id });

        if (!hasBudget) await resumeOthers(council, options);
        return decision;
      });
    });
};

async function resumeOthers(council: Council, options: Options): Promise<void> {
  for (const other of await council.resume()) note(`Resumed: ${endingText(other, options)}\n`);
}

function refuseEmptyCouncil(options: Options): void {
  if (readSettings(projectFor(options)).agents.length > 0) return;
  throw new FormicaryError('no_agents', 'The settings name no agent.', 'Add one under `agents:`.');
}

function subtasksFrom({ subtasks, capability }: Options) {
  if (subtasks) return readYamlFile(subtasks, subtasksSchema.min(1));
  return capability ? [{ id: 'work', capability }] : [];
}

function budgetFrom({ maxUsd, maxTokens, maxSeconds }: Options): Budget {
  return { usd: maxUsd, tokens: maxTokens, ms: maxSeconds && Math.round(maxSeconds * 1000) };
}

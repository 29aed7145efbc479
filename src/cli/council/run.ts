import { isDeepStrictEqual } from 'node:util';
import { Option } from 'commander';
import type { z } from 'zod';
import { readSettings } from '../../app/settings.js';
import { FormicaryError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import type { Council } from '../../council/council.js';
import { type Budget, subtasksSchema, type Task, taskInputSchema } from '../../council/task.js';
import { readYamlFile } from '../../system/yaml-file.js';
import { type Define, examples, jsonOption, numberIn } from '../command.js';
import { note } from '../output.js';
import { reportDecision, withCouncil } from './deliberate.js';
import { configOption, type ProjectOptions, projectFor } from './project.js';
import { endingText } from './wording.js';

type GivenTask = z.output<typeof taskInputSchema>;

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
    .option('--max-usd <amount>', 'the budget in money', numberIn(0))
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

      reportDecision(
        options,
        await withCouncil(options, (council) => resumeThenSubmit(council, task, options)),
      );
    });
};

/** Someone who runs a command again after a crash means the same task, and should not pay for it twice. */
async function resumeThenSubmit(council: Council, task: GivenTask, options: Options) {
  const resumed = await council.resume();
  const same = resumed.find((decision) => isSameWork(decision.task, task));

  for (const other of resumed) {
    if (other !== same) note(`Resumed: ${endingText(other, options)}\n`);
  }
  return same ?? council.submit(task);
}

/** A task with an id needs no guess, and one without subtasks may have been split by a planner. */
function isSameWork(stored: Task, given: GivenTask): boolean {
  if (given.id !== undefined || stored.kind !== 'task') return false;

  const hasSameParts = given.subtasks.length === 0 || isDeepStrictEqual(stored.subtasks, given.subtasks);
  return hasSameParts && stored.description === given.description;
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

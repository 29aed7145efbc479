import { type Command, Option } from 'commander';
import type { Ruling } from '../../council/council.js';
import { requirePerson } from '../../system/person.js';
import { jsonOption, numberIn } from '../command.js';
import { configOption, type ProjectOptions } from './project.js';

export interface RulingOptions extends ProjectOptions {
  subtask?: string;
  by?: string;
  note?: string;
}

/** The argument and options of every command by which a person steps in. */
export function takesRuling(command: Command): Command {
  return command
    .argument('<id>', 'the task, or an item of work')
    .option('--by <name>', 'who decides, for the record (default: your user name)')
    .option('--note <text>', 'why, for the record')
    .addOption(configOption())
    .addOption(jsonOption())
    .hook('preAction', () => requirePerson(`give the ruling "${command.name()}"`));
}

export const itemCapOption = () =>
  new Option(
    '--max-usd <amount>',
    'for an item: the most to spend on it (default: one attempt and its reviews)',
  ).argParser(numberIn(0));

export function takesSubtaskRuling(command: Command): Command {
  return takesRuling(command).option('--subtask <id>', 'needed where more than one could be meant');
}

export function rulingFrom(taskId: string, { subtask, by = userName(), note }: RulingOptions): Ruling {
  return { taskId, subtaskId: subtask, by, note };
}

export function userName(): string | undefined {
  return process.env.USER || process.env.USERNAME || undefined;
}

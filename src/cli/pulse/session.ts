import type { Command } from 'commander';
import type { PrepareCopy } from '../../pulse/gates/gate.js';
import { importHints } from '../../pulse/import/find.js';
import { listIn } from '../../pulse/markdown/inline.js';
import { openPulse, type Pulse } from '../../pulse/pulse.js';
import { webhookOf } from '../../pulse/rhythm/channels.js';
import type { Phase } from '../../pulse/settings.js';
import { examples, jsonOption } from '../command.js';
import { answerNo, inert, note, report } from '../output.js';
import { isRunByHost } from './host-marks.js';
import { placed } from './wording.js';

export interface Options {
  dir?: string;
  as?: string;
  offline?: boolean;
  json?: boolean;
  post?: boolean | string;
}

/** Gives a command the options that all share, and its examples. */
export function common(command: Command, ...lines: readonly string[]): Command {
  command
    .option('--dir <folder>', 'the tree to work on (default: the nearest one)')
    .option('--as <name>', "who acts (default: FORMICARY_AS, then git's user.name)")
    .option('--offline', 'leave the remote alone')
    .addOption(jsonOption());

  command.hook('preAction', () => {
    command.setOptionValue('dir', command.opts().dir ?? command.parent?.opts().dir);
  });
  return examples(command, ...lines.map((line) => `formicary pulse ${line}`));
}

export function postable(command: Command, channel: string): Command {
  return command.option('--post [channel]', `also post it to a chat channel (default: ${channel})`);
}

/** Opens the tree for a command that records something, which asks the remote by itself. */
export function open({ dir, as, offline }: Options): Promise<Pulse> {
  const agent = process.env.FORMICARY_AGENT ? undefined : isRunByHost();
  return openPulse({ dir, as, offline, agent });
}

/** Opens the tree and learns what the rest of the team has recorded. */
export async function openFresh(options: Options): Promise<Pulse> {
  const pulse = await open(options);

  if (!pulse.mayHaveItems()) return pulse;

  if (!options.offline) await pulse.refresh();
  warn(pulse);
  return pulse;
}

export function warn(pulse: Pulse): void {
  for (const warning of pulse.warnings()) note(inert(warning));
}

export async function startPhase(pulse: Pulse, phase: Phase): Promise<void> {
  for (const file of await pulse.startPhase(phase)) note(inert(`Created ${file} for the ${phase} phase.`));
}

/** As `openFresh`, for a list that a broken file would leave incomplete. */
export async function openToList(options: Options): Promise<Pulse> {
  const pulse = await openFresh(options);
  for (const fault of pulse.faults()) note(inert(placed(fault, fault.message)));
  return pulse;
}

/** For a list that is empty: where the backlog is too, the work may be in another tool. */
export async function pointAtImports(pulse: Pulse): Promise<void> {
  const hints = importHints(pulse.root);
  if (hints.length === 0 || (await pulse.list()).some(({ type }) => type !== 'adr')) return;

  for (const hint of hints) note(inert(hint));
}

/** As `report`, for a result that holds what people wrote, or that only this clone may know. */
export function show<Result extends object>(
  options: Options,
  result: Result,
  describe: (result: Result) => string,
): void {
  report(options, result, (each) => inert(describe(each)));

  if ('confirmed' in result && result.confirmed === false) {
    note('Unconfirmed: only this clone knows. The next command that reaches the remote publishes it.');
  }
}

/** What posts a result if `--post` asks for it. A channel that is not set up is refused before anything is done. */
export function posterFor(pulse: Pulse, options: Options, usual: string): (text: string) => Promise<void> {
  if (!options.post) return async () => {};

  const channel = options.post === true ? usual : options.post;
  webhookOf(pulse.settings, channel);

  return async (text) => {
    const posted = await pulse.post(channel, inert(text));
    note(posted.kind === 'posted' ? `Posted to ${channel}.` : `Not posted to ${channel}: ${posted.reason}.`);
    if (posted.kind === 'failed') answerNo();
  };
}

/** Parses an option that may be repeated, or hold several values with commas between them. */
export function commaList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...listIn(text)];
}

export function planningOptions(command: Command): Command {
  return command
    .option('--priority <priority>', 'P0 to P9, or critical, high, medium or low')
    .option('--outcome <outcome>', 'the outcome of the roadmap that it serves')
    .option('--epic <id>', 'the epic that it belongs to')
    .option('--depends-on <ids>', 'the items that must be finished first', commaList)
    .option('--files <paths>', 'the paths or globs that the work will touch', commaList);
}

/** Loads the sandbox only for a gate that needs it. */
export const prepareCopy: PrepareCopy = async (copy) =>
  (await import('../../app/prepare-copy.js')).prepareCopy(copy);

/** Names each of the team's commands on a terminal, since it may run for minutes. */
export function onCommand(name: string): void {
  if (process.stderr.isTTY) note(`Running ${inert(name)}…`);
}

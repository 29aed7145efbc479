import { realpathSync } from 'node:fs';
import { Argument, type Command } from 'commander';
import { structuredPatch } from 'diff';
import { HOST_NAMES } from '../../hosts/hosts.js';
import { applyChange, type SettingsChange } from '../../hosts/settings-file.js';
import { jsonOption } from '../command.js';
import { consents } from '../consent.js';
import { answerNo, inert, note, paint, print } from '../output.js';

export interface ChangeOptions {
  yes?: boolean;
  user?: boolean;
  json?: boolean;
}

export type ChangeStatus = 'written' | 'unchanged' | 'declined';

/** What `connect` and `disconnect` both take. */
export function withChangeOptions(command: Command): Command {
  return command
    .addArgument(new Argument('<host>', 'the coding host').choices(HOST_NAMES))
    .option('--user', "change your own settings, which apply to every project, and not this project's")
    .option('-y, --yes', 'write the change without asking')
    .addOption(jsonOption());
}

/** How a hook starts this install. */
export function thisProgram(): string[] {
  return [process.execPath, realpathSync(process.argv[1] as string)];
}

/** Shows a change, and makes it on consent. */
export async function offerChange(change: SettingsChange, options: ChangeOptions): Promise<ChangeStatus> {
  const diff = diffOf(change);
  if (diff && !options.json) print(colour(inert(diff)));

  const status = diff ? await decide(options) : 'unchanged';
  if (status === 'written') applyChange(change);
  if (status === 'declined') {
    note('Nothing was written. Add --yes to write it without being asked.');
    answerNo();
  }
  if (options.json) print(JSON.stringify({ status, file: change.file, diff }, null, 2));
  return status;
}

/** Under `--json` no diff has been shown, so nobody is asked. */
async function decide({ yes, json }: ChangeOptions): Promise<ChangeStatus> {
  if (yes) return 'written';
  return !json && (await consents('Write this change?')) ? 'written' : 'declined';
}

function diffOf({ file, before, after }: SettingsChange): string {
  if (before === after) return '';

  const { hunks } = structuredPatch(file, file, before ?? '', after ?? '', '', '', { context: 1 });
  return [
    `--- ${before === undefined ? '/dev/null' : file}`,
    `+++ ${after === undefined ? '/dev/null' : file}`,
    ...hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines.map((line) => withoutSecrets(line.trimEnd())),
    ]),
  ].join('\n');
}

/** A line beside the change may set a key, and a diff ends up in logs. */
function withoutSecrets(line: string): string {
  return line.replace(/("[^"]*(?:key|token|secret|password|auth)[^"]*"\s*:\s*")[^"$][^"]*/gi, '$1…');
}

function colour(diff: string): string {
  return diff.replace(/^[+-].*/gm, (line) => paint(line.startsWith('+') ? 'green' : 'red', line));
}

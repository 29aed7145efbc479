import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import type { Reading } from '../../pulse/import/incoming.js';
import type { Imported } from '../../pulse/import/merge.js';
import { readPath } from '../../pulse/import/sources.js';
import type { Define } from '../command.js';
import { answerNo, inert, note, table } from '../output.js';
import { common, type Options, open, show } from './session.js';

/** More than this are counted, unless the run is dry. */
const LISTED = 20;

interface ImportFlags extends Options {
  dryRun?: boolean;
  label?: string;
  repo?: string;
}

export const define: Define = (command) => {
  common(
    command,
    'import backlog --dry-run',
    'import specs/001-albums/tasks.md',
    'import .beads',
    'import github',
  )
    .argument(
      '<source>',
      "github, or the path of a Backlog.md folder, a Spec Kit tasks.md, a Beads export or gh's JSON",
    )
    .option('--dry-run', 'show what would change, and change nothing')
    .option('--label <name>', 'the label that accepts a GitHub issue (default for github: formicary)')
    .option('--repo <owner/name>', "the GitHub repository (default: this clone's)")
    .action(async (source: string, options: ImportFlags) => {
      const pulse = await open(options);
      const reading = await read(source, pulse.root, options);
      const imported = await pulse.import(reading, { dryRun: options.dryRun });

      for (const { place, message } of imported.warnings) note(inert(`${place}: ${message}`));
      for (const { place, message } of imported.errors) note(inert(`${place}: Not imported. ${message}`));
      show(options, imported, () => describe(imported, options.dryRun ?? false));
      if (imported.errors.length) answerNo();
    });
};

async function read(source: string, root: string, { label, repo, offline }: ImportFlags): Promise<Reading> {
  if (source !== 'github') return readPath(source, root, { label });
  if (offline)
    throw new FormicaryError('invalid_input', 'GitHub cannot be read offline.', 'Leave out --offline.');

  const { readGithub } = await import('../../app/import.js');
  const onWait = (ms: number) => note(`GitHub's rate limit is reached. Waiting ${Math.ceil(ms / 1000)} s.`);
  return readGithub({ root, repository: repo, onWait }, label);
}

function describe({ added, updated, kept, unchanged, leftOut, errors }: Imported, isDry: boolean): string {
  const rows = [
    ...added.map(({ id, status, title }) => [id, `new: ${status}`, title]),
    ...updated.map(({ id, fields }) => [id, 'updated', fields.join(', ')]),
  ];
  const ideas = added.filter(({ status }) => status === 'idea').length;
  const counts = Object.entries({
    updated: updated.length,
    unchanged,
    'left out': leftOut,
    unreadable: errors.length,
  })
    .filter(([, count]) => count > 0)
    .map(([what, count]) => `${count} ${what}`);

  const lines = [
    rows.length > 0 && (isDry || rows.length <= LISTED) && `${table(['ID', 'Change', ''], rows)}\n`,
    ...kept.map(({ id, fields }) => `${id} was changed here too, and keeps its own ${fields.join(', ')}.`),
    `${[counted(added.length - ideas, 'new item'), ...(ideas ? [counted(ideas, 'new idea')] : []), ...counts].join(', ')}.`,
    isDry && 'This was a dry run, so nothing has changed.',
    !isDry && ideas > 0 && 'See the ideas with formicary pulse triage.',
    !isDry && added.length > ideas && 'See what can start with formicary pulse ready.',
  ];
  return lines.filter(Boolean).join('\n');
}

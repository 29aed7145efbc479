import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Option } from 'commander';
import { trailsSettingsSchema } from '../../app/project-trails.js';
import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import { ABLATIONS, type Axis, type StudySettings } from '../../study/arms.js';
import { pageOf } from '../../study/page.js';
import { runStudy, type StudyReport } from '../../study/study.js';
import { summaryOf, tablesOf } from '../../study/wording.js';
import { readWorkload, writeWorkload } from '../../study/workloads/folder.js';
import { CATALOGUE_SIZES, generateWorkload } from '../../study/workloads/generate.js';
import { anonymised, ownRuns } from '../../study/workloads/own-runs.js';
import type { Workload } from '../../study/workloads/workload.js';
import { locateProject } from '../../system/locate.js';
import { readSection } from '../../system/yaml-file.js';
import { type Define, examples, wholeNumberIn } from '../command.js';
import { inert, note, report, table } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from '../trails/session.js';
import { endpointOf, type LiveOptions, withLiveOptions } from './live-options.js';

const SYNTHETIC_TASKS = 600;
const MAX_TASKS = 100_000;

interface Options extends CommonOptions, LiveOptions {
  synthetic?: number;
  drift?: boolean;
  tasks?: number;
  seed?: number;
  ablate?: Axis[];
  html?: string;
  save?: string;
}

export const define: Define = (command) => {
  const { least, most } = CATALOGUE_SIZES;
  examples(
    command,
    'formicary trails eval',
    'formicary trails eval --synthetic 200 --drift --ablate decay --html study.html',
  );

  withCommonOptions(command)
    .argument('[workload]', "a folder with catalogue.json and runs.jsonl; this project's own runs by default")
    .option(
      '--synthetic <capabilities>',
      `generate a workload of ${least} to ${most}`,
      wholeNumberIn(least, most),
    )
    .option('--drift', 'change its working capabilities halfway through')
    .option('--tasks <count>', 'use only this many tasks', wholeNumberIn(1, MAX_TASKS))
    .option('--seed <number>', 'for the order of tasks and for resampling', wholeNumberIn(0))
    .addOption(
      new Option('--ablate <axis...>', 'also run with one thing changed').choices(Object.keys(ABLATIONS)),
    )
    .option('--html <file>', 'also write the report as a page, with learning curves')
    .addOption(
      new Option('--save <folder>', 'only write the workload; your own runs are anonymised').conflicts([
        'live',
        'ablate',
        'html',
      ]),
    );

  withLiveOptions(command).action(async (folder: string | undefined, options: Options) => {
    const endpoint = endpointOf(options);
    const settings = settingsOf(options);
    const workload = await workloadOf(folder, options, settings.seed);
    if (options.save !== undefined) return save(options.save, workload, options);

    const onProgress = (text: string) => process.stderr.isTTY && note(text);
    const { ablate: axes = [], tasks } = options;
    const result = await runStudy(workload, { settings, axes, tasks, endpoint, onProgress });

    report(options, result, describe);
    if (options.html !== undefined) writeFileSync(options.html, pageOf(result));
  });
};

/** The project's own settings are the ones under study. A time limit would make the report depend on the machine. */
function settingsOf({ seed }: Options): StudySettings {
  const project = locateProject();
  const { embedder, hints, ...settings } = readSection(project, 'trails', trailsSettingsSchema);

  return {
    ...settings,
    seed: seed ?? settings.seed,
    hints: { ...hints, mode: 'show', timeoutMs: undefined },
    embedder: typeof embedder === 'string' ? embedder : { folder: resolve(project.root, embedder.folder) },
  };
}

async function workloadOf(folder: string | undefined, options: Options, seed: number): Promise<Workload> {
  const { synthetic: capabilities, tasks = SYNTHETIC_TASKS, drift = false, scope } = options;

  if (capabilities !== undefined && folder !== undefined) {
    throw new FormicaryError(
      'invalid_input',
      'That is two workloads.',
      'Give a folder or --synthetic, not both.',
    );
  }
  if (capabilities !== undefined) return generateWorkload({ capabilities, tasks, drift, seed });
  if (drift)
    throw new FormicaryError('invalid_input', 'Only a generated workload drifts.', 'Add --synthetic.');
  if (folder !== undefined) return readWorkload(folder);

  const own = await withTrails((trails) => ownRuns(trails, scope));
  return options.save === undefined ? own : anonymised(own);
}

function save(folder: string, workload: Workload, options: Options): void {
  const runs = workload.runs.slice(0, options.tasks);
  if (runs.length === 0)
    throw new FormicaryError('no_runs', 'There are no runs to save.', 'Record some first.');

  writeWorkload(folder, { ...workload, runs });
  report(options, { folder, runs: runs.length }, () =>
    inert(`Wrote ${counted(runs.length, 'run')} to ${folder}.`),
  );
}

function describe(result: StudyReport): string {
  const tables = tablesOf(result).map(({ header, rows }) => table(header, rows));
  return [inert(summaryOf(result).join('\n')), ...tables].join('\n\n');
}

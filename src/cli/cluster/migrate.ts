import { existsSync } from 'node:fs';
import { Option } from 'commander';
import { clusterOptionsFor, postgresOptionsFor } from '../../app/cluster-settings.js';
import { trailsFile } from '../../app/project-trails.js';
import { councilFile } from '../../app/stores.js';
import { withWork } from '../../app/work/open-work.js';
import { FormicaryError } from '../../base/errors.js';
import { tokensFile } from '../../server/backend.js';
import { type Moved, migrate, type Sources } from '../../stores/cluster/migration.js';
import type { Project } from '../../system/locate.js';
import { type Define, examples, jsonOption } from '../command.js';
import { configOption, type ProjectOptions, projectFor } from '../council/project.js';
import { note, report, table } from '../output.js';
import { noCluster } from './no-cluster.js';

const FILES = { council: councilFile, trails: trailsFile, tokens: tokensFile };

const STEPS = `
Stop every process that uses .formicary/, and name a new database under cluster in the settings. Run this, and then
formicary verify. Tasks, the ledger, the seals, trails and tokens move in one transaction, or nothing does, and the
items of work follow. Exports stay valid, and unfinished tasks resume. A part that PostgreSQL holds already is refused.
The files keep their records, so removing cluster from the settings goes back to this moment.`;

type Part = keyof Sources;

export const define: Define = (command) => {
  examples(command, 'formicary migrate', 'formicary migrate --only council tokens')
    .addHelpText('after', STEPS)
    .addOption(new Option('--only <parts...>', 'move just these').choices(Object.keys(FILES)))
    .addOption(configOption())
    .addOption(jsonOption())
    .action(async (options: ProjectOptions & { only?: Part[] }) => {
      const project = projectFor(options);
      const postgres = postgresOptionsFor(project);
      const cluster = clusterOptionsFor(project);
      if (!postgres || (!cluster && options.only?.some((part) => part !== 'trails')))
        throw noCluster(project);

      const parts: Part[] = options.only ?? (cluster ? ['council', 'trails', 'tokens'] : ['trails']);
      const moved = await migrate(sourcesOf(project, parts), postgres, cluster);

      // Opening the project's work on the cluster brings this clone's items along.
      if (moved.council) await withWork(project, { onNote: note }, async () => {});

      report(options, moved, describe);
      note(`The files in ${project.dataDir} are unchanged, and are no longer read.`);
      if (moved.council)
        note(`Give every server the key ${cluster?.keyFile}. \`formicary verify\` checks the chain.`);
    });
};

function sourcesOf(project: Project, parts: readonly Part[]): Sources {
  const found = parts
    .map((part) => [part, FILES[part](project)] as const)
    .filter(([, file]) => existsSync(file));
  if (found.length > 0) return Object.fromEntries(found);

  const remedy = 'Run this in the project that has them, or name its data folder in FORMICARY_DIR.';
  throw new FormicaryError('nothing_to_move', `${project.dataDir} holds no records to move.`, remedy);
}

function describe(moved: Moved): string {
  const rows = Object.entries(moved).flatMap(([part, counts]) =>
    Object.entries<number>(counts ?? {}).map(([what, count]) => [part, what, count]),
  );
  return table(['part', 'records', 'moved'], rows);
}

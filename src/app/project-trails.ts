import { join, resolve } from 'node:path';
import { ensureDataDir, type Project } from '../system/locate.js';
import { readSection } from '../system/yaml-file.js';
import { settingsSchema } from '../trails/settings.js';
import type { TrailStore } from '../trails/store.js';
import type { Trails } from '../trails/trails.js';
import { postgresOptionsFor } from './cluster-settings.js';
import { namedEmbedderSchema, openTrails, type TrailsOptions } from './open-trails.js';

/** The `trails:` section of formicary.yaml. */
export const trailsSettingsSchema = settingsSchema.extend({
  embedder: namedEmbedderSchema
    .default('lexical')
    .describe(
      'What measures how alike two tasks are: `lexical` is words alone, `minilm` adds meaning, and `{ folder }` is a model of your own.',
    ),
});

export function trailsFile({ dataDir }: Project): string {
  return join(dataDir, 'trails.db');
}

/** The store in PostgreSQL, if the settings name one. It takes the place of `trailsFile`. */
export async function sharedTrailStore(project: Project): Promise<TrailStore | undefined> {
  const postgres = postgresOptionsFor(project);
  return postgres && (await import('../stores/postgres/trail-store.js')).postgresTrailStore(postgres);
}

/** The project's trails, under its settings. A hook gives a short `busyTimeoutMs`, so as not to wait on a lock. */
export async function openProjectTrails(
  project: Project,
  options: Pick<TrailsOptions, 'busyTimeoutMs' | 'now' | 'store'> = {},
): Promise<Trails> {
  const { embedder, ...settings } = readSection(project, 'trails', trailsSettingsSchema);
  const store = options.store ?? (await sharedTrailStore(project));
  if (!store) ensureDataDir(project);

  return openTrails({
    ...settings,
    ...options,
    store,
    path: store ? undefined : trailsFile(project),
    embedder: typeof embedder === 'string' ? embedder : { folder: resolve(project.root, embedder.folder) },
  });
}

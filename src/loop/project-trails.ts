import { join, resolve } from 'node:path';
import { ensureDataDir, type Project } from '../project/locate.js';
import { readSection } from '../project/yaml-file.js';
import { settingsSchema } from '../trails/settings.js';
import type { Trails } from '../trails/trails.js';
import { namedEmbedderSchema, openTrails, type TrailsOptions } from './open-trails.js';

/** The `trails:` section of formicary.yaml. */
export const trailsSettingsSchema = settingsSchema.extend({
  embedder: namedEmbedderSchema.default('lexical'),
});

export function trailsFile({ dataDir }: Project): string {
  return join(dataDir, 'trails.db');
}

/** The project's trails, under its settings. A hook gives a short `busyTimeoutMs`, so as not to wait on a lock. */
export async function openProjectTrails(
  project: Project,
  options: Pick<TrailsOptions, 'busyTimeoutMs' | 'now' | 'store'> = {},
): Promise<Trails> {
  const { embedder, ...settings } = readSection(project, 'trails', trailsSettingsSchema);
  if (!options.store) ensureDataDir(project);

  return openTrails({
    ...settings,
    ...options,
    path: options.store ? undefined : trailsFile(project),
    embedder: typeof embedder === 'string' ? embedder : { folder: resolve(project.root, embedder.folder) },
  });
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { jsonIn } from '../../base/json.js';
import { readYamlFile } from '../../system/yaml-file.js';
import { FORMAT, newerFormat } from '../journal/events.js';
import { editFile, readText } from './files.js';
import type { Tree } from './tree.js';

const syncStateSchema = z.object({
  format: z.int().default(FORMAT),
  /** When `init` ran. Acceptance and ids in commits are asked for only from then on. */
  adoptedAt: z.iso.datetime().optional(),
  /** The project's name, for the templates that are written later. */
  name: z.string().optional(),
  /** Whether `init` left each phase's skill for its first use. */
  skillsToCome: z.boolean().optional(),
  /** The nonce of the last event that the files hold. */
  syncedThrough: z.string().optional(),
  syncedAt: z.iso.datetime().optional(),
  /** The items that a person accepted, and those from before `init`. */
  accepted: z.array(z.string()).default([]),
});

/** What pulse needs to know about the files beside it. Only `init` and `sync` write it. */
export type SyncState = z.output<typeof syncStateSchema>;

export function syncStateFile(tree: Tree): string {
  return tree.pathOf('context/.pulse.json');
}

export function readSyncState(tree: Tree): SyncState {
  const file = join(tree.root, syncStateFile(tree));
  const text = tree.overlay.get(syncStateFile(tree)) ?? (existsSync(file) ? readText(file) : '{}');
  // The slower reader names the line of a mistake.
  const syncState = syncStateSchema.safeParse(jsonIn(text)).data ?? readYamlFile(file, syncStateSchema);

  if (syncState.format > FORMAT) throw newerFormat(syncStateFile(tree), syncState.format);
  return syncState;
}

export function writeSyncState(tree: Tree, syncState: SyncState): Promise<boolean> {
  return editFile(join(tree.root, syncStateFile(tree)), () => `${JSON.stringify(syncState, null, 2)}\n`);
}

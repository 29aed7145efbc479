import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readYamlFile } from '../../project/yaml-file.js';
import { FORMAT, newerFormat } from '../journal/events.js';
import { editFile } from './files.js';
import type { Tree } from './tree.js';

const ledgerSchema = z.object({
  format: z.int().default(FORMAT),
  /** When `init` ran. Acceptance and ids in commits are asked for only from then on. */
  adoptedAt: z.iso.datetime().optional(),
  /** The nonce of the last event that the files hold. */
  syncedThrough: z.string().optional(),
  syncedAt: z.iso.datetime().optional(),
  /** The items that a person accepted, and those from before `init`. */
  accepted: z.array(z.string()).default([]),
});

/** What pulse needs to know about the files beside it. Only `init` and `sync` write it. */
export type Ledger = z.output<typeof ledgerSchema>;

export function ledgerFile(tree: Tree): string {
  return tree.pathOf('context/.pulse.json');
}

export function readLedger(tree: Tree): Ledger {
  const file = join(tree.root, ledgerFile(tree));
  const ledger = existsSync(file) ? readYamlFile(file, ledgerSchema) : ledgerSchema.parse({});

  if (ledger.format > FORMAT) throw newerFormat(ledgerFile(tree), ledger.format);
  return ledger;
}

export function writeLedger(tree: Tree, ledger: Ledger): Promise<boolean> {
  return editFile(join(tree.root, ledgerFile(tree)), () => `${JSON.stringify(ledger, null, 2)}\n`);
}

import { hasCouncilStore, withRecords } from '../../app/stores.js';
import { FormicaryError } from '../../base/errors.js';
import type { Project } from '../../system/locate.js';

/** The public key, in PEM. */
export async function projectKey(project: Project): Promise<string> {
  if (hasCouncilStore(project)) return withRecords(project, async (records) => records.publicKey());

  const remedy = 'Run a task first, or verify with --key and the key of the project that made the export.';
  throw new FormicaryError('no_key', 'This project has no council, and so no key.', remedy);
}

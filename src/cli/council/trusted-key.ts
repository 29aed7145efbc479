import { FormicaryError } from '../../base/errors.js';
import { hasCouncilStore, withRecords } from '../../loop/stores.js';
import { locateProject } from '../../project/locate.js';

/** The public key of the project that we are in, in PEM. */
export async function projectKey(): Promise<string> {
  const project = locateProject();
  if (hasCouncilStore(project)) return withRecords(project, async (records) => records.publicKey());

  const remedy = 'Run a task first, or verify with --key and the key of the project that made the export.';
  throw new FormicaryError('no_key', 'This project has no council, and so no key.', remedy);
}

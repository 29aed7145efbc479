import { join } from 'node:path';
import { temporaryFolder } from '../../../test/support/folders.js';
import { workStoreContract } from '../../work/ports/store.contract.js';
import { SqliteWorkStore } from './work-store.js';

workStoreContract(async () => {
  const path = join(temporaryFolder(), 'work.db');
  return () => new SqliteWorkStore(path);
});

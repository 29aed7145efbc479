import { join } from 'node:path';
import { SqliteTokenStore } from '../../src/stores/sqlite/token-store.js';
import { tokenStoreContract } from '../../src/stores/tokens/store.contract.js';
import { temporaryFolder } from '../support/folders.js';

tokenStoreContract('SQLite', () => {
  const path = join(temporaryFolder(), 'tokens.db');
  return () => new SqliteTokenStore(path);
});

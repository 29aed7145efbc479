import { onTestFinished } from 'vitest';
import { storePath } from '../../../test/support/council.js';
import { councilStoreContract } from '../council-store.contract.js';
import { SqliteCouncilStore } from './council-store.js';

councilStoreContract(() => {
  const path = storePath();

  return () => {
    const store = new SqliteCouncilStore(path);
    onTestFinished(() => store.close());
    return store;
  };
});

import { describe } from 'vitest';
import { postgresStore } from '../../src/entries/stores/postgres.js';
import { councilStoreContract } from '../../src/stores/council-store.contract.js';
import { trailStoreContract } from '../../src/stores/memory/trail-store.contract.js';
import { PostgresTokenStore } from '../../src/stores/postgres/token-store.js';
import { tokenStoreContract } from '../../src/stores/tokens/store.contract.js';
import { openStore, startStores } from './stores.js';

const { postgres, newCluster } = await startStores({ etcd: { size: 1 } });

describe('etcd and PostgreSQL as a council store', () => {
  councilStoreContract(async () => {
    const cluster = await newCluster();
    return () => openStore(cluster);
  });
});

describe('PostgreSQL as a trail store', () => {
  trailStoreContract(async () => postgresStore({ url: await postgres.createDatabase() }));
});

tokenStoreContract('PostgreSQL', async () => {
  const url = await postgres.createDatabase();
  return () => new PostgresTokenStore({ url });
});

import { describe, expect, test } from 'vitest';
import { postgresStore } from '../../src/entries/stores/postgres.js';
import { openClusterWorkStore } from '../../src/stores/cluster/work-store.js';
import { councilStoreContract } from '../../src/stores/council-store.contract.js';
import { trailStoreContract } from '../../src/stores/memory/trail-store.contract.js';
import { Postgres } from '../../src/stores/postgres/database.js';
import { PostgresTokenStore, tokensFormat } from '../../src/stores/postgres/token-store.js';
import { SqliteWorkStore } from '../../src/stores/sqlite/work-store.js';
import { tokenStoreContract } from '../../src/stores/tokens/store.contract.js';
import { workStoreContract } from '../../src/work/ports/store.contract.js';
import { openStore, startStores } from './stores.js';

const { postgres, newCluster } = await startStores({ etcd: { size: 1 } });

describe('etcd and PostgreSQL as a council store', () => {
  councilStoreContract(async () => {
    const cluster = await newCluster();
    return () => openStore(cluster);
  });
});

describe('PostgreSQL as a store of work', () => {
  workStoreContract(async () => {
    const cluster = await newCluster();
    return () =>
      openClusterWorkStore(cluster, { project: 'p', machine: 'm', local: new SqliteWorkStore(':memory:') });
  });
});

describe('PostgreSQL as a trail store', () => {
  trailStoreContract(async () => postgresStore({ url: await postgres.createDatabase() }));
});

tokenStoreContract('PostgreSQL', async () => {
  const url = await postgres.createDatabase();
  return () => new PostgresTokenStore({ url });
});

test('the tokens of the first format are kept, and never expire', async () => {
  const url = await postgres.createDatabase();
  const released = new Postgres(
    { url },
    { ...tokensFormat, migrations: tokensFormat.migrations.slice(0, 1) },
  );
  await released.query("INSERT INTO formicary.tokens VALUES ('ci', 'agent', 1, 'hash')");
  await released.close();

  const store = new PostgresTokenStore({ url });
  const token = await store.find('hash').finally(() => store.close());
  expect(token).toStrictEqual({ name: 'ci', role: 'agent', createdAt: 1 });
});

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished } from 'vitest';
import { startEtcd } from '../../deploy/local/etcd.js';
import { startPostgres } from '../../deploy/local/postgres.js';
import { requirePrograms } from '../../deploy/local/programs.js';
import { Council } from '../../src/council/council.js';
import { readOptions } from '../../src/council/options.js';
import { openClusterStore } from '../../src/stores/cluster/council-store.js';
import { temporaryFolder } from '../support/folders.js';

export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 100 });

/** A real etcd and PostgreSQL for the tests of one file. With `etcd: false` there is only PostgreSQL. */
export async function startStores(options = {}) {
  requirePrograms();
  const folder = mkdtempSync(join(tmpdir(), 'formicary-'));
  const [etcd, postgres] = await Promise.all([
    options.etcd === false ? undefined : startEtcd(folder, options.etcd),
    startPostgres(folder, options.postgres),
  ]);

  afterAll(async () => {
    await Promise.all([etcd?.stop(), postgres.stop()]);
    rmSync(folder, { recursive: true });
  });

  /** The options of a cluster of its own. */
  const newCluster = async () => ({
    etcd: { endpoints: etcd.endpoints },
    postgres: { url: await postgres.createDatabase() },
    keyFile: join(temporaryFolder(), 'signing.key'),
    leaseSeconds: 3,
    takeOverSeconds: 3,
    compact: true,
  });

  return { etcd, postgres, newCluster };
}

export async function openStore(cluster) {
  const store = await openClusterStore(cluster);
  onTestFinished(() => store.close());
  return store;
}

/** With no quorum, and closed when the test ends. */
export async function councilOn(cluster, agents, options = {}) {
  const setup = readOptions({ agents, policy: { quorum: { default: 'none' } }, ...options });
  const council = new Council(await openClusterStore(cluster), setup);

  onTestFinished(() => council.close());
  return council;
}

/** A promise that the test resolves. */
export function newGate() {
  const gate = {};
  gate.opened = new Promise((resolve) => {
    gate.open = resolve;
  });
  return gate;
}

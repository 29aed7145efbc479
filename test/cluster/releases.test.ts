// What each release kept in etcd and PostgreSQL, as releases/record.js wrote it, opens whole in this one.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Etcd3 } from 'etcd3';
import { expect, onTestFinished, test } from 'vitest';
import { startEtcd } from '../../deploy/local/etcd.js';
import { formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';
import { settingsFor, signingKey } from './releases/setting.js';
import { startStores } from './stores.js';

const recorded = fileURLToPath(new URL('releases', import.meta.url));
const { postgres } = await startStores({ etcd: false });

/** A new etcd in which each key has the revision that it had then. */
async function etcdWith(keys) {
  const etcd = await startEtcd(temporaryFolder(), { size: 1 });
  const client = new Etcd3({ hosts: etcd.endpoints });
  onTestFinished(() => etcd.stop());

  for (let next = 2; next <= Math.max(...keys.map(({ revision }) => revision)); next++) {
    const puts = [{ key: 'filler', value: '' }, ...keys.filter(({ revision }) => revision === next)];
    await client.kv.txn({
      success: puts.map(({ key, value }) => ({
        request_put: { key: Buffer.from(key), value: Buffer.from(value) },
      })),
    });
  }
  client.close();
  return etcd;
}

test.each(readdirSync(recorded).filter((name) => /^\d/.test(name)))(
  'the cluster of %s keeps its tasks, seals, ledger, tokens and trails, and goes on',
  async (release) => {
    const text = (name) => readFileSync(join(recorded, release, name), 'utf8');
    const url = await postgres.createDatabase();
    await postgres.query(text('postgres.sql'), url);
    const etcd = await etcdWith(
      text('etcd.jsonl')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    );

    const cwd = temporaryFolder({ 'formicary.yaml': settingsFor(etcd.endpoints), 'signing.key': signingKey });
    const run = async (...args) => {
      const { stdout, stderr, exitCode } = await formicary(args, { cwd, env: { DATABASE_URL: url } });
      expect(exitCode, stdout + stderr).toBe(0);
      return stdout;
    };
    const statuses = async () =>
      JSON.parse(await run('tasks', '--json')).map(({ id, status }) => `${id}: ${status}`);

    // The result of `uncopied` was only in etcd.
    expect(await statuses()).toEqual([
      'uncopied: committed',
      'running: running',
      'escalated: escalated',
      'committed: committed',
    ]);
    expect(await run('export', 'committed')).toBe(text('evidence.txt').trimEnd());
    expect(await run('token', 'list')).toMatch(/ci +agent/);
    expect(await run('trails', 'log')).toContain('Mend it');
    expect(await run('trails', 'show')).toContain('typos');

    await run('approve', 'escalated');
    await run('resume');
    expect((await statuses()).filter((line) => line.endsWith(': committed'))).toHaveLength(4);
    expect(await postgres.query('SELECT FROM formicary.ledger', url)).toHaveLength(4);
    await run('verify');
  },
);

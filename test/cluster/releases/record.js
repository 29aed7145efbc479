// Writes what a release keeps in etcd and PostgreSQL into <version>/, for every later release to open.
// Usage: node test/cluster/releases/record.js <a built checkout of that release>
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Etcd3 } from 'etcd3';
import pg from 'pg';
import { startEtcd } from '../../../deploy/local/etcd.js';
import { startPostgres } from '../../../deploy/local/postgres.js';
import { findProgram } from '../../../deploy/local/programs.js';
import { settingsFor, signingKey } from './setting.js';

const release = resolve(process.argv[2]);
const { version } = JSON.parse(readFileSync(join(release, 'package.json'), 'utf8'));
const target = fileURLToPath(new URL(version, import.meta.url));

const folder = mkdtempSync(join(tmpdir(), 'formicary-release-'));
const [etcd, postgres] = await Promise.all([startEtcd(folder, { size: 1 }), startPostgres(folder)]);
const url = await postgres.createDatabase();
const client = new Etcd3({ hosts: etcd.endpoints });

const options = {
  cwd: folder,
  env: { PATH: process.env.PATH, HOME: folder, DATABASE_URL: url },
  encoding: 'utf8',
};
const formicary = (...args) =>
  spawnSync(process.execPath, [join(release, 'dist/bin.js'), ...args], options).stdout;
const until = async (isSo) => {
  while (!(await isSo())) await sleep(50);
};

/** Starts a task, and kills its process once `meanwhile` is done with the waiting agent. */
async function cutShort(id, meanwhile) {
  rmSync(join(folder, 'asked'));
  writeFileSync(join(folder, 'wait'), '');
  const child = spawn(process.execPath, [join(release, 'dist/bin.js'), 'run', id, '--id', id], options);

  await until(() => existsSync(join(folder, 'asked')));
  await meanwhile?.();
  child.kill('SIGKILL');
  await once(child, 'exit');
}

const loggedOf = (id) =>
  client
    .getAll()
    .prefix('formicary/')
    .keys()
    .then((keys) => keys.some((key) => key.includes(`/log/${id}/`)));

writeFileSync(join(folder, 'signing.key'), signingKey, { mode: 0o600 });
writeFileSync(join(folder, 'formicary.yaml'), settingsFor(etcd.endpoints));
mkdirSync(target, { recursive: true });

formicary('run', 'committed', '--id', 'committed');
formicary('run', 'escalated', '--id', 'escalated', '--capability', 'trade');
formicary('token', 'create', 'ci', '--role', 'agent');

const { openTrails } = await import(join(release, 'dist/trails.js'));
const { postgresStore } = await import(join(release, 'dist/stores/postgres.js'));
const trails = await openTrails({ store: postgresStore({ url }) });
await trails.register([{ id: 'edit' }]);
await trails.record({
  id: 'run',
  task: 'Mend it',
  outcome: 'accepted',
  calls: [{ capability: 'edit', ok: true }],
});
await trails.pin({ name: 'typos', capabilities: ['edit'], whenToUse: 'correct a typo' });
await trails.close();

writeFileSync(join(target, 'evidence.txt'), formicary('export', 'committed'));

await cutShort('running');

// While the archive is locked, this task's result gets no further than etcd.
const lock = new pg.Client(url);
await lock.connect();
await cutShort('uncopied', async () => {
  await until(async () => !(await loggedOf('uncopied')));
  await lock.query('BEGIN; SELECT FROM formicary.cluster FOR UPDATE');
  rmSync(join(folder, 'wait'));
  await until(() => loggedOf('uncopied'));
});

const { kvs } = await client.getAll().prefix('formicary/').exec();
const keys = kvs
  .filter(({ lease }) => lease === '0')
  .map(({ key, value, mod_revision }) => ({
    revision: Number(mod_revision),
    key: `${key}`,
    value: `${value}`,
  }));

const pgDump = join(dirname(realpathSync(findProgram('postgres'))), 'pg_dump');
const dump = execFileSync(pgDump, ['--inserts', '--no-owner', '--schema=formicary', url], {
  encoding: 'utf8',
});

// An owner's name begins with its host's.
const anonymous = (text) => text.replaceAll(`${hostname()}-`, 'host-');
writeFileSync(join(target, 'etcd.jsonl'), anonymous(keys.map((key) => `${JSON.stringify(key)}\n`).join('')));
writeFileSync(join(target, 'postgres.sql'), anonymous(dump.replace(/^(--.*|\\.*)?\n/gm, '')));

client.close();
await lock.end();
await Promise.all([etcd.stop(), postgres.stop()]);
rmSync(folder, { recursive: true });

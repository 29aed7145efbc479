import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, chownSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { findProgram, freePorts, Program } from './programs.js';

/** PostgreSQL refuses to run as root, so root lends it to `nobody`. */
const account = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

/** Starts PostgreSQL with its data in `folder`. `files` are written beside the data, for `settings` to name. */
export async function startPostgres(folder, { settings = {}, files = {} } = {}) {
  const [port] = await freePorts(1);
  const password = randomBytes(16).toString('hex');
  const urlOf = (database) => `postgres://formicary:${password}@127.0.0.1:${port}/${database}`;

  const home = makeHome(folder, { password, ...files });
  const postgres = realpathSync(findProgram('postgres'));
  const options = { ...account, cwd: home, env: { LC_ALL: 'C' } };
  const login = ['--username=formicary', '--pwfile=password', '--auth=scram-sha-256'];
  execFileSync(
    join(dirname(postgres), 'initdb'),
    ['data', '--encoding=UTF8', '--no-sync', ...login],
    options,
  );

  async function query(sql, url = urlOf('postgres')) {
    const client = new pg.Client(url).on('error', () => undefined);
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }

  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', ...settings };
  const program = new Program({
    command: [postgres, '-D', 'data', ...Object.entries(all).map(([name, value]) => `--${name}=${value}`)],
    log: join(folder, 'postgres.log'),
    isReady: () => query('SELECT 1'),
    lastSignal: 'SIGQUIT',
    options,
  });

  /** Returns its address. */
  async function createDatabase(name = `db_${randomBytes(4).toString('hex')}`) {
    await query(`CREATE DATABASE ${name}`);
    return urlOf(name);
  }

  return Object.assign(await program.start(), { port, query, createDatabase });
}

function makeHome(folder, files) {
  const home = join(folder, 'postgres');
  mkdirSync(home, { mode: 0o700 });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text, { mode: 0o600 });

  if (account) {
    chmodSync(folder, 0o711);
    for (const name of ['.', ...Object.keys(files)]) chownSync(join(home, name), account.uid, account.gid);
  }
  return home;
}

import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Etcd3 } from 'etcd3';
import { afterAll, expect, test } from 'vitest';
import { formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';
import { eventually, startStores } from './stores.js';

const PASSWORD = 'p@ss:/%41 word';

const certificates = mkdtempSync(join(tmpdir(), 'formicary-'));
afterAll(() => rmSync(certificates, { recursive: true }));

const [ours, strangers] = [selfSigned('ours'), selfSigned('strangers')];
const { etcd, postgres } = await startStores({
  etcd: {
    size: 1,
    scheme: 'https',
    flags: [
      `--cert-file=${ours.cert}`,
      `--key-file=${ours.key}`,
      `--trusted-ca-file=${ours.ca}`,
      '--auto-compaction-retention=1s',
    ],
  },
  postgres: {
    files: { cert: readFileSync(ours.cert), key: readFileSync(ours.key) },
    settings: { ssl: 'on', ssl_cert_file: '../cert', ssl_key_file: '../key', ssl_ca_file: '../cert' },
  },
});
await Promise.all([addEtcdUser(), addPostgresUser()]);

/** One certificate that is authority, server and client at once. */
function selfSigned(name) {
  const [cert, key] = ['crt', 'key'].map((ending) => join(certificates, `${name}.${ending}`));
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`;

  execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { ca: cert, cert, key };
}

/** With the rights that the manual asks for, and no more. */
async function addEtcdUser() {
  const [rootCertificate, certChain, privateKey] = [ours.ca, ours.cert, ours.key].map((file) =>
    readFileSync(file),
  );
  const client = new Etcd3({
    hosts: etcd.endpoints,
    credentials: { rootCertificate, certChain, privateKey },
  });

  await (await client.role('formicary').create()).grant({
    permission: 'Readwrite',
    range: client.range({ prefix: 'formicary/' }),
  });
  await (await client.user('formicary').create(PASSWORD)).addRole('formicary');
  await (await client.user('root').create('unused')).addRole('root');
  await client.auth.authEnable();
  client.close();
}

async function addPostgresUser() {
  await postgres.query(`CREATE USER app PASSWORD '${PASSWORD}'`);
  await postgres.query('CREATE DATABASE app OWNER app');

  const [{ hba_file }] = await postgres.query('SHOW hba_file');
  writeFileSync(hba_file, 'hostssl app app 127.0.0.1/32 scram-sha-256 clientcert=verify-ca\n');
  postgres.signal('SIGHUP');
}

function run(args, { etcdTls = ours, postgresTls = ours, env, compact = false, agent = '"done"' } = {}) {
  const settings = {
    agents: [{ id: 'echo', command: [process.execPath, '-p', agent] }],
    policy: { quorum: { default: 'none' } },
    cluster: {
      etcd: {
        endpoints: etcd.endpoints,
        user: 'formicary',
        passwordEnv: 'ETCD_PASSWORD',
        tls: etcdTls,
        compact,
      },
      postgres: {
        url: `postgres://app@127.0.0.1:${postgres.port}/app?sslmode=require`,
        passwordEnv: 'DB_PASSWORD',
        tls: postgresTls,
      },
      signingKey: join(certificates, 'signing.key'),
    },
  };
  const cwd = temporaryFolder({ 'formicary.yaml': JSON.stringify(settings) });
  return formicary(args, { cwd, env: { ETCD_PASSWORD: PASSWORD, DB_PASSWORD: PASSWORD, ...env } });
}

test('a task commits over TLS, with client certificates and passwords for both stores', async () => {
  const { stdout, stderr } = await run(['run', 'Say done']);
  const status = await run(['cluster', 'status']);

  expect(stdout, stderr).toBe('done');
  expect(status.stdout).toContain('The cluster is healthy.');
});

test("etcd's own compaction keeps its history short for that user", async () => {
  await run(['run', 'Say done again']);
  await eventually(() => etcd.members[0].metric('etcd_debugging_mvcc_compact_revision')).toBeGreaterThan(1);
});

test('a compaction that etcd refuses is told by the janitor and by the status, with the remedy', async () => {
  const agent = 'setTimeout(() => {}, 13_000), "done"';
  const [{ stdout, stderr }, status] = await Promise.all([
    run(['run', 'Take two rounds of the janitor'], { compact: true, agent }),
    run(['cluster', 'status'], { compact: true }),
  ]);

  expect(stdout).toBe('done');
  expect(stderr.match(/--auto-compaction-retention/g)).toHaveLength(1);
  expect(status).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('--auto-compaction-retention'),
  });
  expect(status.stdout).not.toContain('healthy');
});

test.each([
  ['a wrong etcd password', { env: { ETCD_PASSWORD: 'wrong' } }, /etcd at .* authentication failed/],
  [
    'a wrong PostgreSQL password',
    { env: { DB_PASSWORD: 'wrong' } },
    /PostgreSQL at .* authentication failed/,
  ],
  [
    'an etcd that is not trusted',
    { etcdTls: { ...ours, ca: strangers.ca } },
    /etcd .*self.signed certificate/,
  ],
  ['a PostgreSQL that is not trusted', { postgresTls: strangers }, /PostgreSQL .*self.signed certificate/],
])('%s is named', async (_, options, message) => {
  const { exitCode, stdout } = await run(['cluster', 'status'], options);

  expect(stdout).toMatch(message);
  expect(stdout).not.toContain(PASSWORD);
  expect(exitCode).toBe(1);
});

import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import type { ClusterOptions } from '../stores/cluster/cluster.js';
import type { Tls } from '../stores/cluster/tls.js';
import type { EtcdOptions } from '../stores/etcd/connection.js';
import type { PostgresOptions } from '../stores/postgres/database.js';
import type { Project } from '../system/locate.js';
import { address, variableName } from '../system/setting-types.js';
import { readSection } from '../system/yaml-file.js';

const file = z.string().min(1);
const passwordEnv = variableName.optional().describe('The environment variable that holds the password.');
const postgresUrl = z.url({
  protocol: /^postgres(ql)?$/,
  error: 'Give an address that starts with postgres://',
});

const tlsSchema = z
  .strictObject({
    ca: file.optional().describe("The authority that signed the server's certificate, if not a public one."),
    cert: file.optional().describe('The certificate to present.'),
    key: file.optional().describe('Its private key.'),
  })
  .refine(({ cert, key }) => !cert === !key, 'Give both cert and key, or neither')
  .describe('Paths of PEM files.');

const etcdSchema = z
  .strictObject({
    endpoints: z.array(address).min(1).describe('The client address of every member.'),
    user: z.string().min(1).optional(),
    passwordEnv,
    tls: tlsSchema.optional(),
    compact: z
      .boolean()
      .default(true)
      .describe('Turn it off where another program reads the history of this etcd.'),
  })
  .refine(({ user, passwordEnv }) => !user === !passwordEnv, 'Give both user and passwordEnv, or neither')
  .refine(
    ({ tls, endpoints }) => !tls || endpoints.every((endpoint) => endpoint.startsWith('https:')),
    'With tls, start every endpoint with https://',
  );

const postgresSchema = z
  .strictObject({
    url: postgresUrl.optional().describe('Without a password.'),
    urlEnv: variableName.optional().describe('The environment variable that holds the address.'),
    passwordEnv,
    tls: tlsSchema.optional(),
    connections: z.int().positive().optional().describe('The most that each of its stores opens.'),
  })
  .refine(({ url, urlEnv }) => !url !== !urlEnv, 'Give either url or urlEnv')
  .refine(
    ({ url = '' }) => !URL.parse(url)?.password,
    'Keep the password out of url, and name a variable that holds it in passwordEnv',
  );

export const clusterSettingsSchema = z
  .strictObject({
    etcd: etcdSchema.optional(),
    postgres: postgresSchema.optional().describe('Without etcd, only trails are kept there.'),
    signingKey: file.optional().describe('The path of the Ed25519 key that every server signs with.'),
    leaseSeconds: z.int().min(2).max(600).default(3).describe('How long a silent server keeps its tasks.'),
  })
  .refine(({ etcd, postgres }) => !etcd || postgres, 'Set postgres too, which keeps what etcd commits');

export function isClustered(project: Project): boolean {
  return readSection(project, 'cluster', clusterSettingsSchema).etcd !== undefined;
}

/** Nothing, unless the settings name both etcd and PostgreSQL. */
export function clusterOptionsFor(project: Project): ClusterOptions | undefined {
  const { etcd, postgres, signingKey, leaseSeconds } = readSection(project, 'cluster', clusterSettingsSchema);
  if (!etcd || !postgres) return undefined;

  return {
    etcd: etcdOptions(project, etcd),
    postgres: postgresOptions(project, postgres),
    keyFile: signingKey ? resolve(project.root, signingKey) : join(project.dataDir, 'council.db.key'),
    leaseSeconds,
    compact: etcd.compact,
  };
}

export function postgresOptionsFor(project: Project): PostgresOptions | undefined {
  const { postgres } = readSection(project, 'cluster', clusterSettingsSchema);
  return postgres && postgresOptions(project, postgres);
}

function etcdOptions(project: Project, settings: z.output<typeof etcdSchema>): EtcdOptions {
  const { endpoints, user, passwordEnv, tls } = settings;

  return {
    endpoints: endpoints.map((endpoint) => new URL(endpoint).origin),
    login: user && passwordEnv ? { username: user, password: secretIn(passwordEnv) } : undefined,
    tls: tls && readTls(project, tls),
  };
}

function postgresOptions(project: Project, settings: z.output<typeof postgresSchema>): PostgresOptions {
  const { urlEnv, passwordEnv, tls, connections } = settings;
  const given = postgresUrl.safeParse(urlEnv ? secretIn(urlEnv) : settings.url).data;
  if (!given) {
    const remedy = 'Set it to one such as postgres://user:password@host/database.';
    throw new FormicaryError('invalid_settings', `${urlEnv} holds no PostgreSQL address.`, remedy);
  }

  const url = new URL(given);
  if (passwordEnv) url.password = encodeURIComponent(secretIn(passwordEnv));
  return { url: url.href, tls: tls && readTls(project, tls), connections };
}

function readTls({ root }: Project, paths: z.output<typeof tlsSchema>): Tls {
  const read = (path: string | undefined) => path && readFileSync(resolve(root, path), 'utf8');
  return { ca: read(paths.ca), cert: read(paths.cert), key: read(paths.key) };
}

function secretIn(variable: string): string {
  const secret = process.env[variable];
  if (secret) return secret;

  const cause = `The cluster settings name the variable ${variable}, which is not set.`;
  throw new FormicaryError('invalid_settings', cause, 'Set it in the environment of this process.', {
    variable,
  });
}

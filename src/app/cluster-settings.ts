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
  .describe("Paths of PEM files. The server's certificate is verified; {} trusts the public authorities.");

const etcdSchema = z
  .strictObject({
    endpoints: z
      .array(address)
      .min(1)
      .describe('The client address of every member. With TLS, use host names.'),
    user: z.string().min(1).optional().describe('A user who may read and write the prefix formicary/.'),
    passwordEnv,
    tls: tlsSchema.optional(),
    compact: z
      .boolean()
      .default(true)
      .describe(
        "Whether to discard etcd's history every 5 seconds. That affects all of etcd and needs its root role, so turn it off with a user of narrower rights, or where another program reads that history.",
      ),
  })
  .refine(({ user, passwordEnv }) => !user === !passwordEnv, 'Give both user and passwordEnv, or neither')
  .refine(
    ({ tls, endpoints }) => !tls || endpoints.every((endpoint) => endpoint.startsWith('https:')),
    'With tls, start every endpoint with https://',
  );

const postgresSchema = z
  .strictObject({
    url: postgresUrl
      .optional()
      .describe(
        'The address, without a password. The database must be UTF-8, and the user must own the schema formicary or be allowed to create it.',
      ),
    urlEnv: variableName.optional().describe('The environment variable that holds the address.'),
    passwordEnv,
    tls: tlsSchema.optional(),
    connections: z
      .int()
      .positive()
      .optional()
      .describe('The size of each pool. A server has five pools. Default: 5.'),
  })
  .refine(({ url, urlEnv }) => !url !== !urlEnv, 'Give either url or urlEnv')
  .refine(
    ({ url = '' }) => !URL.parse(url)?.password,
    'Keep the password out of url, and name a variable that holds it in passwordEnv',
  );

export const clusterSettingsSchema = z
  .strictObject({
    etcd: etcdSchema.optional().describe('With it, several machines share one council and its work.'),
    postgres: postgresSchema.optional().describe('Without etcd, only trails are kept there.'),
    signingKey: file
      .optional()
      .describe(
        'The path of the Ed25519 key that every machine signs with. The first process makes it. Default: .formicary/council.db.key.',
      ),
    leaseSeconds: z.int().min(2).max(600).default(3).describe('How long a silent server keeps its tasks.'),
    takeOverSeconds: z
      .int()
      .min(2)
      .max(3600)
      .default(30)
      .describe(
        'How long a silent machine keeps the items that it works on, before another takes them over.',
      ),
  })
  .refine(({ etcd, postgres }) => !etcd || postgres, 'Set postgres too, which keeps what etcd commits');

export function isClustered(project: Project): boolean {
  return readSection(project, 'cluster', clusterSettingsSchema).etcd !== undefined;
}

/** Nothing, unless the settings name both etcd and PostgreSQL. */
export function clusterOptionsFor(project: Project): ClusterOptions | undefined {
  const { etcd, postgres, signingKey, ...times } = readSection(project, 'cluster', clusterSettingsSchema);
  if (!etcd || !postgres) return undefined;

  return {
    etcd: etcdOptions(project, etcd),
    postgres: postgresOptions(project, postgres),
    keyFile: signingKey ? resolve(project.root, signingKey) : join(project.dataDir, 'council.db.key'),
    ...times,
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

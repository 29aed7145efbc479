// Three etcd members, PostgreSQL and three servers on loopback, until Ctrl-C: npm run cluster
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

if (!existsSync(new URL('../dist/bin.js', import.meta.url)))
  fail('Formicary is not built. Run `npm install` first.');

// These need what `npm install` brings.
const { serveAgent } = await import('formicary/agents');
const { stringify } = await import('yaml');
const { startEtcd } = await import('./local/etcd.js');
const { startPostgres } = await import('./local/postgres.js');
const { freePorts, requirePrograms } = await import('./local/programs.js');
const { scriptedAgents } = await import('./local/scripted-agents.js');
const { bin, serverIn } = await import('./local/servers.js');

const folder = mkdtempSync(join(tmpdir(), 'formicary-cluster-'));
const env = { ...process.env, FORMICARY_DIR: join(folder, '.formicary') };
const started = [];

process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
for (const signal of SIGNALS) process.on(signal, stop);
await start().catch((error) => fail(error.message));

async function start() {
  requirePrograms();
  console.error('Starting etcd, PostgreSQL, two scripted agents and three servers.');

  const [etcd, postgres] = await Promise.all([startEtcd(folder), startPostgres(folder)]);
  started.push(etcd, postgres);
  await writeSettings(etcd.endpoints, new URL(await postgres.createDatabase('formicary')));

  const create = [bin, 'token', 'create', 'you', '--role', 'operator'];
  const token = execFileSync(process.execPath, create, { cwd: folder, env, stdio: 'pipe' }).toString().trim();

  const servers = (await freePorts(3)).map((port) => serverIn(folder, { port, env }));
  started.unshift(...servers);
  await Promise.all(servers.map((server) => server.start()));

  greet({ servers, etcd, postgres, token });
}

async function writeSettings(endpoints, database) {
  const agents = [];
  for (const agent of scriptedAgents({ workMs: 5000 })) {
    agents.push({ id: agent.id, a2a: (await serveAgent(agent, { anonymous: true })).url });
  }

  env.DATABASE_URL = database.href;
  const cluster = { etcd: { endpoints }, postgres: { urlEnv: 'DATABASE_URL' } };
  writeFileSync(join(folder, 'formicary.yaml'), stringify({ agents, cluster }));
}

function greet({ servers, etcd, postgres, token }) {
  const line = (name, address, { pid }) => `  ${name.padEnd(12)}${address.padEnd(25)}pid ${pid}`;
  const [{ url }] = servers;

  console.log(
    [
      '',
      ...servers.map((server, index) => line(`server-${index + 1}`, server.url, server)),
      ...etcd.members.map((member) => line(member.name, member.endpoint, member)),
      line('postgres', `127.0.0.1:${postgres.port}`, postgres),
      '',
      'Watch it:',
      `  ${url}/#token=${token}`,
      '',
      'In another terminal, give it a task. Then kill a server or an etcd member while one runs:',
      `  cd ${folder} && export DATABASE_URL=${env.DATABASE_URL}`,
      `  curl ${url}/api/v1/tasks -H 'authorization: Bearer ${token}' \\`,
      `    -H 'content-type: application/json' -d '{"id": "first", "description": "Say hello"}'`,
      `  node ${bin} trace first`,
      `  node ${bin} cluster status`,
      '',
      `Logs are in ${folder}. Ctrl-C stops everything and removes it.`,
    ].join('\n'),
  );
}

async function stop() {
  for (const each of started) await each.stop();
  process.exit();
}

function fail(message) {
  console.error(message);
  process.exit(2);
}

// The whole way: HTTP to three servers, two scripted agents over A2A, three etcd members and PostgreSQL.
//   node bench/cluster-servers.js [tasks]
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from '../deploy/local/programs.js';
import { scriptedAgents } from '../deploy/local/scripted-agents.js';
import { bin, serverIn } from '../deploy/local/servers.js';
import { serveAgent } from '../dist/agents.js';
import { createClient } from '../dist/client.js';
import { rateOf, startStores } from './cluster-stores.js';

const AT_ONCE = 60;
const tasks = Number(process.argv[2] ?? 2000);

const { folder, etcd, url } = await startStores();
const env = { DATABASE_URL: url };

const agents = [];
for (const agent of scriptedAgents({ workMs: 0 }))
  agents.push({ id: agent.id, a2a: (await serveAgent(agent, { anonymous: true })).url });

const settings = {
  agents,
  policy: { timeoutsMs: { bid: 30_000 } },
  server: { limits: { requestsPerMinute: 1_000_000 }, logLevel: 'warn' },
  cluster: { etcd: { endpoints: etcd.endpoints }, postgres: { urlEnv: 'DATABASE_URL' } },
};
writeFileSync(join(folder, 'formicary.yaml'), JSON.stringify(settings));

const create = [bin, 'token', 'create', 'bench', '--role', 'agent'];
const token = execFileSync(process.execPath, create, { cwd: folder, env, stdio: 'pipe' }).toString().trim();
const servers = await Promise.all(
  (await freePorts(3)).map((port) => serverIn(folder, { port, env }).start()),
);
const clients = servers.map((server) => createClient({ url: server.url, token }));

async function submit(index) {
  const { status } = await clients[index % clients.length].submit({
    description: `Task ${index}`,
    wait: true,
  });
  if (status !== 'committed') throw new Error(`A task is ${status}.`);
}

const rate = await rateOf(tasks, AT_ONCE, submit);
console.log(`${tasks} tasks, ${AT_ONCE} at a time: ${rate.toFixed(1)} a second`);
console.log(`One at a time: ${(1000 / (await rateOf(100, 1, submit))).toFixed(0)} ms each`);
process.exit();

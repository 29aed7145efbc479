// How long a tool call takes through the gateway, beside the same call made directly. Both are on stdio.
//   node bench/gateway.js [tasks]
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const TARGET = 2.5;
const CALLS_PER_TOOL = 4;
const tasks = Number(process.argv[2] ?? 200);

const inCheckout = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const project = realpathSync(mkdtempSync(join(tmpdir(), 'formicary-bench-')));

const reference = (name, args = [], env = {}) => ({
  command: process.execPath,
  args: [inCheckout(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
  env,
});
const mcpServers = {
  everything: reference('everything'),
  filesystem: reference('filesystem', [project]),
  memory: reference('memory', [], { MEMORY_FILE_PATH: join(project, 'memory.jsonl') }),
};

/** `echo` does no work at all, which is the worst case for anything in its way. */
const workload = [
  { server: 'everything', tool: 'echo', args: { message: 'hello' } },
  { server: 'filesystem', tool: 'read_text_file', args: { path: join(project, 'notes.txt') } },
  { server: 'memory', tool: 'search_nodes', args: { query: 'ant' } },
].map((each) => ({ ...each, direct: [], through: [] }));

async function connect(server) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ ...server, cwd: project, stderr: 'ignore' }));
  await client.listTools();
  return client;
}

async function timed(client, name, args) {
  const start = performance.now();
  const { isError, content } = await client.callTool({ name, arguments: args });

  if (isError) throw new Error(`${name} failed: ${content[0].text}`);
  return performance.now() - start;
}

function quantile(times, share) {
  return times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];
}

function rowFor({ tool, direct, through }) {
  const round = (value) => Number(value.toFixed(2));
  const [directMedian, median] = [quantile(direct, 0.5), quantile(through, 0.5)];

  return {
    tool,
    'direct ms': round(directMedian),
    'gateway ms': round(median),
    'median ratio': round(median / directMedian),
    'p95 ratio': round(quantile(through, 0.95) / quantile(direct, 0.95)),
  };
}

writeFileSync(join(project, 'notes.txt'), 'A line of notes.\n'.repeat(250));
writeFileSync(join(project, 'servers.json'), JSON.stringify({ mcpServers }));
writeFileSync(join(project, 'formicary.yaml'), 'trails: { hints: { mode: show } }');

const gateway = await connect({
  command: process.execPath,
  args: [inCheckout('dist/bin.js'), 'mcp', 'gateway', '--config', 'servers.json', '--wait', '60'],
});
for (const each of workload) each.client = await connect(mcpServers[each.server]);

const hints = [];
for (let task = 0; task < tasks; task++) {
  hints.push(await timed(gateway, 'trails_hint', { task: `Read note ${task} and look up what it names` }));

  for (let call = 0; call < CALLS_PER_TOOL; call++) {
    for (const { client, server, tool, args, direct, through } of workload) {
      const sides = [
        async () => direct.push(await timed(client, tool, args)),
        async () => through.push(await timed(gateway, `${server}__${tool}`, args)),
      ];
      for (const side of call % 2 ? sides : sides.reverse()) await side();
    }
  }
}

await Promise.all([gateway, ...workload.map(({ client }) => client)].map((client) => client.close()));
rmSync(project, { recursive: true });

const rows = workload.map(rowFor);
const worst = Math.max(...rows.map((row) => row['median ratio']));

console.table(rows);
console.log(`A hint, which also stores the task before it: ${quantile(hints, 0.5).toFixed(1)} ms (median).`);
console.log(`The worst median ratio is ${worst}. The target is at most ${TARGET}.`);
if (worst > TARGET) process.exitCode = 1;

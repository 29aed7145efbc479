import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { freePorts } from '../../deploy/local/programs.js';
import { scriptedAgents } from '../../deploy/local/scripted-agents.js';
import { serverIn } from '../../deploy/local/servers.js';
import { serveAgent } from '../../src/entries/agents.js';
import { bareEnvironment, formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';

const MINUTE_MS = 60_000;

/** Two scripted agents over A2A, as the settings name them. */
export async function serveAgents(options = { workMs: 0 }) {
  const serve = async (agent) => {
    const { url, close } = await serveAgent(agent, { anonymous: true });
    onTestFinished(close);
    return { id: agent.id, a2a: url };
  };
  return Promise.all(scriptedAgents(options).map(serve));
}

/** One machine's project: its own folder, and settings that name the cluster. */
export function projectOn({ etcd, postgres, keyFile }, agents = []) {
  const settings = {
    agents,
    policy: { timeoutsMs: { bid: MINUTE_MS, negotiate: MINUTE_MS, execute: MINUTE_MS, review: MINUTE_MS } },
    server: { limits: { requestsPerMinute: 100_000, runningTasks: 1000 }, logLevel: 'warn' },
    cluster: { etcd, postgres: { urlEnv: 'DATABASE_URL' }, signingKey: keyFile },
  };
  const folder = temporaryFolder({ 'formicary.yaml': JSON.stringify(settings) });
  const env = { DATABASE_URL: postgres.url };

  return {
    folder,
    settingsFile: join(folder, 'formicary.yaml'),
    run: (...args) => formicary(args, { cwd: folder, env }),

    async serve() {
      const [port] = await freePorts(1);
      const server = serverIn(folder, { port, env: bareEnvironment(env) });
      onTestFinished(() => server.stop());
      return server.start();
    },
  };
}

export async function tokenFor(project) {
  return (await project.run('token', 'create', 'tester', '--role', 'operator')).stdout;
}

/** A GET, or a POST of `body`. */
export async function call({ url }, token, path, body, signal) {
  const response = await fetch(`${url}/api/v1${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal,
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

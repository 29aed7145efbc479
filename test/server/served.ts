import { join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { serverSettingsSchema } from '../../src/app/server-settings.js';
import { createClient } from '../../src/entries/client.js';
import { startServer } from '../../src/server/server.js';
import { issueToken } from '../../src/server/tokens.js';
import { ROLES } from '../../src/stores/tokens/store.js';
import { locateProject } from '../../src/system/locate.js';
import { projectWith } from '../app/project.js';
import { worker } from '../support/council.js';

/** A person must approve what is done with the capability `deploy`. */
const policy = { quorum: { default: 'none', overrides: { deploy: 'human_in_the_loop' } } };

export const risky = (id) => ({
  id,
  description: 'Ship it',
  subtasks: [{ id: 'work', capability: 'deploy' }],
});

export const BACKLOG = {
  '_devprocess/context/BACKLOG.md': [
    '# Backlog',
    '',
    '| ID | Title | Status | Priority |',
    '|---|---|---|---|',
    '| FEAT-01-01 | Export readings as CSV | Ready | P1 |',
    '',
  ].join('\n'),
};

/** A scripted agent whose work ends only when the test says so. */
export function heldWorker(id = 'slow') {
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  const agent = worker(id, 0.8, { execute: () => finished.then(() => ({ output: 'late' })) });

  return { agent, finish };
}

export async function newProject({ agents = [worker('ada')], settings, files } = {}) {
  return (await projectWith(agents, { policy, ...settings }, files)).folder;
}

/** A server in this process, on loopback, with a token and a client for each role. */
export async function served({ server, folder, ...project } = {}) {
  folder ??= await newProject(project);
  const running = await serveFolder(folder, server);

  const tokens = {};
  const clients = {};
  for (const role of ROLES) {
    tokens[role] = (await issueToken(running.services.backend.tokens, { name: `the-${role}`, role })).secret;
    clients[role] = createClient({ url: running.url, token: tokens[role] });
  }

  const send = (path, { as = 'operator', json, headers, ...init } = {}) =>
    fetch(running.url + path, {
      ...(json !== undefined && { method: 'POST', body: JSON.stringify(json) }),
      ...init,
      headers: {
        ...(tokens[as] && { authorization: `Bearer ${tokens[as]}` }),
        'content-type': 'application/json',
        ...headers,
      },
    });
  return { ...running, ...clients, folder, tokens, send };
}

export async function serveFolder(folder, settings = {}) {
  const logs = [];
  const server = await startServer(locateProject(folder, {}), {
    settings: serverSettingsSchema.parse({ port: 0, drainSeconds: 0, ...settings }),
    log: pino({ level: 'debug' }, { write: (line) => logs.push(JSON.parse(line)) }),
    webFolder: join(folder, 'web'),
  });

  onTestFinished(() => server.close());
  return { ...server, logs };
}

export const patiently = { timeout: 60_000, interval: 20 };

export async function collect(items, isLast = () => false) {
  const seen = [];

  for await (const item of items) {
    seen.push(item);
    if (isLast(item)) break;
  }
  return seen;
}

import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ApiError, createClient } from 'formicary/client';

/** The served project, with a copy of the example's backlog that the page is free to change. */
export function prepareProject(dataDir) {
  const root = join(dataDir, 'dependency-audit');
  if (!existsSync(root)) cpSync(new URL('backlog', import.meta.url), root, { recursive: true });
  return root;
}

/** Prints the link that the server greets with. On a first start it gives the agents work, to be watched live. */
export async function openObservatory(serverOutput, name) {
  for await (const line of createInterface(serverOutput)) {
    const { url, link, token } = JSON.parse(line);

    console.error('\nOpen the Observatory with this link. Ctrl-C stops it.\n');
    console.log(link);
    return giveWork(createClient({ url, token }), name);
  }
}

/** A task's id is its deliberation's, so a later start joins these and runs none of them again. */
async function giveWork(api, name) {
  const tasks = {
    inventory: `List the packages that ${name} depends on`,
    audit: `Audit the npm dependencies of ${name}`,
    advisories: `Check the dependencies of ${name} for known vulnerabilities`,
    notices: `Write the third-party notices of ${name}`,
    'second-audit': `Audit the licences of ${name} again, with what was learned`,
  };

  try {
    for (const [id, description] of Object.entries(tasks)) {
      await api.submit({ id: `${name}-${id}`, description, wait: true });
    }
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;

    const wasStopped = error.code === 'unreachable' || error.status === 503;
    if (!wasStopped) console.error(error.message);
  }
}

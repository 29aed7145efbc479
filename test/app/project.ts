import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { serveAgent } from '../../src/entries/agents.js';
import { formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';

/** A command line that runs `source` with Node. */
export const script = (source) => [process.execPath, '-e', source];

/** A project whose scripted `agents` are served over A2A from the test's own process. */
export async function projectWith(agents, settings = {}, files = {}) {
  const served = await Promise.all(agents.map((agent) => serveAgent(agent, { anonymous: true })));
  onTestFinished(() => Promise.all(served.map((each) => each.close())));

  const patient = { bid: 60_000, negotiate: 60_000, execute: 60_000, review: 60_000 };
  const folder = temporaryFolder({
    'formicary.yaml': stringify({
      ...settings,
      agents: [
        ...served.map(({ url }, index) => ({ id: agents[index].id, a2a: url })),
        ...(settings.agents ?? []),
      ],
      policy: { quorum: { default: 'none' }, timeoutsMs: patient, ...settings.policy },
      trails: { hints: { withhold: 0 } },
    }),
    ...files,
  });

  const run = (args, options) => formicary(args, { cwd: folder, ...options });
  const json = async (...args) => JSON.parse((await run([...args, '--json'])).stdout);
  return { folder, run, json };
}

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/folders.js';
import { projectOn } from './servers.js';
import { startStores } from './stores.js';

const { newCluster } = await startStores({ etcd: { size: 1 } });

test('a command that is run again on another machine, while the dead one still holds its lease, starts no second task', async () => {
  const keys = join(temporaryFolder(), 'keys');
  const source = `
    const isFirst = !fs.existsSync(${JSON.stringify(keys)});
    fs.appendFileSync(${JSON.stringify(keys)}, process.env.FORMICARY_IDEMPOTENCY_KEY + '\\n');
    if (isFirst) process.kill(process.ppid, 9);
    console.log('done');`;

  const cluster = await newCluster();
  const [dead, alive] = [1, 2].map(() => {
    const project = projectOn(cluster, [{ id: 'coder', command: [process.execPath, '-e', source] }]);
    const settings = JSON.parse(readFileSync(project.settingsFile, 'utf8'));
    settings.policy.quorum = { default: 'none' };
    settings.cluster.leaseSeconds = 10;
    writeFileSync(project.settingsFile, JSON.stringify(settings));
    return project;
  });

  expect((await dead.run('run', 'Job')).signal).toBe('SIGKILL');
  expect((await alive.run('run', 'Job')).stdout).toBe('done');

  expect(new Set(readFileSync(keys, 'utf8').trim().split('\n')).size).toBe(1);
  expect(JSON.parse((await alive.run('tasks', '--json')).stdout)).toHaveLength(1);
});

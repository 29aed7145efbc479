import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Etcd3 } from 'etcd3';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../deploy/local/programs.js';
import { openCouncil } from '../../src/entries/council.js';
import { openTrails } from '../../src/entries/trails.js';
import { checkSecret } from '../../src/server/tokens.js';
import { PostgresTokenStore } from '../../src/stores/postgres/token-store.js';
import { never, task, worker } from '../support/council.js';
import { temporaryFolder } from '../support/folders.js';
import { projectOn, tokenFor } from './servers.js';
import { councilOn, eventually, openStore, startStores } from './stores.js';

const { etcd, postgres, newCluster } = await startStores({ etcd: { size: 1 } });

const policy = { quorum: { default: 'none' } };

/** Commits two tasks, and leaves a third at work. */
async function fill(open) {
  const execute = ({ task }) => (task.id === 'unfinished' ? never() : { output: 'done' });
  const council = await open([worker('ada', 0.8, { execute })]);

  await council.submit(task('first'));
  await council.submit(task('second'));
  await council.submit(task('unfinished'), { wait: false });
  await eventually(async () => (await council.trace('unfinished')).at(-1).method).toBe('execute');
  return council;
}

async function expectToGoOn(cluster) {
  const council = await councilOn(cluster, [worker('ada')]);

  expect(await council.resume()).toMatchObject([{ id: 'unfinished', status: 'committed' }]);
  expect(await council.submit(task('new'))).toMatchObject({ status: 'committed' });
  expect(await council.audit()).toMatchObject({ ok: true, seals: 4 });
}

describe('migrate', () => {
  async function embeddedProject(cluster) {
    const project = projectOn(cluster);
    const settings = readFileSync(project.settingsFile);
    const data = (file) => join(project.folder, '.formicary', file);

    writeFileSync(project.settingsFile, '{}');
    const token = await tokenFor(project);
    const council = await fill((agents) => openCouncil({ path: data('council.db'), agents, policy }));

    const trails = await openTrails({ path: data('trails.db') });
    await trails.record({
      id: 'run',
      task: 'Mend it',
      outcome: 'accepted',
      calls: [{ capability: 'grep', ok: true }],
    });
    await trails.close();

    const views = () =>
      Promise.all(
        [
          ['export', 'second'],
          ['trails', 'log', '--json'],
        ].map(stdoutOf),
      );
    const stdoutOf = async (args) => (await project.run(...args)).stdout;
    const before = await views();

    writeFileSync(project.settingsFile, settings);
    return { project, council, token, before, views };
  }

  test('moves tasks, ledger, chain, key, trails and tokens, once their process has stopped, and only once', async () => {
    const cluster = await newCluster();
    const { project, council, token, before, views } = await embeddedProject(cluster);
    const [trace, reputation] = [await council.trace('first'), await council.reputation('ada')];

    expect((await project.run('migrate')).stderr).toContain('Another process is writing');
    await council.close();
    const moved = await project.run('migrate', '--json');
    const again = await project.run('migrate');

    expect(JSON.parse(moved.stdout)).toMatchObject({
      council: { tasks: 3, lessons: 2, seals: 2 },
      tokens: { tokens: 1 },
    });
    expect(again).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('already holds tasks') });
    expect(await views()).toEqual(before);
    expect(JSON.stringify(trace)).not.toContain('raft');

    const tokens = new PostgresTokenStore(cluster.postgres);
    expect(await checkSecret(tokens, token).finally(() => tokens.close())).toMatchObject({ name: 'tester' });
    expect((await (await councilOn(cluster, [])).reputation('ada')).score).toBe(reputation.score);
    await expectToGoOn(cluster);
  });

  test('moves nothing if one part cannot be moved', async () => {
    const cluster = await newCluster();
    const { project, council } = await embeddedProject(cluster);
    await council.close();
    await tokenFor(project);

    expect((await project.run('migrate')).stderr).toContain('already holds tokens');
    expect(await (await openStore(cluster)).list({})).toEqual([]);
    expect((await project.run('migrate', '--only', 'council', 'trails')).exitCode).toBe(0);
  });
});

describe('cluster recover', () => {
  const tool = (name, ...args) => execa(join(dirname(realpathSync(findProgram('postgres'))), name), args);

  test('after etcd is lost, the cluster goes on from PostgreSQL', async () => {
    const cluster = await newCluster();
    const project = projectOn(cluster);
    await (await fill((agents) => councilOn(cluster, agents))).close();
    expect((await project.run('cluster', 'recover')).stdout).toContain('nothing was changed');

    const client = new Etcd3({ hosts: etcd.endpoints });
    await client.delete().all();
    client.close();

    await expect(openStore(cluster)).rejects.toThrow(/^etcd lacks records/);
    expect((await project.run('cluster', 'status')).exitCode).toBe(1);
    expect((await project.run('cluster', 'recover')).stdout).toContain('resume: 1');
    await expectToGoOn(cluster);
  });

  test('after PostgreSQL is restored from a dump, the cluster goes on from the dump', async () => {
    const cluster = await newCluster();
    const dump = join(temporaryFolder(), 'formicary.dump');
    const council = await fill((agents) => councilOn(cluster, agents));

    await tool('pg_dump', '--format=custom', '--schema=formicary', `--file=${dump}`, cluster.postgres.url);
    await council.submit(task('after the dump'));
    await council.close();

    const restored = { ...cluster, postgres: { url: await postgres.createDatabase() } };
    await tool('pg_restore', '--no-owner', `--dbname=${restored.postgres.url}`, dump);

    await expect(openStore(restored)).rejects.toThrow(/^PostgreSQL lacks records/);
    expect((await projectOn(restored).run('cluster', 'recover')).exitCode).toBe(0);
    await expectToGoOn(restored);
  });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { execaSync } from 'execa';
import { describe, expect, it } from 'vitest';
import { createClient } from '../../src/entries/client.js';
import { task } from '../support/council.js';
import { temporaryFolder } from '../support/folders.js';
import { BACKLOG, patiently, risky, served, serveFolder } from './served.js';

const run = (id, text, ...tools) => ({
  id,
  task: text,
  outcome: 'accepted',
  calls: tools.map((capability) => ({ capability, ok: true })),
});

describe('the history of tasks', () => {
  it('is searched by words and dates, past the first page', async () => {
    const { operator } = await served();
    const idsOf = async (query) => (await operator.tasks(query)).tasks.map(({ id }) => id);

    for (const [id, description] of Object.entries({
      a: 'Mend the Parser',
      b: 'parser docs',
      c: 'x',
      d: 'y',
      e: 'z',
    })) {
      await operator.submit({ ...task(id), description, wait: true });
    }
    const first = await operator.tasks({ search: 'PARSER', limit: 1 });
    const { openedAt } = first.tasks[0];

    expect(await idsOf({ search: 'parser', limit: 1, before: first.next })).toEqual(['a']);
    expect(await idsOf({ search: 'parser mend' })).toEqual(['a']);
    expect(await idsOf({ search: 'parser', since: openedAt })).toEqual(['b']);
    expect(await idsOf({ until: openedAt })).toEqual(['a']);
  });

  it('shows the other escalations when one record is damaged', async () => {
    const { operator, folder } = await served();
    for (const id of ['sound', 'damaged']) await operator.submit({ ...risky(id), wait: true });

    const store = new DatabaseSync(join(folder, '.formicary/council.db'));
    store.exec("UPDATE steps SET json = '{' WHERE task_id = 'damaged'");
    store.close();

    expect((await operator.escalations()).escalations).toMatchObject([{ taskId: 'sound' }]);
  });
});

describe('tools that only recorded runs name', () => {
  it('are hinted and can be pinned, and a pin is replaced only on request', async () => {
    const { operator } = await served({ settings: { trails: { hints: { withhold: 0 } } } });
    for (const id of ['1', '2', '3', '4'])
      await operator.record(run(id, 'Rotate the signing key', 'vault', 'read_config'));

    expect((await operator.hint({ id: '5', task: 'Rotate the signing key' })).route).toEqual([
      'vault',
      'read_config',
    ]);

    const pin = { name: 'keys', capabilities: ['vault'], whenToUse: 'keys', replace: false };
    await operator.pin(pin);
    await expect(operator.pin({ ...pin, capabilities: ['read_config'] })).rejects.toMatchObject({
      code: 'pin_exists',
    });
    expect((await operator.graph()).pins).toMatchObject([{ capabilities: ['vault'] }]);
  });

  it('are found in old runs, and taken out of those when forgotten', async () => {
    const { operator } = await served();
    await operator.record(run('old', 'Rotate the key', 'vault', 'read_config'));
    await operator.record(run('new', 'Ship it', 'read_config'));

    expect(await operator.runs({ search: 'VAULT' })).toMatchObject({
      total: 1,
      runs: [{ id: 'the-operator/old' }],
    });
    expect(await operator.forget({ capability: 'vault' })).toEqual({ tasks: 1 });
    expect(JSON.stringify([await operator.graph(), await operator.runs()])).not.toContain('vault');
    expect((await operator.runs()).total).toBe(2);
  });
});

/** Makes a repository of the folder, with its backlog committed, and gives git there. */
function committed(folder) {
  const git = (...args) =>
    execaSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: folder });

  git('init', '-q', '-b', 'main');
  git('add', '_devprocess');
  git('commit', '-qm', 'Start');
  return git;
}

describe('pulse', () => {
  it("finishes a gate's run after its caller has left, and keeps the result over a restart", async () => {
    const test = 'until [ -e go ]; do sleep 0.05; done; echo "the sum" "is wrong"; exit 1';
    const { operator, folder, tokens, close } = await served({
      files: BACKLOG,
      settings: { pulse: { test } },
    });
    const runs = async (api = operator) => (await api.gates()).runs;

    const leaving = new AbortController();
    const call = operator.runGate({ phase: 'testing' }, leaving).catch(() => 'left');
    await expect.poll(runs, patiently).toMatchObject([{ phase: 'testing', by: 'the-operator' }]);
    leaving.abort();
    expect(await call).toBe('left');

    execaSync('touch', ['go'], { cwd: folder });
    await expect.poll(runs, patiently).toMatchObject([{ result: { ok: false } }]);
    await close();

    const { url } = await serveFolder(folder);
    expect(JSON.stringify(await runs(createClient({ url, token: tokens.viewer })))).toContain(
      'the sum is wrong',
    );
  });

  it("shows an item as done once a teammate has pushed it to main, with nobody's fetch", async () => {
    const { operator, folder } = await served({ files: BACKLOG });
    const [git, remote, teammate] = [committed(folder), temporaryFolder(), temporaryFolder()];
    git('clone', '-q', '--bare', '.', remote);
    git('remote', 'add', 'origin', remote);
    git('push', '-qu', 'origin', 'main');
    await operator.claim({ id: 'FEAT-01-01' });
    await operator.done({ id: 'FEAT-01-01' });

    git('clone', '-q', remote, teammate);
    writeFileSync(join(teammate, 'export.js'), 'export {};');
    git('-C', teammate, 'add', '-A');
    git('-C', teammate, 'commit', '-qm', 'Export readings\n\nPulse-Item: FEAT-01-01');
    git('-C', teammate, 'push', '-q');

    await expect.poll(operator.board, patiently).toMatchObject({ items: [{ status: 'done' }] });
  });

  it('says since when the remote has not answered', async () => {
    const { viewer, folder } = await served({ files: BACKLOG });
    const git = committed(folder);
    git('remote', 'add', 'origin', join(folder, 'gone.git'));

    const before = Date.now();
    await expect
      .poll(async () => (await viewer.board()).behindSince ?? 0, patiently)
      .toBeGreaterThanOrEqual(before);
  });
});

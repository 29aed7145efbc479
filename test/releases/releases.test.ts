// What each release stored, as record.js wrote it, opens whole in this one.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { verifyExport } from '../../src/entries/council.js';
import { openPulse } from '../../src/entries/pulse.js';
import { openTrails } from '../../src/entries/trails.js';
import { formicary } from '../support/command.js';
import { bystander, councilOf, worker } from '../support/council.js';
import { temporaryFolder } from '../support/folders.js';
import { FIXTURE_KEY } from './key.js';

const fixtures = fileURLToPath(new URL('fixtures', import.meta.url));
const now = () => Date.UTC(2026, 11, 1);

describe.each(readdirSync(fixtures))('the stores of %s', (release) => {
  const text = (name) => readFileSync(join(fixtures, release, name), 'utf8');
  const copy = () => {
    const folder = temporaryFolder();
    cpSync(join(fixtures, release), folder, { recursive: true });
    writeFileSync(join(folder, 'council.db.key'), FIXTURE_KEY);
    return folder;
  };
  const trailsAt = async (path) => {
    const trails = await openTrails({ path, now });
    onTestFinished(() => trails.close());
    return trails;
  };

  test('the council reads, verifies and goes on with every task', async () => {
    const review = () => ({ approved: true });
    const agents = [worker('lead'), bystander('rival', { review }), bystander('voter', { review })];
    const council = await councilOf(agents, { path: join(copy(), 'council.db'), resume: false, now });

    expect((await council.decision('committed')).subtasks).toMatchObject([
      { leader: 'lead', output: 'Done: committed' },
    ]);
    expect(await council.reputation('lead')).toMatchObject({ attempts: 1, score: 0.425 });
    expect(await council.export('committed')).toBe(text('evidence.json'));
    for (const id of ['committed', 'escalated']) {
      const { original, replayed } = await council.replay(id);
      expect(replayed).toEqual(original);
    }
    expect((await council.approve({ taskId: 'escalated' })).status).toBe('committed');
    expect(await council.resume()).toMatchObject([{ id: 'running', status: 'committed' }]);
    expect(await council.audit()).toMatchObject({ ok: true, seals: 5 });
  });

  test.each(['evidence.json', 'evidence.csv'])('%s verifies', (name) => {
    expect(verifyExport(text(name), text('public-key.pem'))).toMatchObject({ ok: true, taskId: 'committed' });
  });

  test('trails keep their runs, pins and open task', async () => {
    const trails = await trailsAt(join(copy(), 'trails.db'));

    expect((await trails.consult({ task: 'fix the billing bug' })).hint).toContain('grep(pattern)');
    expect((await trails.consult({ task: 'correct a typo' })).route).toEqual(['edit']);
    expect((await trails.conversation({ id: 'open' }).verdict('accepted')).kind).toBe('recorded');
    expect(await trails.log()).toHaveLength(5);
  });

  test('an export of trails imports', async () => {
    const trails = await trailsAt(':memory:');
    await trails.import(text('trails.jsonl'));

    expect(await trails.log()).toHaveLength(4);
  });

  test('pulse reads its files and its journal', async () => {
    const dir = temporaryFolder();
    execaSync('git', ['init', '--initial-branch=main', dir]);
    execaSync(
      'git',
      ['fetch', '--update-head-ok', join(fixtures, release, 'pulse.bundle'), 'refs/*:refs/*'],
      { cwd: dir },
    );
    execaSync('git', ['reset', '--hard'], { cwd: dir });

    expect(await (await openPulse({ dir })).ready()).toMatchObject([
      { title: 'Remind tenants by mail', priority: 'P1' },
    ]);
  });

  test('the tokens are there', async () => {
    const { stdout } = await formicary(['token', 'list'], {
      cwd: temporaryFolder(),
      env: { FORMICARY_DIR: copy() },
    });

    expect(stdout).toMatch(/ci +agent/);
  });
});

// A project in which the release before work.db left items, as record-work.js made it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { bareEnvironment, formicary } from '../support/command.js';
import { canConfine } from '../support/confinement.js';
import { temporaryFolder } from '../support/folders.js';

const archive = fileURLToPath(new URL('fixtures/0.1.0/work.tar.gz', import.meta.url));

test('items that were in review, escalated, approved or running carry on, and no finished attempt is made again', {
  timeout: 300_000,
}, async () => {
  const cwd = temporaryFolder();
  const env = bareEnvironment({
    HOME: temporaryFolder({ '.gitconfig': '[user]\nname = fixture\nemail = fixture@example.com\n' }),
  });
  const git = (...args) => execaSync('git', args, { cwd, env, extendEnv: false }).stdout;
  const json = async (...args) => JSON.parse((await formicary([...args, '--json'], { cwd, env })).stdout);
  const states = async () =>
    Object.fromEntries((await json('status')).items.map(({ id, state }) => [id, state]));

  execaSync('tar', ['-xzf', archive, '--no-same-owner'], { cwd });
  const settings = join(cwd, 'formicary.yaml');
  writeFileSync(
    settings,
    readFileSync(settings, 'utf8').replace('work: {', `work: { sandbox: ${canConfine},`),
  );

  // An old task does not say where it runs, and must not be taken up in the person's checkout.
  expect(await json('resume')).toEqual([]);
  expect(await states()).toEqual({
    'BL-001': 'in review',
    'BL-002': 'stuck',
    'BL-003': 'queued',
    'BL-004': 'paused',
    'BL-005': 'paused',
  });

  expect((await json('approve', 'BL-002')).items).toMatchObject([{ state: 'in review' }]);
  expect(await json('work', '--max-usd', '1')).toMatchObject({ spentUsd: 0.3 });

  const ids = Object.keys(await states()).sort();
  expect((await json('merge', ...ids)).results).toMatchObject(ids.map(() => ({ landed: true })));
  expect(ids.map((id) => git('show', `main:${id}.txt`))).toEqual(
    ids.map((id) => (id === 'BL-004' ? 'before the upgrade\n' : 'before the upgrade')),
  );
  expect(git('status', '--porcelain')).toBe(' M formicary.yaml');
  expect((await formicary(['verify'], { cwd, env })).exitCode).toBe(0);
});

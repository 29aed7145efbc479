import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { honest, projectWith } from './project.js';

/** A stand-in that logs what it is asked to create, and refuses while a file named `down` is beside it. */
const GH = `#!/bin/sh
here=$(dirname "$0")
[ "$1 $2" = "pr create" ] || exit 0
[ -e "$here/down" ] && { echo "The forge is down." >&2; exit 1; }
{ echo "$*"; cat; echo; } >> "$here/created"
echo "https://forge.example/pull/$4"
`;

function projectWithRemote(ids) {
  const bin = temporaryFolder({ gh: GH, created: '' });
  chmodSync(join(bin, 'gh'), 0o755);

  const project = projectWith({ honest }, { ids, env: { PATH: bin + delimiter + process.env.PATH } });
  const remote = temporaryFolder();
  project.git('init', '-q', '--bare', remote);
  project.git('remote', 'add', 'origin', remote);
  project.git('push', '-q', 'origin', 'main');

  const pushed = () => project.git('-C', remote, 'branch', '--format=%(refname:short)').split('\n');
  return { ...project, bin, pushed, created: () => readFileSync(join(bin, 'created'), 'utf8') };
}

test('only --pr pushes, and a stacked pull request is based on the one below it', async () => {
  const { json, pushed, created } = projectWithRemote(['BL-001', 'BL-002', 'BL-003']);

  await json('work', 'BL-003', '--max-items', '1');
  expect(pushed()).toEqual(['main']);

  const { items } = await json('work', '--max-items', '2', '--stack', '--pr');

  expect(pushed()).toEqual(['formicary/BL-001', 'formicary/BL-002', 'main']);
  expect(items[0].pullRequest).toEqual({ kind: 'open', url: 'https://forge.example/pull/formicary/BL-001' });
  expect(created().match(/^pr create.*/gm)).toEqual([
    'pr create --head formicary/BL-001 --title BL-001: Write add --body-file -',
    'pr create --head formicary/BL-002 --title BL-002: Write double --body-file - --base formicary/BL-001',
  ]);
  expect(created()).toContain(items[1].evidenceRoot);
  expect(created()).toContain('Pulse-Item: BL-002');
});

test('a pull request that fails is opened by the next run, with no second attempt or handoff', async () => {
  const project = projectWithRemote(['BL-001']);
  const { bin, run, json, log } = project;
  writeFiles(bin, { down: '' });

  expect(await run('work', '--max-items', '1', '--pr')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('No pull request: The forge is down.'),
  });

  rmSync(join(bin, 'down'));
  expect((await json('work', '--max-items', '1', '--pr')).items).toMatchObject([
    { pullRequest: { kind: 'open' } },
  ]);
  expect(log({ step: 'started' })).toHaveLength(1);
  expect((await run('pulse', 'context', 'BL-001')).stdout.match(/evidence root/g)).toHaveLength(1);
  expect(await project.leftovers()).toEqual([]);
});

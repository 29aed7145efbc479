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

  const env = { PATH: bin + delimiter + process.env.PATH };
  const coder = { ...honest, 'BL-005': [honest['BL-005'], { files: { 'more.md': '' } }] };
  const project = projectWith({ coder }, { ids, env, remote: true });

  const pushed = () => project.git('-C', project.origin, 'branch', '--format=%(refname:short)').split('\n');
  return { ...project, bin, pushed, created: () => readFileSync(join(bin, 'created'), 'utf8') };
}

test('only --pr pushes, and a stacked pull request is based on the one below it', async () => {
  const { json, pushed, created } = projectWithRemote(['BL-001', 'BL-002']);

  await json('work', '--max-items', '1');
  expect(pushed()).toEqual(['main']);

  const { items } = await json('work', '--max-items', '1', '--stack', '--pr');

  expect(pushed()).toEqual(['formicary/BL-001', 'formicary/BL-002', 'main']);
  expect(items.map(({ pullRequest }) => pullRequest)).toEqual([
    expect.stringMatching(/^https:/),
    expect.stringMatching(/^https:/),
  ]);
  expect(
    created()
      .match(/^pr create.*/gm)
      .map((line) => /--base[ =](\S+)/.exec(line)[1]),
  ).toEqual(['main', 'formicary/BL-001']);
  expect(created()).toMatch(
    /evidence root \w+.*tests \(node test\/BL-002.js\) passed on \w+.*Pulse-Item: BL-002/s,
  );
});

test('an item that is put back to ready is redone on its branch, and that is pushed in place', async () => {
  const { git, run, work, origin } = projectWithRemote(['BL-005']);
  const first = await work('--pr');

  await run('pulse', 'set', 'BL-005', 'status', 'ready');
  const second = await work('BL-005');

  expect(git('rev-parse', `${second.commit}^`)).toBe(first.commit);
  expect(git('-C', origin, 'rev-parse', 'formicary/BL-005')).toBe(second.commit);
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
    { pullRequest: expect.stringMatching(/^https:/) },
  ]);
  expect(log({ step: 'started' })).toHaveLength(1);
  expect((await run('pulse', 'context', 'BL-001')).stdout.match(/evidence root/g)).toHaveLength(1);
  expect(await project.leftovers()).toEqual([]);
});

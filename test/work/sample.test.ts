import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { bareEnvironment, checkout } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';

test('the sample shows a rejection, a question, a reply and merges, with no git identity and no sandbox', async () => {
  const programs = temporaryFolder({ bwrap: '#!/bin/sh\necho "No permission" >&2; exit 1\n' });
  execFileSync('chmod', ['+x', join(programs, 'bwrap')]);
  const env = bareEnvironment({
    PATH: `${programs}:${process.env.PATH}`,
    TMPDIR: temporaryFolder(),
    GIT_CONFIG_NOSYSTEM: '1',
  });

  const start = join(checkout, 'examples/sample/start.js');
  const { stdout } = await execa(process.execPath, [start], { env, extendEnv: false });

  expect(stdout).toMatch(/rejected: It switches the check off.*How many percent.*BL-003 is merged/s);
  if (process.platform === 'linux') expect(stdout).toContain('This machine cannot confine agents.');

  const [, folder] = /The repository is in (.*)/.exec(stdout);
  expect(readFileSync(join(folder, 'src/bill.js'), 'utf8')).toContain('TIP_PERCENT = 15;');
  expect(readFileSync(join(folder, 'package.json'), 'utf8')).not.toContain('|| true');
  expect((await execa(process.execPath, ['--test'], { cwd: folder, env })).stdout).toContain('pass 7');
}, 300_000);

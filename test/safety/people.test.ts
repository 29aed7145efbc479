import { expect, test } from 'vitest';
import { runToEnd } from '../../src/system/process-group.js';
import { bin, formicary } from '../support/command.js';
import { canConfine } from '../support/confinement.js';
import { machine } from './machine.js';

const command = `${process.execPath} ${bin}`;

test.for([
  ['a confined', 'on'],
  ['an unconfined', 'off'],
])(
  '%s agent that drops its variables is still refused a token, and a person is not',
  async ([, sandbox], { skip }) => {
    skip(process.platform !== 'linux' || (sandbox === 'on' && !canConfine));
    const { open, attempt, root } = machine();
    const script = `cd ${root}; env -i PATH="$PATH" FORMICARY_AGENT=0 ${command} token create mine --role operator; exit $?`;

    const run = await runToEnd(['sh', '-c', script], (await open({ work: { sandbox } })).at(attempt));

    expect(run).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('An agent cannot') });
    expect((await formicary(['token', 'create', 'mine'], { cwd: root })).exitCode).toBe(0);
  },
);

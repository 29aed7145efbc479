import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { openLoop } from '../../src/app/loop.js';
import { writeFiles } from '../support/folders.js';
import { machine } from './machine.js';

const sh = (script) => ['sh', '-c', script];

/** Runs one script for each attempt, in turn, and keeps its prompts in the home folder. */
function coder(scripts, more = {}) {
  const cases = scripts.map((script, index) => `${index + 1}) ${script};;`).join('\n');
  const command = sh(
    `cat >> ~/prompts; echo >> ~/count; case $(($(wc -l < ~/count))) in ${cases} esac; echo Done.`,
  );
  return { id: 'coder', skills: ['coding'], costUsd: 0.5, command, ...more };
}

async function councilWith(settings, { committed, ...rest } = {}) {
  const yaml = stringify({ policy: { quorum: { default: 'none' }, maxRounds: 2 }, ...settings });
  const place = machine({ committed: { 'formicary.yaml': yaml, ...committed }, ...rest });
  const { council, close } = await openLoop(place.project);
  onTestFinished(close);

  const subtasks = [{ id: 'work', capability: 'coding' }];
  const submit = (id, description = 'Mend it') => council.submit({ id, description, subtasks });
  return { ...place, council, close, submit, read: (file) => readFileSync(join(place.root, file), 'utf8') };
}

describe("a rejected attempt's edits", () => {
  const committed = { 'check.sh': 'grep -q good app.txt\n', 'app.txt': 'one\ntwo\nthree\n' };
  const attempts = (...scripts) =>
    councilWith({ agents: [coder(scripts)], check: ['sh', 'check.sh'] }, { committed });

  test.each([
    ['a check that it turned off', 'echo "exit 0" > check.sh; exit 1', 'true', 'check.sh'],
    ['a file that it added', 'echo bad > extra.txt', 'echo good >> app.txt', 'extra.txt'],
    ['a file that it deleted', 'rm notes.txt', 'echo good >> app.txt', 'notes.txt'],
    ['lines that it added', 'echo bad >> app.txt', 'echo good >> app.txt', 'app.txt'],
    ['lines that it removed', 'printf "one\\nthree\\n" > app.txt', 'echo good >> app.txt', 'app.txt'],
  ])('hold up the next result: %s', async (_, first, second, file) => {
    const { submit } = await attempts(first, second);

    expect(await submit('t1')).toMatchObject({
      status: 'escalated',
      detail: expect.stringContaining(`in ${file}.`),
    });
  });

  test.each([
    ['replaced them', 'echo bad > app.txt', 'echo good > app.txt'],
    ['undid them', 'echo bad > extra.txt', 'rm extra.txt; echo good >> app.txt'],
    ['made them itself', 'echo same > extra.txt', 'sleep 0.05; echo same > extra.txt; echo good >> app.txt'],
    ['had none to meet', 'true', 'echo good >> app.txt'],
  ])("hold up no attempt that %s, and the person's edits stay", async (_, first, second) => {
    const { submit, root, read } = await attempts(first, second);
    writeFiles(root, { 'notes.txt': 'unsaved\n', 'draft.txt': 'untracked\n' });

    expect((await submit('t1')).status).toBe('committed');
    expect([read('notes.txt'), read('draft.txt')]).toEqual(['unsaved\n', 'untracked\n']);
    expect(execFileSync('git', ['diff', '--cached'], { cwd: root, encoding: 'utf8' })).toBe('');
  });

  test('are for the person to undo, and then the waiting result is judged without being paid for again', async () => {
    const { submit, council, root, home, read } = await attempts(
      'echo bad > extra.txt',
      'echo good >> app.txt',
    );
    await submit('t1');
    expect(read('extra.txt')).toBe('bad\n');

    rmSync(join(root, 'extra.txt'));
    const decision = await council.reassign({ taskId: 't1', agent: 'coder' });

    expect(decision).toMatchObject({ status: 'committed', costUsd: 1, subtasks: [{ output: 'Done.' }] });
    expect(readFileSync(join(home, 'count'), 'utf8')).toBe('\n\n');
  });

  test('cannot carry a later task either, until the person has committed them', async () => {
    const { submit, root } = await attempts('echo "exit 0" > check.sh; exit 1', 'exit 1');
    await submit('t1');

    expect((await submit('t2')).detail).toContain('in check.sh.');

    execFileSync('git', ['commit', '-qam', 'Keep it'], { cwd: root });
    expect((await submit('t3')).status).toBe('committed');
  });
});

test('a secret that a task, an agent or the check lets slip is not stored or passed on', async () => {
  const env = {
    ANTHROPIC_API_KEY: 'made-up-for-the-model',
    DEPLOY_TOKEN: 'made-up-for-the-check',
    OWN_KEY: 'made-up-for-the-coder',
  };
  const commit = '9f8e7d6c5b4a39281706f5e4d3c2b1a098765432';
  const honest = `Since ${commit}: const token = await getToken(password);`;

  const { submit, close, home, project } = await councilWith(
    {
      agents: [coder(['env > ~/environment', `echo "$OWN_KEY ${honest}"`], { env: ['OWN_KEY'] })],
      check: {
        default: sh('grep -q Since || { echo "refused: $DEPLOY_TOKEN"; exit 1; }'),
        env: ['DEPLOY_TOKEN'],
      },
    },
    { env },
  );
  const decision = await submit('t1', `Mend it, with ${env.ANTHROPIC_API_KEY}`);
  await close();

  expect(decision.subtasks[0].output).toBe(`[redacted] ${honest}\nDone.`);
  expect(readFileSync(join(home, 'environment'), 'utf8').match(/made-up.*/g)).toEqual([env.OWN_KEY]);
  expect(readFileSync(join(home, 'prompts'), 'utf8')).toContain('refused: [redacted]');

  const stored = readdirSync(project.dataDir).filter(
    (name) => name.includes('.db') && !name.endsWith('owners'),
  );
  expect(existsSync(join(project.dataDir, 'council.db'))).toBe(true);
  for (const file of [join(home, 'prompts'), ...stored.map((name) => join(project.dataDir, name))]) {
    expect(readFileSync(file, 'latin1'), file).not.toContain('made-up');
  }
});

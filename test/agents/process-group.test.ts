import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { runToEnd, startProcessGroup } from '../../src/system/process-group.js';
import { isRunning, node } from './processes.js';

const withGrandchild = ['sh', '-c', 'sleep 100 & echo $!; wait'];
const firstNumber = async ({ child }) => Number((await once(child.stdout, 'data'))[0]);

describe('a process group', () => {
  test('ends with its grandchildren on close', async () => {
    const group = startProcessGroup(withGrandchild);
    const grandchild = await firstNumber(group);

    await group.close();

    expect(isRunning(grandchild)).toBe(false);
  });

  test('is killed on abort when it ignores SIGTERM', async () => {
    const stop = new AbortController();
    const group = startProcessGroup(['sh', '-c', 'trap "" TERM; echo 1; sleep 100'], { signal: stop.signal });
    await firstNumber(group);

    stop.abort();

    expect(await group.ended).toEqual({ kind: 'exited', code: null, signal: 'SIGKILL' });
  });
});

describe('running to the end', () => {
  test('passes input and arguments as they are', async () => {
    const echo = node('console.log(process.argv[1]); process.stdin.pipe(process.stderr)', '$HOME; `id` *');

    expect(await runToEnd(echo, { input: 'héllo' })).toMatchObject({
      code: 0,
      stdout: '$HOME; `id` *\n',
      stderr: 'héllo',
    });
  });

  test('does not wait for, or leave, what the program left in the background', async () => {
    const { stdout } = await runToEnd(['sh', '-c', 'sleep 1000 & echo $!']);

    expect(isRunning(Number(stdout))).toBe(false);
  });

  test('keeps the end of an output that passes the cap', async () => {
    const flood = node('process.stdout.write("x".repeat(300000) + "end")');

    expect(await runToEnd(flood, { maxOutputBytes: 5 })).toMatchObject({
      stdout: 'xxend',
      stdoutWasCut: true,
    });
  });

  test('survives a program that never reads its input', async () => {
    expect(await runToEnd(['sh', '-c', 'exit 3'], { input: 'x'.repeat(1e6) })).toMatchObject({ code: 3 });
  });

  test.each([
    [['no-such-program'], 'was not found'],
    [['echo', 'x'.repeat(3e6)], 'too long'],
  ])('says why a program did not start (%#)', async (command, reason) => {
    expect(await runToEnd(command)).toMatchObject({
      kind: 'not_started',
      reason: expect.stringContaining(reason),
    });
  });

  test('rejects with the reason of an abort', async () => {
    await expect(runToEnd(['sleep', '100'], { signal: AbortSignal.timeout(20) })).rejects.toThrow('timeout');
  });
});

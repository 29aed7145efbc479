import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serveAgent } from '../../src/entries/agents.js';
import { checkout } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';
import { isRunning } from './processes.js';

const COORDINATOR = `
  import { a2aAgent, commandAgent } from 'formicary/agents';
  import { openCouncil } from 'formicary/council';

  const { path, settings } = JSON.parse(process.argv[1]);
  const agents = [await (settings.a2a ? a2aAgent : commandAgent)(settings)];
  const policy = { quorum: { default: 'none' }, timeoutsMs: { bid: 60000, execute: 60000 } };
  const council = await openCouncil({ path, agents, policy });

  console.log(JSON.stringify(await council.submit({ id: 't1', description: 'Pay the invoice' })));
  await council.close();
`;

function coordinator(folder, settings) {
  const input = JSON.stringify({ path: join(folder, 'council.db'), settings });
  return execa(process.execPath, ['--input-type=module', '-e', COORDINATOR, input], {
    cwd: checkout,
    reject: false,
  });
}

test('a served agent does not act twice when the coordinator dies before storing its result', async () => {
  const folder = temporaryFolder();
  const execute = vi.fn(async () => {
    first.kill('SIGKILL');
    await once(first, 'exit');
    return { output: 'paid' };
  });
  const { url, close } = await serveAgent({ id: 'payer', skills: [], execute }, { anonymous: true });
  onTestFinished(close);

  const first = coordinator(folder, { id: 'payer', a2a: url });
  expect((await first).signal).toBe('SIGKILL');
  const { stdout } = await coordinator(folder, { id: 'payer', a2a: url });

  expect(JSON.parse(stdout)).toMatchObject({ status: 'committed', subtasks: [{ output: 'paid' }] });
  expect(execute).toHaveBeenCalledTimes(1);
});

test("a command agent's processes end when the coordinator is killed, even if they ignore SIGTERM", async () => {
  const folder = temporaryFolder();
  const file = join(folder, 'pid');
  const stubborn = ['sh', '-c', 'trap "" TERM; cat > /dev/null; sleep 100 & echo $! > "$0"; wait', file];

  const running = coordinator(folder, { id: 'coder', command: stubborn });
  const pid = await vi.waitUntil(() => existsSync(file) && Number(readFileSync(file, 'utf8')), 60_000);
  running.kill('SIGKILL');
  await running;

  await expect.poll(() => isRunning(pid), { timeout: 30_000, interval: 200 }).toBe(false);
});

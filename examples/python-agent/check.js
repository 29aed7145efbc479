// Checks that the Python agent wins and completes a task. It needs Python 3.10+, and installs into a venv of its own.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { a2aAgent } from 'formicary/agents';
import { openCouncil } from 'formicary/council';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const venv = mkdtempSync(join(tmpdir(), 'formicary-python-'));
const python = join(venv, 'bin/python');

const scriptedRival = {
  id: 'guesser',
  skills: ['word-count'],
  bid: () => ({ confidence: 0.2, subtasks: ['count'] }),
  execute: () => ({ output: { words: 0, distinct: 0 } }),
};

try {
  execFileSync('python3', ['-m', 'venv', venv], { stdio: 'inherit' });
  execFileSync(python, ['-m', 'pip', 'install', '--quiet', '-r', here('requirements.txt')], {
    stdio: 'inherit',
  });

  for (const protocol of ['1.0', '0.3']) {
    await check(['--protocol', protocol]);
    await check(['--protocol', protocol, '--plain']);
  }
} finally {
  rmSync(venv, { recursive: true });
}

async function check(flags) {
  const server = spawn(python, [here('agent.py'), ...flags], { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(server, 'exit');

  try {
    const [url] = await Promise.race([once(server.stdout, 'data'), exited]);
    const { status, subtasks } = await deliberate(String(url).trim());

    assert.equal(status, 'committed');
    assert.equal(subtasks[0].leader, 'python');
    assert.deepEqual(subtasks[0].output, { words: 6, distinct: 4 });
    console.log(`ok: agent.py ${flags.join(' ')} won and completed the task`);
  } finally {
    server.kill();
    await exited;
  }
}

async function deliberate(url) {
  const agents = [scriptedRival, await a2aAgent({ id: 'python', a2a: url })];
  const policy = { quorum: { default: 'none' }, maxRounds: 1, timeoutsMs: { bid: 30_000 } };
  const council = await openCouncil({ path: ':memory:', seed: 1, agents, policy });

  try {
    const subtasks = [{ id: 'count', capability: 'word-count' }];
    return await council.submit({ description: 'To be or not to be', subtasks });
  } finally {
    await council.close();
  }
}

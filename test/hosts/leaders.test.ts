import { expect, test } from 'vitest';
import { codexItem, jsonLines } from '../agents/scripted-host.js';
import { projectWith } from '../work/project.js';

const ran = (command, aggregated_output, exit_code) =>
  codexItem({ type: 'command_execution', command, aggregated_output, exit_code });

const OUTPUT = jsonLines([
  ran('yarn test', 'bash: line 1: yarn: command not found', 127),
  ran('npm test', 'ok', 0),
  codexItem({ type: 'agent_message', text: 'Done.' }),
  { type: 'turn.completed', usage: { input_tokens: 10, output_tokens: 1 } },
]);

test('the attempts of work teach a lesson, and the next leader is given it', async () => {
  // A scripted host that commits its prompt, so that the test can read it.
  const command = {
    preset: 'codex',
    preflight: false,
    run: ['sh', '-c', 'cat > prompt.txt; cat output.jsonl'],
  };
  const { run, git, branches } = projectWith(
    { host: {} },
    {
      ids: ['BL-001', 'BL-003', 'BL-005'],
      files: { 'output.jsonl': OUTPUT },
      settings: { agents: () => [{ id: 'host', command }], work: { test: 'true' } },
    },
  );

  const { stderr } = await run('work', '--max-usd', '30', '--parallel', '1');
  const told = branches().map((branch) =>
    git('show', `${branch}:prompt.txt`).includes('`yarn` is not found; `npm` worked'),
  );

  expect(told, stderr).toEqual([false, false, true]);
});

// Peak memory of importing a 500 MB folder of simulated Claude Code transcripts, a fifth of it in one file.
//   node bench/transcripts.js [bytes of output per tool call]
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { simulatedTasks } from './hook-workload.js';

const MB = 1_000_000;
const TARGET_MB = 300;
const FILE_SIZES = [100 * MB, ...Array(200).fill(2 * MB)];
const REPORT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

const output = 'ok 12 passed\n'.repeat(Number(process.argv[2] ?? 4000) / 13);
const bin = fileURLToPath(new URL('../dist/bin.js', import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
const folder = join(home, 'transcripts');
const nextTask = simulatedTasks();
let clock = Date.now() - 30 * 86_400_000;

function taskLines(sessionId) {
  const line = (type, message, rest) => {
    clock += 1000;
    const entry = { type, uuid: randomUUID(), sessionId, cwd: home, timestamp: new Date(clock), message };
    return `${JSON.stringify({ ...entry, ...rest })}\n`;
  };
  const response = (id, block) =>
    line('assistant', { id, content: [block], usage: { input_tokens: 900, output_tokens: 100 } });

  const { text, commands } = nextTask();
  const calls = commands.flatMap((command) => {
    const id = randomUUID();
    const result = { type: 'tool_result', tool_use_id: id, content: output };
    return [
      response(id, { type: 'tool_use', id, name: 'Bash', input: { command } }),
      line('user', { content: [result] }, { toolUseResult: { stdout: output } }),
    ];
  });
  return [
    line('user', { content: text }),
    ...calls,
    response(randomUUID(), { type: 'text', text: 'Done.' }),
  ].join('');
}

function writeSession(size) {
  const session = randomUUID();
  let written = 0;

  while (written < size) {
    const lines = taskLines(session);
    appendFileSync(join(folder, `${session}.jsonl`), lines);
    written += lines.length;
  }
  return written;
}

try {
  mkdirSync(folder);
  const bytes = FILE_SIZES.map(writeSession).reduce((sum, size) => sum + size);

  const start = performance.now();
  const args = ['--import', REPORT_PEAK, bin, 'trails', 'import', folder, '--json'];
  const options = { cwd: home, env: { HOME: home }, encoding: 'utf8' };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(stderr);

  const lines = stderr.trim().split('\n');
  const peak = (Number(lines.pop()) * 1024) / MB;
  console.log(`${(bytes / MB).toFixed(0)} MB, ${JSON.parse(stdout).added} tasks, ${seconds.toFixed(1)} s`);
  console.log(
    `Peak memory ${peak.toFixed(0)} MB; ${lines.length} lines of progress, the last "${lines.at(-1)}"`,
  );
  if (peak >= TARGET_MB) process.exitCode = 1;
} finally {
  rmSync(home, { recursive: true, force: true });
}

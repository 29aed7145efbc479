#!/usr/bin/env node
import { fileURLToPath } from 'node:url';

const words = process.argv.slice(2);

// A hook skips the command's frame: it must be quick, and the exit code for wrong use would erase a prompt.
if (words[0] === 'hook' && !words.includes('--help') && !words.includes('-h')) {
  const { runHook } = await import('../hosts/hook-client.js');
  await runHook(words[1] ?? '', fileURLToPath(new URL('hook-daemon.js', import.meta.url)));
} else {
  const { runProgram } = await import('../cli/program.js');
  await runProgram(words);
}

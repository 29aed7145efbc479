import { execFileSync } from 'node:child_process';

/** A zombie has ended too: it only waits for a parent to collect it. */
export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
  } catch (error) {
    if (error.status === 1) return false;
    throw error;
  }
}

/** The command that runs `source` as a script. */
export function node(source, ...args) {
  return [process.execPath, '-e', source, '--', ...args];
}

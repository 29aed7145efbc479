import { spawnSync } from 'node:child_process';

/** Runs a command line, and gives its output and the CPU seconds of all that it started, as the shell's `times` reports them. */
export function cpuTimeOf(line, options) {
  const script = '"$@" || exit; times >&2';
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script, 'sh', ...line], {
    encoding: 'utf8',
    ...options,
  });
  if (status !== 0) throw new Error(`${line.join(' ')} failed: ${stderr}`);

  const times = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)];
  return {
    stdout,
    seconds: times.reduce((sum, [, minutes, seconds]) => sum + 60 * minutes + Number(seconds), 0),
  };
}

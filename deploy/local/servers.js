import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Program } from './programs.js';

export const bin = fileURLToPath(new URL('../../dist/bin.js', import.meta.url));

/** `formicary serve` for the project in `folder`. It is not started yet. */
export function serverIn(folder, { port, env, flags = [] }) {
  const url = `http://127.0.0.1:${port}`;

  const program = new Program({
    command: [process.execPath, bin, 'serve', '--port', String(port), ...flags],
    log: join(folder, `server-${port}.log`),
    isReady: async () => (await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(5000) })).ok,
    options: { cwd: folder, env },
  });
  return Object.assign(program, { url });
}

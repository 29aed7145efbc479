import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runToEnd } from '../process-group.js';
import { type Rule, rulesFor } from './confinement.js';

const TIMEOUT_MS = 30_000;
const HIDDEN_TEXT = 'hidden-text';
const SCRIPT = 'echo > made; echo > ../outside/made; read -r text < ../hidden/file; echo "$text"; exit 0';

const INSTALL =
  'Install it with `sudo apt install bubblewrap`, `sudo dnf install bubblewrap` or `conda install -c conda-forge bubblewrap`.';
const ALLOW =
  'It needs user namespaces: on Ubuntu 24.04, give it an AppArmor profile; in a container, allow them in the seccomp profile.';

/** Tries the confinement on this machine, with `rules` in force. Says why it does not hold, and what to do. */
export async function probeConfinement(rules: readonly Rule[]): Promise<string | undefined> {
  const isLinux = process.platform === 'linux';
  if (!isLinux && process.platform !== 'darwin')
    return 'Only Linux and macOS can confine a program. Use WSL 2.';

  const top = await mkdtemp(join(tmpdir(), 'formicary-probe-'));
  const [own, outside, hidden] = [join(top, 'own'), join(top, 'outside'), join(top, 'hidden')];

  try {
    await Promise.all([own, outside, hidden].map((folder) => mkdir(folder)));
    await writeFile(join(hidden, 'file'), `${HIDDEN_TEXT}\n`);

    const tried = [...rulesFor('read', [top]), ...rulesFor('write', [own]), ...rulesFor('hide', [hidden])];
    const run = await runToEnd(['/bin/sh', '-c', SCRIPT], {
      cwd: own,
      env: { PATH: process.env.PATH },
      confinement: { rules: [...rules, ...tried] },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });

    if (run.kind === 'not_started') return isLinux ? `bubblewrap is not installed. ${INSTALL}` : run.reason;
    if (run.code !== 0) {
      const cause = `The sandbox did not start: ${run.stderr.trim() || `exit ${run.code}`}.`;
      return isLinux ? `${cause} ${ALLOW} ${INSTALL}` : cause;
    }

    if (!existsSync(join(own, 'made'))) return 'A confined program could not write in its own folder.';
    if (existsSync(join(outside, 'made'))) return 'A confined program could write outside its folder.';
    return run.stdout.includes(HIDDEN_TEXT) ? 'A confined program could read a hidden file.' : undefined;
  } finally {
    await rm(top, { recursive: true, force: true });
  }
}

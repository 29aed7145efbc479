import { existsSync, mkdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { drivers } from './drivers.js';

const ISOLATED = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

/**
 * Runs `scenario` for each host on the command line, which it installs from npm into the scratch folder. Each run
 * has an emptied environment and no network but loopback, which needs Linux on x64 with `unshare` and `ip`.
 */
export async function runIsolated(scenario, known, all = drivers) {
  const [folder, ...chosen] = process.argv.slice(2);
  const names = chosen.length ? chosen : known;
  if (!folder || !names.every((name) => known.includes(name))) {
    console.error(`Usage: node ${relative('.', process.argv[1])} <scratch folder> [${known.join(' ')}]`);
    process.exit(2);
  }

  const scratch = resolve(folder);
  mkdirSync(scratch, { recursive: true });

  for (const name of names) {
    const { package: host } = all[name];
    if (!existsSync(join(scratch, 'node_modules', host))) {
      await execa('npm', ['install', '--prefix', scratch, '--ignore-scripts', host], { stdio: 'inherit' });
    }

    const line = [process.execPath, fileURLToPath(scenario), scratch, name];
    const { failed } = await execa('unshare', [...ISOLATED, ...line], {
      extendEnv: false,
      env: { PATH: process.env.PATH },
      stdio: 'inherit',
      reject: false,
    });
    if (failed) process.exitCode = 1;
  }
}

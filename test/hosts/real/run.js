// Runs real coding hosts against a scripted model, and checks that each is given the hint that it taught.
//   node test/hosts/real/run.js <scratch folder> [host…]
// It installs the hosts there from npm. Each runs with a temporary HOME, an emptied environment and no network
// but loopback, which needs Linux on x64 with `unshare` and `ip`.
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { drivers } from './drivers.js';

const [folder, ...chosen] = process.argv.slice(2);
const names = chosen.length ? chosen : Object.keys(drivers);
if (!folder || !names.every((name) => name in drivers)) {
  console.error(`Usage: node test/hosts/real/run.js <scratch folder> [${Object.keys(drivers).join(' ')}]`);
  process.exit(2);
}

const scratch = resolve(folder);
const scenario = fileURLToPath(new URL('scenario.js', import.meta.url));
const isolated = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
mkdirSync(scratch, { recursive: true });

for (const name of names) {
  const { package: host } = drivers[name];
  if (!existsSync(join(scratch, 'node_modules', host))) {
    await execa('npm', ['install', '--prefix', scratch, '--ignore-scripts', host], { stdio: 'inherit' });
  }

  const { failed } = await execa('unshare', [...isolated, process.execPath, scenario, scratch, name], {
    extendEnv: false,
    env: { PATH: process.env.PATH },
    stdio: 'inherit',
    reject: false,
  });
  if (failed) process.exitCode = 1;
}

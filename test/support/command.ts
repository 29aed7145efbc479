import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { temporaryFolder } from './folders.js';

export const checkout = fileURLToPath(new URL('../..', import.meta.url));
export const bin = fileURLToPath(new URL('../../dist/bin.js', import.meta.url));

/** An environment with nothing of the developer's in it but the PATH. */
export function bareEnvironment(extra = {}) {
  return { PATH: process.env.PATH, HOME: extra.HOME ?? temporaryFolder(), ...extra };
}

/** Runs the built command. A failing exit code is a result, not an exception. */
export function formicary(args, { env, ...options } = {}) {
  return execa(process.execPath, [bin, ...args], {
    reject: false,
    extendEnv: false,
    env: bareEnvironment(env),
    ...options,
  });
}

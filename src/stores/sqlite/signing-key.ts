import { createPrivateKey, generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { fingerprint, type Seal } from '../../council/evidence/seal.js';
import { storeFault } from './faults.js';

const RESTORE =
  'Restore it from a backup. If it is lost for good, move it and its store aside to start afresh.';

/** The key in `file`, made on first use. It stays out of the database, so that a copy of the records cannot sign. */
export function loadSigningKey(file: string | undefined): KeyObject {
  if (!file) return generateKeyPairSync('ed25519').privateKey;
  if (!existsSync(file)) createOnce(file);
  return readSigningKey(file);
}

/** For a store that has seals. A new key would leave a chain that verifies under neither. */
export function readSigningKey(file: string): KeyObject {
  if (!existsSync(file)) throw keyFault(file, 'is missing, and the stored tasks are sealed with it');

  try {
    return createPrivateKey(readFileSync(file));
  } catch (error) {
    const isRefused = error instanceof Error && 'syscall' in error;
    throw keyFault(file, isRefused ? `cannot be read (${messageOf(error)})` : 'is damaged');
  }
}

export function refuseOtherKey(file: string, key: KeyObject, seal: Seal): void {
  if (fingerprint(key) === seal.key) return;
  throw keyFault(file, `is key ${fingerprint(key)}, and the stored tasks are sealed with ${seal.key}`);
}

function keyFault(file: string, what: string): FormicaryError {
  return new FormicaryError('invalid_key', `The signing key ${file} ${what}.`, RESTORE, { file });
}

/** A link appears whole or fails, so processes that start together agree on one key. */
function createOnce(file: string): void {
  const draft = `${file}.${randomUUID()}`;
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

  try {
    writeFileSync(draft, pem, { mode: 0o600, flush: true });
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw storeFault(file, error);
  } finally {
    rmSync(draft, { force: true });
  }
}

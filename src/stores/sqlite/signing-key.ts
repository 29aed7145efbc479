import { createPrivateKey, generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { FormicaryError, messageOf } from '../../base/errors.js';

/** The key in `file`, made on first use. It stays out of the database, so that a copy of the records cannot sign. */
export function loadSigningKey(file: string | undefined): KeyObject {
  if (!file) return generateKeyPairSync('ed25519').privateKey;
  if (!existsSync(file)) createOnce(file);

  try {
    return createPrivateKey(readFileSync(file));
  } catch (error) {
    const cause = `The signing key ${file} cannot be read: ${messageOf(error)}.`;
    throw new FormicaryError('invalid_key', cause, 'Restore it from a backup.', { file });
  }
}

/** A link appears whole or fails, so processes that start together agree on one key. */
function createOnce(file: string): void {
  const draft = `${file}.${randomUUID()}`;
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  writeFileSync(draft, pem, { mode: 0o600, flush: true });

  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}

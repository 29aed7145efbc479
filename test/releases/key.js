import { createPrivateKey } from 'node:crypto';

const PKCS8_OF_ED25519 = '302e020100300506032b657004220420';

/** The key that seals the fixtures, in PEM. It is all zeros, so that the repository holds no secret. */
export const FIXTURE_KEY = createPrivateKey({
  key: Buffer.from(PKCS8_OF_ED25519 + '00'.repeat(32), 'hex'),
  format: 'der',
  type: 'pkcs8',
}).export({ type: 'pkcs8', format: 'pem' });

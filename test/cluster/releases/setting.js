import { createPrivateKey } from 'node:crypto';

const PKCS8_ED25519 = '302e020100300506032b657004220420';

/** The signing key of the recorded clusters, made of a seed that is no secret. */
export const signingKey = createPrivateKey({
  key: Buffer.from(PKCS8_ED25519 + '01'.repeat(32), 'hex'),
  format: 'der',
  type: 'pkcs8',
}).export({ type: 'pkcs8', format: 'pem' });

/** The scripted agent says "done" at once, unless the project holds a file `wait`. */
export function settingsFor(endpoints) {
  const script = 'cat > /dev/null; touch asked; while [ -e wait ]; do sleep 0.1; done; echo done';

  return JSON.stringify({
    agents: [{ id: 'coder', skills: ['general', 'trade'], command: ['sh', '-c', script] }],
    policy: { quorum: { default: 'none', overrides: { trade: 'human_in_the_loop' } } },
    cluster: {
      etcd: { endpoints },
      postgres: { urlEnv: 'DATABASE_URL' },
      signingKey: 'signing.key',
      leaseSeconds: 600,
    },
  });
}

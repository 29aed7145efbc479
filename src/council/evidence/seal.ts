import { createPublicKey, hash, type KeyObject, sign, verify } from 'node:crypto';
import { canonicalJson, leafHash, merkleRoot } from './merkle.js';

/** The signed statement that a deliberation's first events were these. Seals form one chain. */
export interface Seal {
  /** Its place in the chain, from 1. */
  index: number;
  taskId: string;
  root: string;
  /** The hash of the seal before it, of whichever task. */
  previous: string | null;
  /** The fingerprint of the signing key. */
  key: string;
  signature: string;
  /** One hash an event. The root covers them; they are kept so that a fault can be named. */
  leaves: string[];
}

/** A store calls this inside the transaction that archives the events, with the end of the chain. */
export type Sealer = (previous: Seal | undefined) => Seal;

export function sealer(taskId: string, events: readonly unknown[], privateKey: KeyObject): Sealer {
  return sealerOfLeaves(taskId, events.map(leafHash), privateKey);
}

export function sealerOfLeaves(taskId: string, leaves: string[], privateKey: KeyObject): Sealer {
  const root = merkleRoot(leaves);

  return (last) => {
    const place = { index: (last?.index ?? 0) + 1, previous: last ? sealHash(last) : null };
    const statement = { ...place, taskId, root, key: fingerprint(privateKey) };
    return {
      ...statement,
      signature: sign(null, signedBytes(statement), privateKey).toString('hex'),
      leaves,
    };
  };
}

export function isSignedBy(seal: Seal, publicKey: KeyObject): boolean {
  return verify(null, signedBytes(seal), publicKey, Buffer.from(seal.signature, 'hex'));
}

export function sealHash(seal: Seal): string {
  return hash('sha256', signedBytes(seal));
}

const fingerprints = new WeakMap<KeyObject, string>();

/** The same for both halves of a key pair. */
export function fingerprint(key: KeyObject): string {
  const known = fingerprints.get(key);
  if (known) return known;

  const publicKey = key.type === 'public' ? key : createPublicKey(key);
  const print = hash('sha256', publicKey.export({ type: 'spki', format: 'der' })).slice(0, 32);

  fingerprints.set(key, print);
  return print;
}

function signedBytes({ index, taskId, root, previous, key }: Omit<Seal, 'signature' | 'leaves'>): Buffer {
  return Buffer.from(canonicalJson({ index, taskId, root, previous, key }));
}

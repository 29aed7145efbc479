import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Etcd3 } from 'etcd3';
import type { Etcd } from './connection.js';

export interface Presence {
  prefix: string;
  leaseSeconds: number;
  /** What the others get to know. It is published again when it changes. */
  describe?(): object;
}

const RENEW_MS = 400;

/** Tells live processes from dead ones. Each keeps a key under a lease, which etcd removes when renewals stop. */
export class Membership {
  readonly me = `${hostname()}-${process.pid}-${randomBytes(3).toString('hex')}`;

  readonly #etcd: Etcd;
  readonly #presence: Presence;
  #published = '';
  #lease: string | undefined;
  #joining: Promise<void> | undefined;
  #renewal: NodeJS.Timeout | undefined;
  #hasLeft = false;

  constructor(etcd: Etcd, presence: Presence) {
    this.#etcd = etcd;
    this.#presence = presence;
  }

  /** This process counts as alive from the first call until `leave`. */
  join(): Promise<void> {
    this.#joining ??= this.#register().then(
      () => this.#renewSoon(),
      (error) => {
        this.#joining = undefined;
        throw error;
      },
    );
    return this.#joining;
  }

  async isAlive(name: string): Promise<boolean> {
    return (await this.#etcd.get(this.#presence.prefix + name)) !== undefined;
  }

  async names(): Promise<string[]> {
    return (await whoIsPresent(this.#etcd, this.#presence.prefix)).map(({ id }) => id);
  }

  /** Frees this process's tasks at once. If etcd cannot be told, the lease runs out. */
  async leave(): Promise<void> {
    this.#hasLeft = true;
    clearTimeout(this.#renewal);

    const ID = this.#lease;
    if (ID) await this.#etcd.call((client) => client.leaseClient.leaseRevoke({ ID })).catch(() => undefined);
  }

  async #register(): Promise<void> {
    const TTL = this.#presence.leaseSeconds;
    this.#lease = (await this.#etcd.call((client) => client.leaseClient.leaseGrant({ TTL }))).ID;
    this.#published = '';
    await this.#publish();
  }

  async #publish(): Promise<void> {
    const value = JSON.stringify({ ...this.#presence.describe?.(), id: this.me });
    if (value === this.#published) return;

    const key = Buffer.from(this.#presence.prefix + this.me);
    await this.#etcd.call((client) => client.kv.put({ key, value: Buffer.from(value), lease: this.#lease }));
    this.#published = value;
  }

  #renewSoon(): void {
    if (this.#hasLeft) return;

    const again = () => this.#renewSoon();
    this.#renewal = setTimeout(() => this.#renew().then(again, again), RENEW_MS).unref();
  }

  /** After a lapse it joins again under the same name, and keeps the tasks that nobody has taken. */
  async #renew(): Promise<void> {
    const secondsLeft = await this.#etcd.call((client) => keepAlive(client, this.#lease));
    if (!this.#hasLeft) await (secondsLeft > 0 ? this.#publish() : this.#register());
  }
}

/** What each process has published, the one with the oldest lease first. */
export async function whoIsPresent<Details>(
  etcd: Etcd,
  prefix: string,
): Promise<(Details & { id: string })[]> {
  const keys = await etcd.getAll(prefix);
  keys.sort((a, b) => Number(a.create_revision) - Number(b.create_revision));
  return keys.map(({ value }) => JSON.parse(value.toString()));
}

async function keepAlive(client: Etcd3, ID: string | undefined): Promise<number> {
  const stream = await client.leaseClient.leaseKeepAlive();

  return new Promise((resolve, reject) => {
    stream.on('data', ({ TTL }) => resolve(Number(TTL)));
    stream.on('error', reject);
    stream.on('end', () => reject(new Error('the renewal got no answer')));
    stream.write({ ID });
    stream.end();
  });
}

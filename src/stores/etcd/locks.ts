import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isUnavailable } from '../../council/store.js';
import { escaped } from '../cluster/names.js';
import { patiently } from '../cluster/patience.js';
import type { Etcd } from './connection.js';
import type { Membership } from './membership.js';

const RETRY_MS = 500;

interface Holder {
  machine: string;
  process: string;
  /** Tells one taking from the next, so that a release which comes late ends no other. */
  taking: string;
}

/**
 * Locks among machines. One is free once its holder's lease has lapsed, and stays with a holder that comes back before
 * anyone takes it. The processes of one machine must keep each other out by other means, so a lock that bears this
 * machine's name is a leftover, and is free at once.
 */
export class Locks {
  readonly #etcd: Etcd;
  readonly #holders: Membership;
  readonly #prefix: string;
  readonly #machine: string;

  constructor(etcd: Etcd, holders: Membership, { prefix, machine }: { prefix: string; machine: string }) {
    this.#etcd = etcd;
    this.#holders = holders;
    this.#prefix = prefix;
    this.#machine = machine;
  }

  async isHeldElsewhere(name: string): Promise<boolean> {
    return (await patiently(() => this.#revisionIfFree(name))) === undefined;
  }

  /** Returns the function that lets go, or nothing while another machine holds it. */
  async take(name: string): Promise<(() => void) | undefined> {
    const key = Buffer.from(this.#keyOf(name));
    const holder: Holder = { machine: this.#machine, process: this.#holders.me, taking: randomUUID() };
    const value = Buffer.from(JSON.stringify(holder));
    const release = () => void this.#release(key, value);

    const swap = async () => {
      const revision = await this.#revisionIfFree(name);
      if (revision === undefined) return false;

      await this.#holders.join();
      const { succeeded } = await this.#etcd.transact({
        compare: [{ key, target: 'Mod', result: 'Equal', mod_revision: revision }],
        success: [{ request_put: { key, value } }],
      });
      return succeeded;
    };

    try {
      return (await patiently(swap)) ? release : undefined;
    } catch (error) {
      // A swap whose answer was lost may have succeeded.
      release();
      throw error;
    }
  }

  /** That of a missing key is 0. */
  async #revisionIfFree(name: string): Promise<number | undefined> {
    const stored = await this.#etcd.get(this.#keyOf(name));
    if (!stored) return 0;

    const { machine, process }: Holder = JSON.parse(stored.value.toString());
    const isHeld = machine !== this.#machine && (await this.#holders.isAlive(process));
    return isHeld ? undefined : Number(stored.mod_revision);
  }

  /** It outlasts an outage, since a live process keeps its locks. Closing the connection ends it, and the lease too. */
  async #release(key: Buffer, value: Buffer): Promise<void> {
    for (;;) {
      try {
        return void (await this.#etcd.transact({
          compare: [{ key, target: 'Value', result: 'Equal', value }],
          success: [{ request_delete_range: { key } }],
        }));
      } catch (error) {
        if (!isUnavailable(error)) return;
      }
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }

  #keyOf(name: string): string {
    return this.#prefix + escaped(name);
  }
}

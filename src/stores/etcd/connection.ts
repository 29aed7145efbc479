import type { Etcd3, IKeyValue, IOptions, IRangeRequest, ITxnRequest, ITxnResponse } from 'etcd3';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { Batches } from '../cluster/batches.js';
import { loadPeer } from '../cluster/peers.js';
import type { Tls } from '../cluster/tls.js';

export interface EtcdOptions {
  endpoints: readonly string[];
  login?: { username: string; password: string };
  tls?: Tls;
}

/** A member that is cut off from the others does not refuse a call: it stays silent. */
const CALL_MS = 1200;

/** etcd takes 128 operations and 1.5 MB in one transaction. */
const LIMITS = { size: 48, atOnce: 4 };

const REFUSED_LOGIN = /etcdserver: (authentication failed|permission denied|user name is empty)/;

export interface Swapped {
  succeeded: boolean;
  revision: number;
}

/**
 * Talks to one member, and turns to the next when that fails. A failure that may pass is thrown as
 * `store_unavailable`, and is not retried here: the call may have taken effect.
 */
export class Etcd {
  readonly members: readonly { endpoint: string; client: Etcd3 }[];
  #current: number;
  #isClosed = false;

  readonly #reads = new Batches(LIMITS, async (keys: string[]) => {
    const success = keys.map((key) => ({ request_range: { key: Buffer.from(key) } }));
    const { responses } = await this.transact({ success });
    return responses.map(({ response_range }) => response_range.kvs[0]);
  });

  readonly #swaps = new Batches(LIMITS, (swaps: ITxnRequest[]) => this.swapAll(swaps));

  static async open(options: EtcdOptions): Promise<Etcd> {
    const { Etcd3 } = await loadPeer('etcd3', import('etcd3'));
    return new Etcd(
      options.endpoints.map((endpoint) => ({
        endpoint,
        client: new Etcd3(clientOptions(endpoint, options)),
      })),
    );
  }

  private constructor(members: Etcd['members']) {
    this.members = members;
    this.#current = Math.floor(Math.random() * this.members.length);
  }

  async call<Result>(work: (client: Etcd3) => Promise<Result>): Promise<Result> {
    const used = this.#current;
    const member = this.members[used];
    if (!member || this.#isClosed)
      throw new FormicaryError('closed', 'The store is closed.', 'Open it again.');

    try {
      return await work(member.client);
    } catch (error) {
      if (this.#current === used) this.#current = (used + 1) % this.members.length;
      throw refusal(member.endpoint, reasonOf(error, member.client));
    }
  }

  transact(request: ITxnRequest): Promise<ITxnResponse> {
    return this.call((client) => client.kv.txn(request));
  }

  get(key: string): Promise<IKeyValue | undefined> {
    return this.#reads.add(key);
  }

  async getAll(prefix: string): Promise<IKeyValue[]> {
    return (await this.call((client) => client.kv.range(rangeOf(prefix)))).kvs;
  }

  /** Shares a Raft entry with the swaps that wait beside it. No two of those may write one key. */
  swap(swap: ITxnRequest): Promise<Swapped> {
    return this.#swaps.add(swap);
  }

  /** One transaction, in which each swap succeeds or fails by itself. */
  async swapAll(swaps: readonly ITxnRequest[]): Promise<Swapped[]> {
    const { header, responses } = await this.transact({
      success: swaps.map((swap) => ({ request_txn: swap })),
    });
    const revision = Number(header.revision);
    return responses.map(({ response_txn }) => ({ succeeded: response_txn.succeeded, revision }));
  }

  close(): void {
    this.#isClosed = true;
    for (const { client } of this.members) client.close();
  }
}

/** Every key under `prefix`, which ends in a slash. */
export function rangeOf(prefix: string): Pick<IRangeRequest, 'key' | 'range_end'> {
  return { key: Buffer.from(prefix), range_end: Buffer.from(`${prefix.slice(0, -1)}0`) };
}

function clientOptions(endpoint: string, { login, tls }: EtcdOptions): IOptions {
  const pem = (text: string | undefined) => (text === undefined ? undefined : Buffer.from(text));
  const credentials = tls && {
    rootCertificate: pem(tls.ca),
    certChain: pem(tls.cert),
    privateKey: pem(tls.key),
  };

  // The library would repeat writes by itself, and shun a member for five seconds after it has returned.
  const once = { execute: (work: () => unknown) => Promise.resolve().then(work) };

  return {
    hosts: endpoint,
    auth: login,
    credentials: credentials as IOptions['credentials'],
    faultHandling: { global: once, host: () => once } as unknown as IOptions['faultHandling'],
    defaultCallOptions: () => ({ deadline: Date.now() + CALL_MS }),
    grpcOptions: {
      'grpc.enable_http_proxy': 0,
      'grpc.enable_retries': 0,
      'grpc.enable_channelz': 0,
      'grpc.keepalive_time_ms': 10_000,
      'grpc.initial_reconnect_backoff_ms': 200,
      'grpc.max_reconnect_backoff_ms': 1000,
      'grpc.max_receive_message_length': -1,
    },
  };
}

function refusal(endpoint: string, reason: string): FormicaryError {
  if (REFUSED_LOGIN.test(reason)) {
    const remedy =
      'Check the user and the password, and that the user may read and write the prefix formicary/.';
    return new FormicaryError('store_unusable', `etcd at ${endpoint} cannot be used: ${reason}.`, remedy);
  }

  const remedy = reason.includes('database space exceeded')
    ? 'Its history has filled it. With etcdctl, run compact, defrag and alarm disarm.'
    : 'Nothing commits until most of its members run and can be reached. Try again then.';
  return new FormicaryError('store_unavailable', `etcd is unavailable (${endpoint}: ${reason}).`, remedy);
}

/** gRPC may say why a connection failed only once, and "null" from then on. */
const lastReasons = new WeakMap<Etcd3, string>();

/** gRPC's message, without its code and its notes on name resolution. */
export function reasonOf(error: unknown, client: Etcd3): string {
  const message = messageOf(error);
  if (message.includes('DEADLINE_EXCEEDED')) return 'no answer in time';

  const reason = message
    .replace(/^.*Last error: (Error: )?|^\d+ [A-Z_]+: /s, '')
    .replace(/\.?\s*Resolution note:.*/s, '');
  if (reason === 'null') return lastReasons.get(client) ?? 'no connection';

  if (message.includes('Last error: ')) lastReasons.set(client, reason);
  return reason;
}

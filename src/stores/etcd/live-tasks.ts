import type { ICompare, IKeyValue, IRequestOp, ITxnRequest } from 'etcd3';
import { inChunks } from '../cluster/chunks.js';
import { type Etcd, rangeOf } from './connection.js';

/** Where a deliberation stands. Every change to it is a compare-and-swap. */
export interface Head {
  /** How many events it has. */
  seq: number;
  /** Nobody owns a task at rest. */
  owner?: string;
  /** The id of the last append, by which a writer that lost the answer knows its own. */
  write?: string;
}

export type StoredHead = Head & { revision: number };

/** What a swap expects: a head unchanged since `revision`, or none, by an archive that had `copied` this far. */
export type Expected = { revision: number } | { copied: number };

/** One append, as etcd keeps it until it is in the archive. */
export interface LogEntry {
  key: Buffer;
  value: Buffer;
  revision: number;
}

export interface LogPage {
  /** Oldest first, and never part of a revision. */
  entries: LogEntry[];
  hasMore: boolean;
  /** Of the cluster, as a majority confirmed this read. */
  term: number;
  revision: number;
  /** The archive is known to have held the log up to here. Nothing, if this etcd was never set up. */
  copied: number | undefined;
}

const PAGE = 1000;
const DELETIONS_AT_ONCE = 100;

/**
 * The keys under one prefix:
 *
 *     heads/<task>        a Head, until a few seconds after the task has come to rest
 *     log/<task>/<seq>    an append, until it is in the archive
 *     copied, swept       the revisions up to which log entries and heads may have been removed
 */
export class LiveTasks {
  readonly #etcd: Etcd;
  readonly #prefix: string;

  constructor(etcd: Etcd, prefix: string) {
    this.#etcd = etcd;
    this.#prefix = prefix;
  }

  async setUp(): Promise<void> {
    await this.#etcd.transact({
      compare: [isAbsent(this.#key('copied'))],
      success: [put(this.#key('copied'), sortable(0)), put(this.#key('swept'), sortable(0))],
    });
  }

  async head(task: string): Promise<StoredHead | undefined> {
    const stored = await this.#etcd.get(`${this.#prefix}heads/${task}`);
    return stored && headIn(stored);
  }

  async heads(): Promise<Map<string, StoredHead>> {
    const prefix = `${this.#prefix}heads/`;
    const stored = await this.#etcd.getAll(prefix);
    return new Map(stored.map((each) => [each.key.toString().slice(prefix.length), headIn(each)]));
  }

  /** Sets the head and logs `entry`, or does neither. An entry that stands `alone` gets a revision to itself. */
  async swap(
    task: string,
    expected: Expected,
    head: Head,
    entry?: { value: string; alone: boolean },
  ): Promise<StoredHead | undefined> {
    const key = this.#key(`heads/${task}`);
    const logged = entry ? [put(this.#key(`log/${task}/${head.seq}`), entry.value)] : [];
    const swap = {
      compare: this.#conditions(key, expected),
      success: [put(key, JSON.stringify(head)), ...logged],
    };

    const [result] = entry?.alone ? await this.#etcd.swapAll([swap]) : [await this.#etcd.swap(swap)];
    return result?.succeeded ? { ...head, revision: result.revision } : undefined;
  }

  async readLog(): Promise<LogPage> {
    const range = rangeOf(`${this.#prefix}log/`);
    const { header, responses } = await this.#etcd.transact({
      success: [
        { request_range: { ...range, sort_target: 'Mod', sort_order: 'Ascend', limit: PAGE } },
        { request_range: { key: this.#key('copied') } },
      ],
    });
    const [log, marks] = responses.map(({ response_range }) => response_range);
    const [mark] = marks?.kvs ?? [];

    const entries = (log?.kvs ?? []).map(({ key, value, mod_revision }) => {
      return { key, value, revision: Number(mod_revision) };
    });
    const cutOff = log?.more ? entries.at(-1)?.revision : undefined;

    return {
      entries: entries.filter(({ revision }) => revision !== cutOff),
      hasMore: cutOff !== undefined,
      term: Number(header.raft_term),
      revision: Number(header.revision),
      copied: mark && Number(mark.value.toString()),
    };
  }

  /** For entries that the archive holds, which has `copied` that far. */
  async dropEntries(entries: readonly LogEntry[], copied: number): Promise<void> {
    const raise = { request_txn: this.#raise('copied', copied) };
    const deletions = entries.map(({ key }) => ({ request_delete_range: { key } }));

    await Promise.all(
      inChunks(deletions, DELETIONS_AT_ONCE).map((chunk) =>
        this.#etcd.transact({ success: [raise, ...chunk] }),
      ),
    );
  }

  /** Removes the heads of the tasks that were at rest by revision `copied`, and still are. */
  async sweep(copied: number): Promise<void> {
    const resting = [...(await this.heads())].filter(
      ([, { owner, revision }]) => !owner && revision <= copied,
    );
    if (resting.length === 0) return;

    const deletions = resting.map(([task, head]) => {
      const key = this.#key(`heads/${task}`);
      return { compare: this.#conditions(key, head), success: [{ request_delete_range: { key } }] };
    });

    await this.#etcd.transact(this.#raise('swept', copied));
    for (const chunk of inChunks(deletions, DELETIONS_AT_ONCE)) await this.#etcd.swapAll(chunk);
  }

  /** A task without a head may have come and gone since the archive was asked. It has not, if nothing later was swept. */
  #conditions(key: Buffer, expected: Expected): ICompare[] {
    if ('revision' in expected)
      return [{ key, target: 'Mod', result: 'Equal', mod_revision: expected.revision }];
    return [isAbsent(key), isBelow(this.#key('swept'), expected.copied + 1)];
  }

  #raise(mark: 'copied' | 'swept', revision: number): ITxnRequest {
    const key = this.#key(mark);
    return { compare: [isBelow(key, revision)], success: [put(key, sortable(revision))] };
  }

  #key(name: string): Buffer {
    return Buffer.from(this.#prefix + name);
  }
}

function headIn({ value, mod_revision }: IKeyValue): StoredHead {
  return { ...JSON.parse(value.toString()), revision: Number(mod_revision) };
}

function put(key: Buffer, value: string): IRequestOp {
  return { request_put: { key, value: Buffer.from(value) } };
}

function isAbsent(key: Buffer): ICompare {
  return { key, target: 'Version', result: 'Equal', version: 0 };
}

function isBelow(key: Buffer, revision: number): ICompare {
  return { key, target: 'Value', result: 'Less', value: Buffer.from(sortable(revision)) };
}

/** etcd compares values byte by byte. */
function sortable(revision: number): string {
  return String(revision).padStart(16, '0');
}

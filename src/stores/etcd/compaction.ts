import { FormicaryError, messageOf } from '../../base/errors.js';
import type { Etcd } from './connection.js';

/**
 * Discards etcd's history before `revision`, since nothing here reads an old one. With 0 it discards nothing, and
 * only finds out whether it may. Throws `compaction_refused` where etcd keeps that right for its root user.
 */
export async function compact(etcd: Etcd, revision: number): Promise<void> {
  const isRefused = await etcd.call((client) =>
    client.kv.compact({ revision }).then(
      () => false,
      (error) => {
        if (messageOf(error).includes('required revision has been compacted')) return false;
        if (messageOf(error).includes('permission denied')) return true;
        throw error;
      },
    ),
  );
  if (!isRefused) return;

  throw new FormicaryError(
    'compaction_refused',
    'etcd does not let this user discard its history, and stops taking writes once that has filled it.',
    'Start each member with --auto-compaction-retention=1m, and set cluster.etcd.compact to false.',
  );
}

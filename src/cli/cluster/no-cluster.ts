import { relative } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import type { Project } from '../../system/locate.js';

export function noCluster({ settingsFile }: Project): FormicaryError {
  const cause = `${relative(process.cwd(), settingsFile)} names no cluster.`;
  return new FormicaryError('no_cluster', cause, 'Set cluster.etcd and cluster.postgres there.');
}

import { FormicaryError } from '../../base/errors.js';

/** Few projects have a cluster, so its two clients are optional peers, and are loaded when a store first connects. */
export function loadPeer<Module>(name: 'etcd3' | 'pg', loading: Promise<Module>): Promise<Module> {
  return loading.catch((error) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;

    throw new FormicaryError(
      'missing_package',
      `The package ${name} is not installed. PostgreSQL needs pg, and etcd needs etcd3.`,
      'Run `npm install pg etcd3` where Formicary is installed, with -g if that is global.',
      { name },
    );
  });
}

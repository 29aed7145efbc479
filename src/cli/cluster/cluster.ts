import { clusterOptionsFor } from '../../app/cluster-settings.js';
import { megabytes } from '../../base/phrases.js';
import type { ClusterOptions } from '../../stores/cluster/cluster.js';
import { type Recovery, recoverCluster } from '../../stores/cluster/recover.js';
import { type ClusterStatus, clusterStatus } from '../../stores/cluster/status.js';
import { type Define, examples, jsonOption } from '../command.js';
import { configOption, type ProjectOptions, projectFor } from '../council/project.js';
import { answerNo, inert, paint, report, table } from '../output.js';
import { noCluster } from './no-cluster.js';

export const define: Define = (cluster) => {
  const add = (name: string, summary: string) =>
    examples(cluster.command(name).description(summary), `formicary cluster ${name}`)
      .addOption(configOption())
      .addOption(jsonOption());

  examples(cluster, 'formicary cluster status');

  add('status', 'Show the stores and the servers; exit 1 if nothing can commit').action(async (options) => {
    const status = await clusterStatus(clusterFor(options));

    report(options, status, describeStatus);
    if (status.problems.length > 0) answerNo();
  });

  add('recover', 'Go on from PostgreSQL, after it was restored or etcd was lost').action(async (options) => {
    report(options, await recoverCluster(clusterFor(options)), describeRecovery);
  });
};

function clusterFor(options: ProjectOptions): ClusterOptions {
  const project = projectFor(options);
  const cluster = clusterOptionsFor(project);
  if (!cluster) throw noCluster(project);
  return cluster;
}

function describeStatus(status: ClusterStatus): string {
  return [verdictOn(status), storesIn(status), serversIn(status), tasksIn(status)]
    .filter(Boolean)
    .join('\n\n');
}

function verdictOn({ problems, warnings, etcd }: ClusterStatus): string {
  if (problems.length > 0)
    return [paint('red', 'The cluster cannot commit.'), ...problems.map(inert)].join('\n');

  const up = etcd.filter(({ role }) => role === 'leader' || role === 'follower').length;
  if (up === etcd.length && warnings.length === 0) return paint('green', 'The cluster is healthy.');

  const verdict = paint('yellow', `The cluster commits, with ${up} of ${etcd.length} etcd members.`);
  return [verdict, ...warnings.map(inert)].join('\n');
}

function storesIn({ etcd, postgres }: ClusterStatus): string {
  const members = etcd.map((member) =>
    member.role === 'down'
      ? ['etcd', member.endpoint, `down: ${member.reason}`]
      : [
          'etcd',
          member.endpoint,
          `${member.role}, term ${member.term}`,
          member.version,
          megabytes(member.bytes),
        ],
  );
  const { address, version, bytes = 0 } = postgres;
  const database = ['PostgreSQL', address, ...(version ? ['up', version, megabytes(bytes)] : ['down'])];

  return table(['store', 'address', 'state', 'version', 'size'], [...members, database]);
}

function serversIn({ servers, problems }: ClusterStatus): string {
  if (servers.length === 0) return problems.length > 0 ? '' : 'No server is running.';

  return table(
    ['server', 'address', 'state', 'version', 'tasks'],
    servers.map(({ id, url, health, version, runningTasks }) => [id, url, health, version, runningTasks]),
  );
}

function tasksIn({ tasks }: ClusterStatus): string {
  const counts = Object.entries(tasks).map(([status, count]) => `${count} ${status}`);
  return counts.length > 0 ? inert(`Tasks: ${counts.join(', ')}.`) : '';
}

function describeRecovery(recovery: Recovery): string {
  if (recovery.kind === 'not_needed') return 'etcd and PostgreSQL agree, so nothing was changed.';
  return `etcd starts afresh from PostgreSQL. Start the servers. Tasks that they will resume: ${recovery.running}.`;
}

import { join } from 'node:path';
import { findProgram, freePorts, Program } from './programs.js';

const loopback = (port, scheme = 'http') => `${scheme}://127.0.0.1:${port}`;

/** Starts an etcd cluster with its data in `folder`. `flags` go to every member, and `reach` may put a proxy before each peer port. */
export async function startEtcd(
  folder,
  { size = 3, scheme = 'http', flags = [], reach = (url) => url } = {},
) {
  const ports = await freePorts(3 * size);
  const places = Array.from({ length: size }, (_, index) => ({
    name: `etcd-${index + 1}`,
    endpoint: loopback(ports[3 * index], scheme),
    peer: loopback(ports[3 * index + 1]),
    monitor: loopback(ports[3 * index + 2]),
  }));
  for (const place of places) place.advertised = await reach(place.peer);

  const everyone = places.map(({ name, advertised }) => `${name}=${advertised}`).join(',');
  const members = places.map((place) => memberAt(place, folder, [`--initial-cluster=${everyone}`, ...flags]));

  await Promise.all(members.map((member) => member.start()));
  return {
    members,
    endpoints: places.map(({ endpoint }) => endpoint),
    stop: () => Promise.all(members.map((member) => member.stop())),

    async leader() {
      const leads = await Promise.all(
        members.map((member) => member.metric('etcd_server_is_leader').catch(() => 0)),
      );
      return members[leads.indexOf(1)];
    },
  };
}

function memberAt({ name, endpoint, peer, advertised, monitor }, folder, flags) {
  const get = (path) => fetch(monitor + path, { signal: AbortSignal.timeout(2000) });

  const program = new Program({
    command: [
      findProgram('etcd'),
      `--name=${name}`,
      `--data-dir=${join(folder, name)}`,
      `--listen-client-urls=${endpoint}`,
      `--advertise-client-urls=${endpoint}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${advertised}`,
      `--listen-metrics-urls=${monitor}`,
      // A member that returns does not unseat the leader. Before etcd 3.5 that is not the default.
      '--pre-vote',
      // etcd keeps this many entries in memory and 5,000 more, and one of ours may hold dozens of appends.
      '--snapshot-count=1000',
      ...flags,
    ],
    log: join(folder, `${name}.log`),
    isReady: async () => (await get('/health')).ok,
    options: { env: {} },
  });

  async function metric(wanted) {
    const lines = (await (await get('/metrics')).text()).split('\n');
    return Number(lines.find((line) => line.startsWith(`${wanted} `))?.slice(wanted.length));
  }

  return Object.assign(program, { name, endpoint, advertised, metric });
}

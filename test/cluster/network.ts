import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Loopback proxies. A cut link stays open and carries nothing, as in a real partition, until it is healed. */
export function newNetwork() {
  const servers = [];
  const links = new Set();
  let rule = () => false;

  function carry(link, direction, from, to) {
    from.on('data', (chunk) => {
      link.greeting ??= chunk.toString('latin1');
      if (rule({ ...link, direction })) link.held.push(() => to.write(chunk));
      else to.write(chunk);
    });
    from
      .on('error', () => undefined)
      .on('close', () => {
        links.delete(link);
        to.destroy();
      });
  }

  /** The same address, through a proxy. */
  async function reach(address) {
    const url = new URL(address);
    const port = Number(url.port);

    const server = createServer({ noDelay: true }, (near) => {
      const far = connect({ port, host: '127.0.0.1', noDelay: true });
      const link = { proxy: url.host, held: [], near };

      links.add(link);
      carry(link, 'out', near, far);
      carry(link, 'back', far, near);
    });
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');

    url.port = server.address().port;
    return url.href.replace(/\/$/, '');
  }

  return {
    reach,

    /** `isCut` sees the `proxy`'s host and port, the first bytes sent as `greeting`, and the `direction`. */
    cut(isCut = () => true) {
      rule = isCut;
    },

    heal() {
      rule = () => false;
      for (const link of links) for (const deliver of link.held.splice(0)) deliver();
    },

    close() {
      for (const server of servers) server.close();
      for (const { near } of links) near.destroy();
    },
  };
}

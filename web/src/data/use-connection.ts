import { useEffect, useState } from 'preact/hooks';
import { changes } from './channel.js';
import { useSession } from './session.js';

export type Connection = 'connecting' | 'live' | 'reconnecting';

/** Holds the page's one event stream, and passes what it brings on to the views. */
export function useConnection(): Connection {
  const { api, signOut } = useSession();
  const [connection, setConnection] = useState<Connection>('connecting');

  useEffect(() => {
    const leaving = new AbortController();

    // Views load without waiting for the stream, so they look again once it is open.
    const onStatus = (status: Connection) => {
      setConnection(status);
      if (status === 'live') changes.send('anything');
    };
    const follow = async () => {
      for await (const item of api.events({ signal: leaving.signal, onStatus })) changes.send(item);
    };

    follow().catch(signOut);
    return () => leaving.abort();
  }, [api]);

  return connection;
}

import { useEffect, useRef, useState } from 'preact/hooks';
import { changes } from './channel.js';
import { useSession } from './session.js';

export type Connection = 'connecting' | 'live' | 'reconnecting';

/** Holds the page's one event stream, and passes what it brings on to the views. */
export function useConnection(): Connection {
  const { api, signOut } = useSession();
  const [connection, setConnection] = useState<Connection>('connecting');

  const isVisible = useVisibility();
  const isFirst = useRef(isVisible);

  useEffect(() => {
    // A browser opens only six connections to one server, so tabs in the background give theirs up.
    if (!isVisible) return undefined;

    const leaving = new AbortController();

    // Views load without waiting for the stream, so they look again once it is open.
    const onStatus = (status: Connection) => {
      setConnection(status);
      if (status === 'live') changes.send(isFirst.current ? 'connected' : 'anything');
      isFirst.current = false;
    };
    const follow = async () => {
      for await (const item of api.events({ signal: leaving.signal, onStatus })) changes.send(item);
    };

    follow().catch(signOut);
    return () => leaving.abort();
  }, [api, isVisible]);

  return connection;
}

function useVisibility(): boolean {
  const [isVisible, setVisible] = useState(!document.hidden);

  useEffect(() => {
    const look = () => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', look);
    return () => document.removeEventListener('visibilitychange', look);
  }, []);

  return isVisible;
}

import { useEffect, useMemo, useState } from 'preact/hooks';
import { ApiError, createClient } from '../../../src/entries/client.js';
import { CurrentSession, keepToken, takeToken } from '../data/session.js';
import { useLoad } from '../data/use-load.js';
import { Failure } from '../parts/states.js';
import { Shell } from './shell.js';
import { Doorstep, SignIn } from './sign-in.js';

export function App() {
  const [{ token, refusal }, setAccess] = useState<{ token?: string; refusal?: unknown }>(() => ({
    token: takeToken(),
  }));

  // A link that is opened in a tab that already shows the page changes only the fragment.
  useEffect(() => {
    const look = () => location.hash.startsWith('#token=') && setAccess({ token: takeToken() });
    addEventListener('hashchange', look);
    return () => removeEventListener('hashchange', look);
  }, []);

  function change(token: string | undefined, refusal?: unknown) {
    keepToken(token);
    setAccess({ token, refusal });
  }

  if (!token) return <SignIn refusal={refusal} onToken={change} />;
  return <SignedIn key={token} token={token} signOut={(why) => change(undefined, why)} />;
}

function SignedIn({ token, signOut }: { token: string; signOut(why?: unknown): void }) {
  const api = useMemo(() => createClient({ url: new URL('.', location.href).href, token }), [token]);
  const { data: me, error, reload } = useLoad(() => api.me(), [api]);
  const isRefused = error instanceof ApiError && error.status === 401;

  useEffect(() => {
    if (isRefused) signOut(error);
  }, [isRefused]);

  if (!me) {
    return error && !isRefused ? (
      <Doorstep title="The server did not answer">
        <Failure error={error} retry={reload} />
      </Doorstep>
    ) : null;
  }

  return (
    <CurrentSession.Provider
      value={{ api, me, maySubmit: me.role !== 'viewer', mayOperate: me.role === 'operator', signOut }}
    >
      <Shell />
    </CurrentSession.Provider>
  );
}

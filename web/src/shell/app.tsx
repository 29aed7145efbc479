import { useEffect, useMemo, useState } from 'preact/hooks';
import { ApiError, createClient } from '../../../src/entries/client.js';
import { dropDrafts } from '../data/drafts.js';
import { CurrentSession, keepToken, TOKEN_KEY, takeToken } from '../data/session.js';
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

  // Signing out, or in as someone else, holds for every tab. Clearing the storage names no key.
  useEffect(() => {
    const follow = ({ key }: StorageEvent) => {
      if (key !== null && key !== TOKEN_KEY) return;

      dropDrafts();
      setAccess({ token: takeToken() });
    };
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, []);

  function change(token: string | undefined, refusal?: unknown) {
    // Whose token has expired signs in again, and finds what they typed.
    if (!token && !refusal) dropDrafts();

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

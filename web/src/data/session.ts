import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Client, Output } from '../../../src/entries/client.js';

export const TOKEN_KEY = 'formicary-token';

export interface Session {
  api: Client;
  me: Output<'me'>;
  /** The server decides. These only keep the page from offering what it would refuse. */
  maySubmit: boolean;
  mayOperate: boolean;
  /** `why` is shown on the sign-in form. */
  signOut(why?: unknown): void;
}

export const CurrentSession = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(CurrentSession) as Session;
}

/** Takes the token out of a sign-in link, so that it stays in neither the address bar nor the history. */
export function takeToken(): string | undefined {
  const given = tokenIn(location.hash);
  if (given) {
    keepToken(given);
    history.replaceState(null, '', '#/');
  }
  return localStorage.getItem(TOKEN_KEY) ?? undefined;
}

export function tokenIn(link: string): string | undefined {
  return link.match(/#token=([\w-]+)/)?.[1];
}

export function keepToken(token: string | undefined): void {
  if (token) localStorage.setItem(TOKEN_KEY, token);
  else localStorage.removeItem(TOKEN_KEY);
}

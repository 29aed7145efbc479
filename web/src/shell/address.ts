import { useEffect, useState } from 'preact/hooks';

export type Query = Record<string, string | undefined>;

/** The place in the page is in the fragment, so that any view can be linked to: `#/tasks/trace?id=t-1`. */
export interface Address {
  view: string;
  tab: string;
  /** What is open, and the view's filters. */
  query: Query;
}

export function hrefOf(view: string, tab = '', query: Query = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `#/${view}${tab && `/${tab}`}${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`;
}

export const taskHref = (id: string, tab = '', query: Query = {}) => hrefOf('tasks', tab, { ...query, id });
export const itemHref = (id: string, tab = '') => hrefOf('board', tab, { id });

/** Changes a filter, without a step in the browser's history for each key that is typed. */
export function refine(changes: Query): void {
  const { view, tab, query } = addressOf(location.hash);
  location.replace(hrefOf(view, tab, { ...query, ...changes }));
}

export function useAddress(): Address {
  const [hash, setHash] = useState(location.hash);

  useEffect(() => {
    const follow = () => setHash(location.hash);

    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);

  return addressOf(hash);
}

function addressOf(hash: string): Address {
  const [path = '', query] = hash.split('?');
  const [, view, tab = ''] = path.split('/');
  return { view: view || 'overview', tab, query: Object.fromEntries(new URLSearchParams(query)) };
}

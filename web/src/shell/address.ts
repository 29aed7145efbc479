import { useEffect, useState } from 'preact/hooks';

/** The place in the page is in the fragment, so that any view can be linked to: `#/tasks/trace?id=t-1`. */
export interface Address {
  view: string;
  tab: string;
  id: string | undefined;
}

export function hrefOf(view: string, tab = '', id?: string): string {
  const query = id === undefined ? '' : `?${new URLSearchParams({ id })}`;
  return `#/${view}${tab && `/${tab}`}${query}`;
}

export const taskHref = (id: string, tab = '') => hrefOf('tasks', tab, id);

export function useAddress(): Address {
  const [hash, setHash] = useState(location.hash);

  useEffect(() => {
    const follow = () => setHash(location.hash);

    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);

  const [path = '', query] = hash.split('?');
  const [, view, tab = ''] = path.split('/');
  return { view: view || 'tasks', tab, id: new URLSearchParams(query).get('id') ?? undefined };
}

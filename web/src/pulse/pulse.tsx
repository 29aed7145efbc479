import type { ComponentChildren } from 'preact';
import { hasCode } from '../data/errors.js';
import { useSession } from '../data/session.js';
import { POLLED, useLoad } from '../data/use-load.js';
import { Page, Tabs } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { type Address, hrefOf } from '../shell/address.js';
import { NewItemButton } from '../work/new-item.js';
import { Digest } from './digest.js';
import { Gates } from './gates.js';
import { Ideas } from './ideas.js';

const TABS = { '': 'Ideas', gates: 'Gates', digest: 'Digest' };

export function Pulse({ tab, query }: Address) {
  const { api } = useSession();
  const board = useLoad(() => api.board(), [], POLLED);
  const page = (content: ComponentChildren) => (
    <Page title="Pulse" lead="How ideas become work, the gates that work passes, and what happened lately.">
      {content}
    </Page>
  );

  if (hasCode(board.error, 'no_backlog')) {
    return page(
      <Empty icon="pulse" title="This project has no backlog">
        <p>
          Pulse keeps a backlog, ideas and decisions as Markdown in the repository, and lets people and agents
          claim work from it. The first item starts one.
        </p>
        <NewItemButton />
      </Empty>,
    );
  }

  return page(
    <>
      <Tabs label="Views of pulse" names={TABS} current={tab} hrefOf={(key) => hrefOf('pulse', key)} />
      <Loaded from={board}>
        {(data) => {
          if (tab === 'gates') return <Gates items={data.items} item={query.item} />;
          return tab === 'digest' ? <Digest hats={data.hats} /> : <Ideas plans={data} />;
        }}
      </Loaded>
    </>,
  );
}

import { useMemo, useState } from 'preact/hooks';
import { matcherOf } from '../../../src/base/search.js';
import type { Output } from '../../../src/entries/client.js';
import type { Item } from '../../../src/pulse/work/item.js';
import { hasCode } from '../data/errors.js';
import { useSession } from '../data/session.js';
import { useAction } from '../data/use-action.js';
import { POLLED, useLoad } from '../data/use-load.js';
import { AgentName } from '../parts/agent.js';
import { Badge, Bar, Status } from '../parts/badge.js';
import { Choice, Search } from '../parts/filters.js';
import { Page, Card as Panel, Table } from '../parts/layout.js';
import { price } from '../parts/money.js';
import { Empty, Failure, Loaded, Notice } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { counted } from '../parts/words.js';
import { unlessConfirmed } from '../pulse/idea-decision.js';
import { type Address, hrefOf, itemHref, type Query } from '../shell/address.js';
import { type Card, COLUMNS, cardsOf, ENDED, HELD_UP, UNACCEPTED } from './cards.js';
import { ItemPage } from './item.js';
import { NewItemButton } from './new-item.js';
import { useWork } from './work-state.js';

type Backlog = Output<'board'>;

const SHOWN = 10;
const MORE = 50;
const NO_BACKLOG: Backlog = {
  items: [],
  ready: [],
  unaccepted: [],
  claims: [],
  outcomes: [],
  hats: [],
  faults: [],
  warnings: [],
};

const FILTERS: Record<string, [label: string, read: (card: Card) => string | undefined]> = {
  state: ['State', ({ state }) => state],
  priority: ['Priority', ({ row }) => row?.priority],
  holder: ['Holder', ({ holder }) => holder],
  type: ['Type', ({ row }) => row?.type],
  outcome: ['Outcome', ({ row }) => row?.outcome],
};

export function BoardOrItem({ tab, query }: Address) {
  return query.id ? <ItemPage key={query.id} id={query.id} tab={tab} /> : <Board query={query} />;
}

function Board({ query }: { query: Query }) {
  const { api } = useSession();
  const backlog = useLoad(
    () => api.board().catch((error) => (hasCode(error, 'no_backlog') ? NO_BACKLOG : Promise.reject(error))),
    [],
    POLLED,
  );

  return (
    <Page title="Board" aside={<NewItemButton />}>
      <Loaded from={backlog}>{(data) => <Columns backlog={data} query={query} />}</Loaded>
    </Page>
  );
}

function Columns({ backlog, query }: { backlog: Backlog; query: Query }) {
  const touched = useWork().data?.items;
  const cards = useMemo(() => cardsOf(backlog, touched ?? []), [backlog, touched]);

  const matches = matcherOf(query.search);
  const chosen = Object.entries(FILTERS).filter(([name]) => query[name]);
  const found = cards.filter(
    (card) =>
      (query.search || query.state || !ENDED.includes(card.state)) &&
      matches(card.id, card.title, card.holder, card.row?.epic) &&
      chosen.every(([name, [, read]]) => read(card) === query[name]),
  );

  return (
    <>
      <Warnings {...backlog} />
      {cards.length === 0 ? (
        <Empty icon="board" title="The backlog is empty">
          <p>
            Write the first item with <b>New item</b>. To bring in a backlog that you have:
          </p>
          <code class="command">formicary pulse import github</code>
        </Empty>
      ) : (
        <>
          <search class="filters">
            <Search name="search" label="Search the items" query={query} />
            {Object.entries(FILTERS).map(([name, [label, read]]) => (
              <Choice
                key={name}
                name={name}
                label={label}
                query={query}
                choices={[...new Set(cards.map((card) => read(card) ?? ''))].sort()}
              />
            ))}
            {(query.search || chosen.length > 0) && (
              <small role="status">
                {found.length} of {counted(cards.length, 'item')} · <a href={hrefOf('board')}>Show all</a>
              </small>
            )}
          </search>
          <div class="board">
            {COLUMNS.map((name) => (
              <Column key={name} name={name} cards={found.filter(({ column }) => column === name)} />
            ))}
          </div>
        </>
      )}
      <Outcomes outcomes={backlog.outcomes} />
      <Holders items={backlog.items} />
    </>
  );
}

function Warnings({ faults, warnings, behindSince }: Backlog) {
  return (
    <>
      {behindSince && (
        <Notice tone="warn">
          <b>This board may be behind.</b> The remote stopped answering <Time at={behindSince} />, so claims
          and merges made elsewhere since then are missing.
        </Notice>
      )}
      {warnings.map((text) => (
        <Notice key={text} tone="warn">
          {text}
        </Notice>
      ))}
      {faults.map(({ file, line, message }) => (
        <Notice key={`${file}:${line}`} tone="warn">
          <code>{`${file}:${line}`}</code> {message}
        </Notice>
      ))}
    </>
  );
}

function Column({ name, cards }: { name: string; cards: readonly Card[] }) {
  const [more, setMore] = useState(0);
  const heldUp = cards.filter(({ state }) => HELD_UP.includes(state)).length;
  const shown = Math.max(SHOWN, Math.min(MORE, heldUp)) + more;

  return (
    <section aria-label={name}>
      <h2>
        {name} <small>{cards.length.toLocaleString('en')}</small>
      </h2>
      <ul>
        {cards.slice(0, shown).map((card) => (
          <ItemCard key={card.id} {...card} />
        ))}
      </ul>
      {cards.length > shown && (
        <button type="button" class="plain" onClick={() => setMore(more + MORE)}>
          Show {Math.min(MORE, cards.length - shown)} more
        </button>
      )}
    </section>
  );
}

function ItemCard({ id, title, column, state, holder, row, work }: Card) {
  const flags = state === 'in review' ? (work?.flags.length ?? 0) : 0;
  const saysMore = state !== column.toLowerCase();

  return (
    <li class="card entry">
      <div class="row">
        <code class="muted">{id}</code>
        {row?.priority && <span class="chip push">{row.priority}</span>}
      </div>
      <a href={itemHref(id)}>{title}</a>
      {(saysMore || flags > 0) && (
        <p class="row">
          {saysMore && <Status is={state} />}
          {flags > 0 && <Badge tone="warn">{counted(flags, 'flag')}</Badge>}
        </p>
      )}
      {column !== 'Done' && row?.waitingFor.length ? <small>after {row.waitingFor.join(', ')}</small> : null}
      {state === UNACCEPTED && <Accept id={id} />}
      {holder && (
        <p class="row">
          <AgentName id={holder} />
          {work?.spentUsd ? <small class="push figure">{price(work.spentUsd, work.isEstimate)}</small> : null}
        </p>
      )}
    </li>
  );
}

function Accept({ id }: { id: string }) {
  const { api, mayOperate } = useSession();
  const action = useAction();
  if (!mayOperate) return null;

  const accept = async () => `Accepted ${id}.${unlessConfirmed((await api.acceptIdea({ id })).confirmed)}`;

  return (
    <>
      <button
        type="button"
        aria-label={`Accept ${id}`}
        aria-disabled={action.isBusy}
        onClick={() => action.run(accept)}
      >
        Accept
      </button>
      <Failure error={action.error} />
    </>
  );
}

function Outcomes({ outcomes }: Pick<Backlog, 'outcomes'>) {
  const current = outcomes.filter(({ isCurrent }) => isCurrent);
  if (current.length === 0) return null;

  return (
    <ul class="columns outcomes" aria-label="Outcomes">
      {current.map(({ id, text, items: serving, done }) => (
        <li key={id ?? text} class="card entry">
          <b>{text}</b>
          <div class="row">
            {id && <code class="muted">{id}</code>}
            <Bar share={serving.length && done / serving.length} />
            <small>{serving.length > 0 ? `${done} of ${serving.length} done` : 'no item serves it'}</small>
          </div>
        </li>
      ))}
    </ul>
  );
}

function Holders({ items }: { items: readonly Item[] }) {
  const held = items.flatMap(({ title, claim }) => (claim ? [{ title, ...claim }] : []));
  if (held.length === 0) return null;

  return (
    <Panel title="Who holds what">
      <Table label="Claims" columns={['Holder', 'Item', 'Files', '#Expires']}>
        {held.map(({ id, by, title, files, expiresAt, confirmed }) => (
          <tr key={id}>
            <th scope="row">
              <AgentName id={by} />
            </th>
            <td class="wordy">
              <code class="muted">{id}</code> <a href={itemHref(id)}>{title}</a>{' '}
              {!confirmed && <Badge tone="warn">unconfirmed</Badge>}
            </td>
            <td>{files.length > 0 ? <code>{files.join(', ')}</code> : '–'}</td>
            <td class="number">{expiresAt ? <Time at={expiresAt} /> : 'never'}</td>
          </tr>
        ))}
      </Table>
    </Panel>
  );
}

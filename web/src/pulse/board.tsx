import { useState } from 'preact/hooks';
import type { Output } from '../../../src/entries/client.js';
import type { Item } from '../../../src/pulse/work/board.js';
import { AgentName } from '../parts/agent.js';
import { Badge, Bar } from '../parts/badge.js';
import { Card, Table } from '../parts/layout.js';
import { Empty, Notice } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { hrefOf } from '../shell/address.js';

const SHOWN = 8;
const COLUMNS = ['Waiting', 'Ready', 'In progress', 'In review', 'Done'] as const;
const LEFT_OUT: Item['status'][] = ['dropped', 'rejected', 'deprecated', 'superseded'];

export function Board({ items, ready, outcomes, faults }: Output<'board'>) {
  const work = items.filter(({ type, status }) => type !== 'adr' && !LEFT_OUT.includes(status));
  const urgency = ({ id }: Item) => ready.indexOf(id);
  const current = outcomes.filter(({ isCurrent }) => isCurrent);

  const columnOf = (item: Item): (typeof COLUMNS)[number] => {
    if (item.status === 'done') return 'Done';
    if (item.status === 'in review') return 'In review';
    if (item.status === 'in progress') return 'In progress';
    return urgency(item) >= 0 ? 'Ready' : 'Waiting';
  };

  return (
    <>
      {faults.map(({ file, line, message }) => (
        <Notice key={`${file}:${line}`} tone="warn">
          <code>{`${file}:${line}`}</code> {message}
        </Notice>
      ))}

      {current.length > 0 && (
        <ul class="columns outcomes" aria-label="Outcomes">
          {current.map(({ id, text, items: serving, done }) => (
            <li key={id ?? text} class="card entry">
              <b>{text}</b>
              <div class="row">
                {id && <code class="muted">{id}</code>}
                <Bar share={serving.length && done / serving.length} />
                <small>
                  {serving.length > 0 ? `${done} of ${serving.length} done` : 'no item serves it'}
                </small>
              </div>
            </li>
          ))}
        </ul>
      )}

      {work.length === 0 ? (
        <Empty icon="pulse" title="The backlog is empty">
          <p>
            Work gets here when a person accepts <a href={hrefOf('pulse', 'ideas')}>an idea</a>.
          </p>
        </Empty>
      ) : (
        <div class="board">
          {COLUMNS.map((name) => (
            <Column
              key={name}
              name={name}
              items={work.filter((item) => columnOf(item) === name).sort((a, b) => urgency(a) - urgency(b))}
            />
          ))}
        </div>
      )}

      <Holders items={items} />
    </>
  );
}

function Column({ name, items }: { name: string; items: readonly Item[] }) {
  const [isWhole, setWhole] = useState(false);

  return (
    <section aria-label={name}>
      <h2>
        {name} <small>{items.length}</small>
      </h2>
      <ul>
        {(isWhole ? items : items.slice(0, SHOWN)).map((item) => (
          <ItemCard key={item.id} item={item} />
        ))}
      </ul>
      {items.length > SHOWN && (
        <button type="button" class="plain" onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show fewer' : `Show ${items.length - SHOWN} more`}
        </button>
      )}
    </section>
  );
}

function ItemCard({
  item: { id, title, status, priority, waitingFor, claim, inReviewSince, file, line },
}: {
  item: Item;
}) {
  const isHeldBack = ['blocked', 'on hold', 'deferred', 'unknown'].includes(status);

  return (
    <li class="card entry">
      <div class="row">
        <code class="muted" title={`${file}:${line}`}>
          {id}
        </code>
        {priority && <span class="chip push">{priority}</span>}
      </div>
      <p>{title}</p>
      {isHeldBack && (
        <p>
          <Badge tone={status === 'blocked' ? 'bad' : 'quiet'}>{status}</Badge>
        </p>
      )}
      {status !== 'done' && waitingFor.length > 0 && <small>after {waitingFor.join(', ')}</small>}
      {claim && <AgentName id={claim.by} />}
      {inReviewSince && (
        <small>
          opened <Time at={inReviewSince} />
        </small>
      )}
    </li>
  );
}

function Holders({ items }: { items: readonly Item[] }) {
  const held = items.flatMap(({ title, claim }) => (claim ? [{ title, ...claim }] : []));
  if (held.length === 0) return null;

  return (
    <Card title="Who holds what">
      <Table label="Claims" columns={['Holder', 'Item', 'Files', '#Expires']}>
        {held.map(({ id, by, title, files, expiresAt, confirmed }) => (
          <tr key={id}>
            <th scope="row">
              <AgentName id={by} />
            </th>
            <td class="wordy">
              <code class="muted">{id}</code> {title} {!confirmed && <Badge tone="warn">unconfirmed</Badge>}
            </td>
            <td>{files.length > 0 ? <code>{files.join(', ')}</code> : '–'}</td>
            <td class="number">{expiresAt ? <Time at={expiresAt} /> : 'never'}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

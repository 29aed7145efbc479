import { type ComponentChildren, Fragment } from 'preact';
import { useState } from 'preact/hooks';
import { because } from '../../../src/base/phrases.js';
import type { Output } from '../../../src/entries/client.js';
import type { Hat } from '../../../src/pulse/rhythm/hats.js';
import type { Item } from '../../../src/pulse/work/item.js';
import { useSession } from '../data/session.js';
import { POLLED, useLoad } from '../data/use-load.js';
import { AgentName } from '../parts/agent.js';
import { Badge } from '../parts/badge.js';
import { Card } from '../parts/layout.js';
import { price } from '../parts/money.js';
import { Loaded } from '../parts/states.js';
import { hrefOf, itemHref } from '../shell/address.js';

type Happenings = Output<'digest'>;

const PERIODS = { 1: 'the last day', 7: 'the last week', 14: 'the last two weeks' };
const SHOWN = 20;

export function Digest({ hats }: { hats: readonly Hat[] }) {
  const { api } = useSession();
  const [days, setDays] = useState(1);
  const digest = useLoad(() => api.digest({ days }), [days], POLLED);

  return (
    <>
      <label class="row">
        <span class="muted">What happened in</span>
        <select onChange={({ currentTarget }) => setDays(Number(currentTarget.value))}>
          {Object.entries(PERIODS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      </label>

      <Loaded from={digest}>
        {(happenings) => (
          <>
            <div class="columns">
              {Object.entries(listsOf(happenings, hats)).map(([title, lines]) => (
                <List key={title} title={title} lines={lines} />
              ))}
            </div>
            <Statuses {...happenings} />
          </>
        )}
      </Loaded>
    </>
  );
}

function listsOf(digest: Happenings, hats: readonly Hat[]): Record<string, Line[]> {
  return {
    Blocked: digest.blocked.map(itemLine),
    'In review': digest.inReview.map(itemLine),
    'In progress': digest.inProgress.map(itemLine),
    Finished: digest.finished.map(itemLine),
    'Reached main': digest.commits.map(({ sha, subject, author }) => ({
      id: sha.slice(0, 7),
      text: subject,
      note: author,
    })),
    "The agents' work": digest.work.map(({ id, title, state, agents, spentUsd }) => ({
      id,
      text: title,
      href: itemHref(id),
      note: [state, ...agents, price(spentUsd)].join(' · '),
    })),
    'Ideas to decide': digest.ideas.map(({ id, text }) => ({ id, text, href: hrefOf('pulse') })),
    'Ideas decided': digest.decisions.map(({ id, text, verdict, by, reason }) => ({
      id,
      text,
      note: because(`${verdict} by ${by}`, reason),
    })),
    'Gates signed': digest.signatures.map(({ phase, item, by }) => ({
      id: item ?? 'the whole project',
      text: `The ${phase} gate`,
      href: hrefOf('pulse', 'gates', { item }),
      note: by,
    })),
    'Rotating roles': hats.map(({ hat, wearer, until, next }) => ({
      id: hat,
      text: wearer,
      note: `${next} from ${until}`,
    })),
  };
}

function Statuses({ statuses, silent }: Pick<Happenings, 'statuses' | 'silent'>) {
  return (
    <Card title="Statuses" lead={silent.length > 0 && `None from ${silent.join(', ')}.`}>
      {statuses.length === 0 ? (
        <p class="muted">
          Nobody has said what they did, what is next and what blocks them. People post that with{' '}
          <code>formicary pulse status</code>.
        </p>
      ) : (
        <ul class="columns">
          {statuses.map(({ by, done, next, blocked }, index) => (
            <li key={index} class="entry">
              <AgentName id={by} />
              <dl class="facts status">
                {Object.entries({ Blocked: blocked, Done: done, Next: next })
                  .filter(([, text]) => text)
                  .map(([name, text]) => (
                    <Fragment key={name}>
                      <dt>{name}</dt>
                      <dd>
                        <p class={name === 'Blocked' ? 'bad' : undefined}>{text}</p>
                      </dd>
                    </Fragment>
                  ))}
              </dl>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

interface Line {
  id: string;
  text: string;
  href?: string;
  note?: ComponentChildren;
}

function itemLine({ id, title, claim, overdue }: Item & { overdue?: boolean }): Line {
  return {
    id,
    text: title,
    href: itemHref(id),
    note: overdue ? <Badge tone="bad">overdue</Badge> : claim?.by,
  };
}

function List({ title, lines }: { title: string; lines: readonly Line[] }) {
  if (lines.length === 0) return null;

  return (
    <Card title={title} aside={<small>{lines.length}</small>}>
      <ul class="divided">
        {lines.slice(0, SHOWN).map(({ id, text, href, note }, index) => (
          <li key={index}>
            <p>{href ? <a href={href}>{text}</a> : text}</p>
            <small class="row">
              <code>{id}</code>
              {note && <span>{note}</span>}
            </small>
          </li>
        ))}
        {lines.length > SHOWN && <li class="muted">and {lines.length - SHOWN} more</li>}
      </ul>
    </Card>
  );
}

import { type ComponentChildren, Fragment } from 'preact';
import { useState } from 'preact/hooks';
import { because } from '../../../src/base/phrases.js';
import type { Digest as Happenings } from '../../../src/pulse/rhythm/digest.js';
import type { Hat } from '../../../src/pulse/rhythm/hats.js';
import type { Item } from '../../../src/pulse/work/item.js';
import { useSession } from '../data/session.js';
import { useLoad } from '../data/use-load.js';
import { AgentName } from '../parts/agent.js';
import { Badge } from '../parts/badge.js';
import { Card } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { price } from '../work/money.js';
import { POLLED } from './freshness.js';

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
        {({
          statuses,
          silent,
          blocked,
          inReview,
          inProgress,
          finished,
          commits,
          ideas,
          decisions,
          signatures,
          work,
        }) => (
          <>
            <Statuses statuses={statuses} silent={silent} />
            <div class="columns">
              <List title="Blocked" lines={blocked.map(itemLine)} />
              <List title="In review" lines={inReview.map(itemLine)} />
              <List title="In progress" lines={inProgress.map(itemLine)} />
              <List title="Finished" lines={finished.map(itemLine)} />
              <List
                title="Reached main"
                lines={commits.map(({ sha, subject, author }) => ({
                  id: sha.slice(0, 7),
                  text: subject,
                  note: author,
                }))}
              />
              <List
                title="The agents' work"
                lines={work.map(({ id, title, state, agents, spentUsd }) => ({
                  id,
                  text: title,
                  note: [state, ...agents, price(spentUsd)].join(' · '),
                }))}
              />
              <List title="Ideas to decide" lines={ideas} />
              <List
                title="Ideas decided"
                lines={decisions.map(({ id, text, verdict, by, reason }) => ({
                  id,
                  text,
                  note: because(`${verdict} by ${by}`, reason),
                }))}
              />
              <List
                title="Gates signed"
                lines={signatures.map(({ phase, item, by }) => ({
                  id: item ?? 'the whole project',
                  text: `The ${phase} gate`,
                  note: by,
                }))}
              />
              <List
                title="Hats"
                lines={hats.map(({ hat, wearer, until, next }) => ({
                  id: hat,
                  text: wearer,
                  note: `${next} from ${until}`,
                }))}
              />
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

function Statuses({ statuses, silent }: Pick<Happenings, 'statuses' | 'silent'>) {
  return (
    <Card title="Statuses" lead={silent.length > 0 && `None from ${silent.join(', ')}.`}>
      {statuses.length === 0 ? (
        <p class="muted">
          Nobody has posted one. <code>formicary pulse status</code> does that.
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
  note?: ComponentChildren;
}

function itemLine({ id, title, claim, overdue }: Item & { overdue?: boolean }): Line {
  return { id, text: title, note: overdue ? <Badge tone="bad">overdue</Badge> : claim?.by };
}

function List({ title, lines }: { title: string; lines: readonly Line[] }) {
  if (lines.length === 0) return null;

  return (
    <Card title={title} aside={<small>{lines.length}</small>}>
      <ul class="divided">
        {lines.slice(0, SHOWN).map(({ id, text, note }, index) => (
          <li key={index}>
            <p>{text}</p>
            <small class="row">
              {id}
              {note && <span class="push">{note}</span>}
            </small>
          </li>
        ))}
        {lines.length > SHOWN && <li class="muted">and {lines.length - SHOWN} more</li>}
      </ul>
    </Card>
  );
}

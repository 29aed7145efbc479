import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { ItemStatus } from '../../../src/app/work/shapes.js';
import { shortened } from '../../../src/base/phrases.js';
import { Escalations, useEscalations } from '../council/escalations.js';
import { AgentName } from '../parts/agent.js';
import { Badge, Status } from '../parts/badge.js';
import { Card, Page } from '../parts/layout.js';
import { firstLine, Inline } from '../parts/long-text.js';
import { price } from '../parts/money.js';
import { Loaded, Notice } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { counted } from '../parts/words.js';
import { hrefOf, itemHref } from '../shell/address.js';
import { NewItemButton } from './new-item.js';
import { Spending } from './spending.js';
import { isOver, isRunning, NEEDS_A_PERSON, useWork, type WorkState } from './work-state.js';

const SHOWN = 20;
const LATEST = 5;

/** The first screen: what needs me, what is running, and what it has cost against the cap. */
export function Overview() {
  return (
    <Page title="Overview" aside={<NewItemButton />}>
      <Loaded from={useWork()}>{(work) => <Answers {...work} />}</Loaded>
    </Page>
  );
}

function Answers({ items, watcher }: WorkState) {
  const escalations = useEscalations();
  const inState = (state: string) =>
    items.filter((item) => item.state === state).sort((a, b) => a.since - b.since);

  const waiting = NEEDS_A_PERSON.flatMap(inState);
  const next = [...inState('paused'), ...inState('queued')];
  const finished = items.filter(isOver).sort((a, b) => b.since - a.since);

  return (
    <>
      {watcher.leaders.length === 0 && (
        <Notice tone="warn">
          <b>No agent can take an item yet.</b> Add a coding agent under <code>agents:</code> in{' '}
          <code>formicary.yaml</code>, and start the server again.
        </Notice>
      )}
      <Spending watcher={watcher} items={items} />
      <div class="overview">
        <div class="stack">
          {(waiting.length > 0 || escalations.tasks.length === 0) && (
            <List title="Needs you" items={waiting}>
              <b>Nothing waits for you.</b> An item comes here when its change is ready for review, its agent
              has a question, or it is stuck.
            </List>
          )}
          <Escalations from={escalations} />
        </div>

        <div class="stack">
          <List title="Running" items={items.filter(isRunning)}>
            No agent is at work.{' '}
            {watcher.isRunning
              ? 'They take the next item that is ready on '
              : 'Once started, they take what is ready on '}
            <a href={hrefOf('board')}>the board</a>.
          </List>
          {next.length > 0 && <List title="Up next" items={next} />}
          <Waiting waits={watcher.waiting} />
          {finished.length > 0 && <List title="Finished" items={finished} shown={LATEST} />}
        </div>
      </div>
    </>
  );
}

function Waiting({ waits }: { waits: WorkState['watcher']['waiting'] }) {
  if (waits.length === 0) return null;

  return (
    <Card title="Cannot start yet">
      <ul class="divided">
        {waits.slice(0, LATEST).map(({ id, why }) => (
          <li key={id}>
            <a href={itemHref(id)}>
              <code>{id}</code>
            </a>{' '}
            <span class="muted">{shortened(firstLine(why), 280)}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

interface ListProps {
  title: string;
  items: readonly ItemStatus[];
  shown?: number;
  /** What to say where there is no item. */
  children?: ComponentChildren;
}

function List({ title, items, shown = SHOWN, children }: ListProps) {
  const [most, setMost] = useState(shown);

  return (
    <Card title={title} aside={items.length > 0 && <small>{items.length}</small>}>
      {items.length === 0 && <p class="muted">{children}</p>}
      <ul class="divided">
        {items.slice(0, most).map((item) => (
          <Row key={item.id} item={item} />
        ))}
      </ul>
      {items.length > most && (
        <button type="button" class="plain" onClick={() => setMost(most + SHOWN)}>
          Show more
        </button>
      )}
    </Card>
  );
}

function Row({ item }: { item: ItemStatus }) {
  const { id, title, state, agent, since, flags, spentUsd, isEstimate } = item;
  const gist = gistOf(item);

  return (
    <li class="item-row">
      <a href={itemHref(id, state === 'running' ? 'transcript' : '')}>{title}</a>
      <Status is={state} />
      {gist && (
        <p class={state === 'running' ? 'muted step' : undefined}>
          <Inline text={shortened(firstLine(gist), 280)} />
        </p>
      )}
      <small class="row">
        <code>{id}</code>
        {agent && <AgentName id={agent} />}
        {agent && <span class="figure">{price(spentUsd, isEstimate)}</span>}
        <Time at={since} />
        {state === 'in review' && flags.length > 0 && (
          <Badge tone="warn">{counted(flags.length, 'flag')}</Badge>
        )}
      </small>
    </li>
  );
}

function gistOf({ state, question, why, latestStep, flags, approvedBy }: ItemStatus): string | undefined {
  if (state === 'running') return latestStep;
  if (state !== 'in review') return question ?? why;

  return (
    flags[0] ??
    (approvedBy.length > 0
      ? `Approved by ${approvedBy.join(', ')}, with no flag.`
      : 'No flag. No agent has reviewed it.')
  );
}

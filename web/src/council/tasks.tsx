import { useEffect, useState } from 'preact/hooks';
import { headline } from '../../../src/council/narrate.js';
import type { Summary } from '../../../src/council/store.js';
import { useSession } from '../data/session.js';
import { statusChanges, useLoad } from '../data/use-load.js';
import { Status } from '../parts/badge.js';
import { useDialog } from '../parts/dialog.js';
import { Choice, Day, Search } from '../parts/filters.js';
import { Icon } from '../parts/icon.js';
import { Page } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { type Address, hrefOf, type Query, taskHref } from '../shell/address.js';
import { useShortcuts } from '../shell/shortcuts.js';
import { NewTask } from './new-task.js';
import { Task } from './task.js';

const STATUSES: Summary['status'][] = ['running', 'escalated', 'committed', 'failed', 'cancelled'];

/** The list, and beside it the chosen task. Until one is chosen, a wide screen follows the newest. */
export function Tasks(address: Address) {
  const { tab, query } = address;
  const { api, maySubmit } = useSession();
  const show = useDialog();
  const openNewTask = () => show(<NewTask />);

  const { id, ...filters } = query;
  const filterKey = JSON.stringify(filters);
  const pageHref = (page?: number) => hrefOf('tasks', tab, { ...query, page: page?.toString() });
  const list = useLoad(() => api.tasks(requestFor(filters)), [filterKey], { when: statusChanges });
  const tasks = list.data?.tasks ?? [];

  // Once the user reaches into a task, a newer one must not take its place under their hands.
  const [held, setHeld] = useState<string>();
  const shown = id ?? held ?? tasks[0]?.id;
  useEffect(() => setHeld(undefined), [id, filterKey]);

  const step = (by: number) => {
    const task = tasks[tasks.findIndex((each) => each.id === shown) + by];
    if (task) location.assign(taskHref(task.id, tab, query));
  };
  useShortcuts({ j: () => step(1), k: () => step(-1) });

  if (list.data && !shown && Object.keys(filters).length === 0) {
    return (
      <Page title="Deliberations">
        <Empty icon="council" title="The council has not sat yet">
          <p>
            Give it a task, and watch the agents bid, argue, vote and check each other's work as it happens.
          </p>
          {maySubmit && (
            <button type="button" class="primary" onClick={openNewTask}>
              <Icon name="plus" /> New task
            </button>
          )}
          <p>
            Tasks from <code>formicary run</code> appear here too.
          </p>
        </Empty>
      </Page>
    );
  }

  return (
    <div class={id ? 'split chosen' : 'split unchosen'}>
      <nav class="task-list" aria-label="Deliberations">
        <header>
          <div class="row">
            <h1>Deliberations</h1>
            {maySubmit && (
              <button type="button" class="primary push" onClick={openNewTask}>
                <Icon name="plus" /> New task
              </button>
            )}
          </div>
          <Search name="search" label="Search the tasks" query={query} />
          <Choice name="status" label="Status" query={query} choices={STATUSES} />
          <details class="more" open={Boolean(query.from || query.to) || undefined}>
            <summary>Dates</summary>
            <div class="one-line">
              <Day name="from" label="From" query={query} />
              <Day name="to" label="To" query={query} />
            </div>
          </details>
        </header>

        <div>
          <Loaded from={list}>
            {({ next }) => (
              <>
                {query.page && <a href={pageHref()}>Back to the newest</a>}
                {tasks.length === 0 && <p class="muted">No task matches.</p>}
                <ul>
                  {tasks.map((task) => (
                    <Listed
                      key={task.id}
                      task={task}
                      href={taskHref(task.id, tab, query)}
                      isCurrent={task.id === shown}
                    />
                  ))}
                </ul>
                {next !== undefined && <a href={pageHref(next)}>Older</a>}
              </>
            )}
          </Loaded>
        </div>
      </nav>
      {shown && <Task key={shown} {...address} taskId={shown} onTouch={() => setHeld(shown)} />}
    </div>
  );
}

/** Days are the person's own, and both ends count. */
function requestFor({ search, status, from, to, page }: Query) {
  const timeOf = (day: string | undefined, clock: string) => Date.parse(`${day}T${clock}`) || undefined;

  return {
    search,
    status: STATUSES.find((each) => each === status),
    since: timeOf(from, '00:00'),
    until: timeOf(to, '24:00'),
    before: Number(page) || undefined,
  };
}

function Listed({ task, href, isCurrent }: { task: Summary; href: string; isCurrent: boolean }) {
  return (
    <li>
      <a href={href} aria-current={isCurrent ? 'true' : undefined}>
        <strong>{headline(task.title)}</strong>
        <span class="row">
          <Status is={task.status} />
          {task.kind === 'question' && <span class="chip">question</span>}
          <small class="push">
            <Time at={task.openedAt} />
          </small>
        </span>
      </a>
    </li>
  );
}

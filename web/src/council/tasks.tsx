import { useContext, useEffect, useState } from 'preact/hooks';
import { headline } from '../../../src/council/narrate.js';
import type { Summary } from '../../../src/council/store.js';
import { useSession } from '../data/session.js';
import { statusChanges, useLoad } from '../data/use-load.js';
import { Status } from '../parts/badge.js';
import { Icon } from '../parts/icon.js';
import { Page } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { type Address, taskHref } from '../shell/address.js';
import { useShortcuts } from '../shell/shortcuts.js';
import { OpenNewTask } from './new-task.js';
import { Task } from './task.js';

const STATUSES: Summary['status'][] = ['running', 'escalated', 'committed', 'failed', 'cancelled'];

/** The list, and beside it the chosen task. Until one is chosen, a wide screen follows the newest. */
export function Tasks({ id, tab }: Address) {
  const { api, maySubmit } = useSession();
  const openNewTask = useContext(OpenNewTask);
  const [query, setQuery] = useState<{ status?: Summary['status']; before?: number }>({});

  const list = useLoad(() => api.tasks(query), [query], { when: statusChanges });
  const tasks = list.data?.tasks ?? [];

  // Once the user reaches into a task, a newer one must not take its place under their hands.
  const [held, setHeld] = useState<string>();
  const shown = id ?? held ?? tasks[0]?.id;
  useEffect(() => setHeld(undefined), [id, query]);

  const step = (by: number) => {
    const task = tasks[tasks.findIndex((each) => each.id === shown) + by];
    if (task) location.assign(taskHref(task.id, tab));
  };
  useShortcuts({ j: () => step(1), k: () => step(-1) });

  if (list.data && !shown && !query.status) {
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
          <select
            aria-label="Status"
            onChange={({ currentTarget }) => setQuery({ status: STATUSES[currentTarget.selectedIndex - 1] })}
          >
            <option>Any status</option>
            {STATUSES.map((status) => (
              <option key={status}>{status}</option>
            ))}
          </select>
        </header>

        <div>
          <Loaded from={list}>
            {({ next }) => (
              <>
                {query.before !== undefined && (
                  <button type="button" onClick={() => setQuery({ status: query.status })}>
                    Back to the newest
                  </button>
                )}
                {tasks.length === 0 && <p class="muted">No task is {query.status ?? 'stored'}.</p>}
                <ul>
                  {tasks.map((task) => (
                    <Listed
                      key={task.id}
                      task={task}
                      href={taskHref(task.id, tab)}
                      isCurrent={task.id === shown}
                    />
                  ))}
                </ul>
                {next !== undefined && (
                  <button type="button" onClick={() => setQuery({ ...query, before: next })}>
                    Older
                  </button>
                )}
              </>
            )}
          </Loaded>
        </div>
      </nav>
      {shown && <Task key={shown} taskId={shown} tab={tab} onTouch={() => setHeld(shown)} />}
    </div>
  );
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

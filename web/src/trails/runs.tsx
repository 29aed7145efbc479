import { shortened } from '../../../src/base/phrases.js';
import type { LoggedTask } from '../../../src/trails/control/history.js';
import { useSession } from '../data/session.js';
import { lessonsLearned, useLoad } from '../data/use-load.js';
import { Route, Status } from '../parts/badge.js';
import { FormDialog, useDialog } from '../parts/dialog.js';
import { Search } from '../parts/filters.js';
import { type Entries, Field } from '../parts/form.js';
import { Card } from '../parts/layout.js';
import { Failure } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { counted } from '../parts/words.js';
import { type Query, refine } from '../shell/address.js';

const LISTED_CALLS = 12;
const PAGE = 10;

/** Coding hosts teach trails too, and send no event. */
export const FRESH = { when: lessonsLearned, everyMs: 15_000 };

export function Runs({ query, tools }: { query: Query; tools: readonly string[] }) {
  const { api, mayOperate } = useSession();
  const show = useDialog();

  const { search } = query;
  const page = Math.max(0, Math.floor(Number(query.page)) || 0);
  const list = useLoad(() => api.runs({ search, skip: page * PAGE, limit: PAGE }), [search, page], FRESH);
  const { runs = [], total = 0 } = list.data ?? {};
  const turnTo = (other: number) => () => refine({ page: String(other || '') });

  const forgetting = mayOperate && (
    <div class="actions">
      {tools.length > 0 && (
        <button type="button" onClick={() => show(<ForgetTool tools={tools} />)}>
          Forget a tool
        </button>
      )}
      <button type="button" onClick={() => show(<Forget what="all" />)}>
        Forget everything
      </button>
    </div>
  );

  return (
    <Card title="Runs" lead="What trails learned from, newest first." aside={forgetting}>
      <Search name="search" label="Search the runs" query={query} />
      <Failure error={list.error} retry={list.reload} />
      <ul class="divided spaced">
        {list.data && runs.length === 0 && <li class="muted">No run {search ? 'matches' : 'is stored'}.</li>}
        {runs.map((run) => (
          <li key={run.id} class="run">
            <div class="entry">
              <p>{titleOf(run)}</p>
              <div class="row">
                <Route
                  ids={run.calls
                    .slice(0, LISTED_CALLS)
                    .map(({ capability, ok }) => (ok ? capability : `${capability} (failed)`))}
                />
                {run.calls.length > LISTED_CALLS && <small>and {run.calls.length - LISTED_CALLS} more</small>}
              </div>
            </div>
            <div class="row">
              {run.hint?.status === 'shown' && <span class="chip">hinted</span>}
              <Status is={run.outcome} />
              <small>
                <Time at={run.at} />
              </small>
              {mayOperate && (
                <button type="button" class="plain" onClick={() => show(<Forget what={run} />)}>
                  Forget
                </button>
              )}
            </div>
          </li>
        ))}
      </ul>
      <div class="actions end">
        {page > 0 && (
          <button type="button" onClick={turnTo(page - 1)}>
            Newer
          </button>
        )}
        {(page + 1) * PAGE < total && (
          <button type="button" onClick={turnTo(page + 1)}>
            Older
          </button>
        )}
      </div>
    </Card>
  );
}

function titleOf({ task, id }: LoggedTask): string {
  return task === undefined ? `Run ${id}, whose text is not kept` : shortened(task, 200);
}

function Forget({ what }: { what: LoggedTask | 'all' }) {
  const { api } = useSession();

  async function send() {
    const { tasks } = await api.forget(what === 'all' ? { all: true } : { taskId: what.id });
    return `Forgot ${counted(tasks, 'run')}.`;
  }

  return (
    <FormDialog
      title={what === 'all' ? 'Forget everything' : 'Forget this run'}
      verb="Forget"
      isDestructive
      onSubmit={send}
    >
      {what !== 'all' && <p class="hint">{titleOf(what)}</p>}
      <p>
        {what === 'all'
          ? 'Every run and pin is erased, with all that was learned from them.'
          : 'The run is erased, with what was learned from it.'}{' '}
        This cannot be undone.
      </p>
      {what === 'all' && (
        <Field label="Type “forget” to confirm">
          <input pattern="forget" autocomplete="off" required />
        </Field>
      )}
    </FormDialog>
  );
}

function ForgetTool({ tools }: { tools: readonly string[] }) {
  const { api } = useSession();

  async function send({ text }: Entries) {
    const capability = text('tool') ?? '';
    const { tasks } = await api.forget({ capability });
    return `Forgot ${capability}, which was in ${counted(tasks, 'run')}.`;
  }

  return (
    <FormDialog title="Forget a tool" verb="Forget" isDestructive onSubmit={send}>
      <Field label="Tool">
        <select name="tool" required>
          <option value="">Choose one</option>
          {tools.toSorted().map((id) => (
            <option key={id} value={id}>
              {id}
            </option>
          ))}
        </select>
      </Field>
      <p>It is taken out of every run and pin, so no hint names it any more. This cannot be undone.</p>
    </FormDialog>
  );
}

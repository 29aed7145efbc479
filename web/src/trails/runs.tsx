import { useState } from 'preact/hooks';
import { shortened } from '../../../src/base/phrases.js';
import type { LoggedTask } from '../../../src/trails/control/history.js';
import { useSession } from '../data/session.js';
import { Route, Status } from '../parts/badge.js';
import { Field, FormDialog } from '../parts/form.js';
import { Card } from '../parts/layout.js';
import { Time } from '../parts/time.js';
import { counted } from '../parts/words.js';

const LISTED_CALLS = 12;

export function Runs({ runs }: { runs: readonly LoggedTask[] }) {
  const { mayOperate } = useSession();
  const [doomed, setDoomed] = useState<LoggedTask | 'all'>();
  if (runs.length === 0) return null;

  const forgetAll = mayOperate && (
    <button type="button" onClick={() => setDoomed('all')}>
      Forget everything
    </button>
  );

  return (
    <Card title="Latest runs" aside={forgetAll}>
      <ul class="divided">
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
                <button type="button" class="plain" onClick={() => setDoomed(run)}>
                  Forget
                </button>
              )}
            </div>
          </li>
        ))}
      </ul>
      {doomed && <Forget what={doomed} onClose={() => setDoomed(undefined)} />}
    </Card>
  );
}

function titleOf({ task, id }: LoggedTask): string {
  return task === undefined ? `Run ${id}, whose text is not kept` : shortened(task, 200);
}

function Forget({ what, onClose }: { what: LoggedTask | 'all'; onClose(): void }) {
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
      onClose={onClose}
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

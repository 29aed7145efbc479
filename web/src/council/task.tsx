import { useErrorBoundary, useMemo } from 'preact/hooks';
import { shortened } from '../../../src/base/phrases.js';
import { fold } from '../../../src/council/deliberation/apply.js';
import { type Decision, decisionOf } from '../../../src/council/deliberation/decision.js';
import type { DeliberationEvent } from '../../../src/council/deliberation/events.js';
import type { Deliberation } from '../../../src/council/deliberation/state.js';
import { headline } from '../../../src/council/narrate.js';
import { VENUE } from '../../../src/work/item.js';
import { hasCode } from '../data/errors.js';
import { useSession } from '../data/session.js';
import { useLoad } from '../data/use-load.js';
import { Status } from '../parts/badge.js';
import { useDialog } from '../parts/dialog.js';
import { Icon } from '../parts/icon.js';
import { Tabs } from '../parts/layout.js';
import { Markdown } from '../parts/markdown.js';
import { Loaded, Notice } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { counted, duration } from '../parts/words.js';
import { type Address, hrefOf, itemHref, type Query, taskHref } from '../shell/address.js';
import { Chamber } from './chamber.js';
import { Costs, costOf } from './costs.js';
import { EscalationCard } from './escalation.js';
import { CancelTask, ReportOutcome } from './interventions.js';
import { Results } from './results.js';
import { Damaged, Trace } from './trace.js';
import { WhatIf } from './what-if.js';

const TABS = { '': 'Deliberation', result: 'Result', trace: 'Trace', replay: 'What if' };
/** A description that is longer, or has several lines, is also given in full under the heading. */
const HEADLINE = 120;

export function Task({ taskId, tab, query, onTouch }: Address & { taskId: string; onTouch(): void }) {
  const { api } = useSession();
  // A record that cannot be drawn leaves the list, and the other tasks, within reach.
  const [damage] = useErrorBoundary();

  async function catchUp(known: DeliberationEvent[] = []) {
    const { events } = await api.trace({ taskId, after: known.length });
    return events.length > 0 ? [...known, ...events] : known;
  }
  const trace = useLoad(catchUp, [taskId], { when: (item) => item.taskId === taskId });

  return (
    <article class="page" onFocusIn={onTouch} onPointerDown={onTouch}>
      <a class="to-list" href={hrefOf('tasks', '', { ...query, id: undefined })}>
        <Icon name="back" /> Deliberations
      </a>
      {Boolean(damage || (!trace.data && trace.error)) && <h1>This task cannot be shown</h1>}
      {damage || hasCode(trace.error, 'internal') ? (
        <Damaged taskId={taskId} />
      ) : (
        <Loaded from={trace}>
          {(events) => <Record events={events} tab={Object.hasOwn(TABS, tab) ? tab : ''} query={query} />}
        </Loaded>
      )}
    </article>
  );
}

function Record({ events, tab, query }: { events: DeliberationEvent[]; tab: string; query: Query }) {
  const state = useMemo(() => fold(events), [events]);
  const decision = useMemo(() => decisionOf(state), [state]);
  const { stopped } = state;
  const itemId = decision.task.venue === VENUE ? decision.task.subtasks[0]?.id : undefined;

  return (
    <>
      <Heading state={state} decision={decision} />
      <Tabs
        label="Views of this deliberation"
        names={TABS}
        current={tab}
        hrefOf={(key) => taskHref(decision.id, key, query)}
      />

      {tab === 'result' && <Results decision={decision} />}
      {tab === 'trace' && <Trace state={state} events={events} />}
      {tab === 'replay' && <WhatIf state={state} events={events} />}
      {tab === '' && (
        <>
          {stopped && (
            <Notice tone="quiet">
              {stopped.by ?? 'Someone'} {decision.reason} it{stopped.note ? `: ${stopped.note}` : '.'}
            </Notice>
          )}
          {itemId && (
            <Notice tone="quiet" icon="board">
              This is one round of work on <a href={itemHref(itemId)}>{itemId}</a>. The change is reviewed and
              ruled on there.
            </Notice>
          )}
          {!itemId &&
            decision.escalations.map((escalation) => (
              <EscalationCard key={escalation.subtaskId} escalation={escalation} decision={decision} />
            ))}
          <Chamber events={events} />
          <Costs decision={decision} />
        </>
      )}
    </>
  );
}

function Heading({ state, decision }: { state: Deliberation; decision: Decision }) {
  const { mayOperate } = useSession();
  const show = useDialog();
  const { id, status, task, tokens } = decision;

  const judged = state.parts
    .filter(({ attempts }) => attempts.at(-1)?.verdict)
    .map(({ subtask }) => subtask.id);

  return (
    <header class="task-head">
      <h1>{shortened(headline(task.description), HEADLINE)}</h1>
      <div class="row">
        <Status is={status} />
        <code>{id}</code>
        <Time at={state.terms.at} />
        {status !== 'running' && <span>took {duration(state.activeMs)}</span>}
        {status !== 'running' && <span>{costOf(decision)}</span>}
        {tokens ? <span>{counted(tokens, 'token')}</span> : null}

        {mayOperate && (status === 'running' || status === 'escalated') && (
          <button type="button" class="link push" onClick={() => show(<CancelTask taskId={id} />)}>
            Cancel the task
          </button>
        )}
        {mayOperate && status === 'committed' && (
          <button
            type="button"
            class="link push"
            onClick={() => show(<ReportOutcome taskId={id} subtasks={judged} />)}
          >
            Report how it turned out
          </button>
        )}
      </div>

      {(task.description.length > HEADLINE || task.description.includes('\n')) && (
        <details class="more">
          <summary>The whole description</summary>
          <Markdown text={task.description} label="Description" />
        </details>
      )}
    </header>
  );
}

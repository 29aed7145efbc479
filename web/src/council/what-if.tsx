import { useState } from 'preact/hooks';
import type { Decision } from '../../../src/council/deliberation/decision.js';
import type { DeliberationEvent } from '../../../src/council/deliberation/events.js';
import type { Deliberation } from '../../../src/council/deliberation/state.js';
import { narrate, REASON_WORDS } from '../../../src/council/narrate.js';
import { quorumRules } from '../../../src/council/quorum.js';
import type { Replay } from '../../../src/council/replay.js';
import type { Input } from '../../../src/entries/client.js';
import { useSession } from '../data/session.js';
import { useLoad } from '../data/use-load.js';
import { AgentName } from '../parts/agent.js';
import { Badge, Status } from '../parts/badge.js';
import { type Entries, entriesOf, Field } from '../parts/form.js';
import { Card, Table } from '../parts/layout.js';
import { Loaded, Notice } from '../parts/states.js';
import { counted, spaced } from '../parts/words.js';
import { EventList } from './event-list.js';

type Changes = Omit<Input<'replay'>, 'taskId'>;

export function WhatIf({ state, events }: { state: Deliberation; events: readonly DeliberationEvent[] }) {
  const { api } = useSession();
  const [changes, setChanges] = useState<Changes>({});
  const replay = useLoad(
    () => api.replay({ taskId: state.task.id, ...changes }),
    [JSON.stringify(changes), state.archived],
  );
  const { policy, members } = state.terms;

  return (
    <>
      <Card
        title="Change the terms"
        lead="The council rules again on the recorded answers. No agent is called, and nothing is stored."
      >
        <form
          class="stack"
          onSubmit={(event) => event.preventDefault()}
          onChange={({ currentTarget: form }) =>
            form.reportValidity() && setChanges(changesIn(entriesOf(form), state))
          }
        >
          <div class="fields">
            <Field label="Quorum" hint="who must approve">
              <select name="quorum">
                <option value="">as it was</option>
                {quorumRules.map((rule) => (
                  <option key={rule} value={rule}>
                    {spaced(rule)}
                  </option>
                ))}
              </select>
            </Field>
            <Field label="Attempts" hint="at most">
              <input name="rounds" type="number" min={1} max={100} placeholder={String(policy.maxRounds)} />
            </Field>
            <Field label="Lowest bid" hint="0 to 1">
              <input
                name="confidence"
                type="number"
                min={0}
                max={1}
                step="any"
                placeholder={String(policy.minConfidence)}
              />
            </Field>
            <Field label="Task value in dollars">
              <input
                name="value"
                type="number"
                min={0}
                step="any"
                placeholder={String(policy.taskValueUsd ?? 'not set')}
              />
            </Field>
          </div>
          <fieldset>
            <legend>Without</legend>
            {members.map(({ id }) => (
              <label key={id} class="choice">
                <input type="checkbox" name="without" value={id} /> <AgentName id={id} />
              </label>
            ))}
          </fieldset>
        </form>
      </Card>

      <Loaded from={replay}>
        {(result) => (
          <>
            <Comparison {...result} />
            <div class="columns side-by-side">
              <Card title="As it happened" lead="Shaded lines are not in the replay.">
                <EventList events={events} against={result.events} />
              </Card>
              <Card title="Replayed" lead="Shaded lines are new.">
                <EventList events={result.events} against={events} />
              </Card>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

function changesIn({ text, number, all }: Entries, { task }: Deliberation): Changes {
  const rule = quorumRules.find((each) => each === text('quorum'));
  const quorum = rule && {
    default: rule,
    overrides: Object.fromEntries(task.subtasks.map(({ capability }) => [capability, rule])),
  };

  return {
    policy: {
      quorum,
      maxRounds: number('rounds'),
      minConfidence: number('confidence'),
      taskValueUsd: number('value'),
    },
    without: all('without'),
  };
}

function Comparison({ original, replayed, unknown, leftOut }: Replay) {
  const ids = [...new Set([...original.subtasks, ...replayed.subtasks].map(({ id }) => id))];
  const changed = ids.filter(
    (id) => JSON.stringify(fateOf(original, id)) !== JSON.stringify(fateOf(replayed, id)),
  );

  return (
    <Card
      title="Outcome"
      aside={
        <Badge tone={changed.length > 0 ? 'warn' : 'quiet'}>
          {changed.length > 0
            ? `${counted(changed.length, 'subtask differs', 'subtasks differ')}`
            : 'no difference'}
        </Badge>
      }
    >
      <div class="stack comparison">
        <Table label="Outcome by subtask" columns={['Subtask', 'As it happened', 'Replayed']}>
          {ids.map((id) => (
            <tr key={id}>
              <th scope="row">{id}</th>
              <td>
                <Fate decision={original} id={id} />
              </td>
              <td class={changed.includes(id) ? 'changed' : undefined}>
                <Fate decision={replayed} id={id} />
              </td>
            </tr>
          ))}
        </Table>
        {leftOut.length > 0 && (
          <Notice tone="quiet">
            <b>These rulings do not fit the replay, and are left out:</b>
            <ul>
              {leftOut.map((ruling, index) => (
                <li key={index}>{narrate(ruling)?.text}</li>
              ))}
            </ul>
          </Notice>
        )}
        {unknown.length > 0 && (
          <Notice tone="warn">
            <b>The replay stops where the record ends.</b> It cannot tell:
            <ul>
              {unknown.map(({ agent, method, subtask }) => (
                <li key={`${agent} ${method} ${subtask}`}>
                  {agent
                    ? `what ${agent} would have answered when asked to ${method}`
                    : `what the ${method} would have given`}{' '}
                  {subtask && <span class="chip">{subtask}</span>}
                </li>
              ))}
            </ul>
          </Notice>
        )}
      </div>
    </Card>
  );
}

function fateOf({ subtasks, escalations }: Decision, id: string) {
  const subtask = subtasks.find((each) => each.id === id);
  const reason = escalations.find(({ subtaskId }) => subtaskId === id)?.reason;
  return (
    subtask && { status: subtask.status, leader: subtask.leader, attempts: subtask.attempts.length, reason }
  );
}

function Fate({ decision, id }: { decision: Decision; id: string }) {
  const fate = fateOf(decision, id);
  if (!fate) return <span class="muted">not planned</span>;

  return (
    <span class="fate">
      <Status is={fate.status === 'open' ? 'undecided' : fate.status} />
      {fate.leader && <AgentName id={fate.leader} />}
      <small>{fate.reason ? REASON_WORDS[fate.reason] : counted(fate.attempts, 'attempt')}</small>
    </span>
  );
}

import { useState } from 'preact/hooks';
import type { Summary } from '../../../src/council/store.js';
import { useSession } from '../data/session.js';
import { statusChanges, useLoad } from '../data/use-load.js';
import { Failure } from '../parts/states.js';
import { useWork } from '../work/work-state.js';
import { EscalationCard } from './escalation.js';

const SHOWN = 10;
const COUNTED = 200;

/** The council's tasks that wait for a person, but for those of items, which are listed as the item. */
export function useEscalations() {
  const { api } = useSession();
  const { data, error, reload } = useLoad(() => api.escalations({ limit: COUNTED }), [], {
    when: statusChanges,
  });
  const ofItems = new Set(useWork().data?.items.map(({ taskId }) => taskId));

  return { tasks: data?.tasks.filter(({ id }) => !ofItems.has(id)) ?? [], error, reload };
}

export function Escalations({ from: { tasks, error, reload } }: { from: ReturnType<typeof useEscalations> }) {
  const [most, setMost] = useState(SHOWN);

  return (
    <>
      <Failure error={error} retry={reload} />
      {tasks.slice(0, most).map((task) => (
        <Escalated key={task.id} task={task} />
      ))}
      {tasks.length > most && (
        <button type="button" onClick={() => setMost(most + SHOWN)}>
          Show older tasks of the council
        </button>
      )}
    </>
  );
}

function Escalated({ task }: { task: Summary }) {
  const { api } = useSession();
  const { data: decision, error } = useLoad(() => api.task({ taskId: task.id }), [], {
    when: ({ taskId }) => taskId === task.id,
  });

  if (!decision) return <Failure error={error} />;

  return (
    <>
      {decision.escalations.map((escalation) => (
        <EscalationCard key={escalation.subtaskId} escalation={escalation} decision={decision} task={task} />
      ))}
    </>
  );
}

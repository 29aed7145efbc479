import { useContext, useState } from 'preact/hooks';
import { useSession } from '../data/session.js';
import { statusChanges, useLoad } from '../data/use-load.js';
import { Roster } from '../parts/agent.js';
import { Page } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { EscalationCard } from './escalation.js';

export function Inbox() {
  const { api } = useSession();
  const agents = useContext(Roster).map(({ id }) => id);
  const [before, setBefore] = useState<number>();
  const inbox = useLoad(() => api.escalations({ before, limit: 20 }), [before], { when: statusChanges });

  return (
    <Page title="Inbox" lead="What the council could not settle by itself, newest first.">
      {before !== undefined && (
        <button type="button" onClick={() => setBefore(undefined)}>
          Back to the newest
        </button>
      )}
      <Loaded from={inbox}>
        {({ escalations, tasks, next }) => (
          <>
            {escalations.length === 0 && before === undefined && (
              <Empty icon="check" title="Nothing waits for you">
                <p>
                  A task comes here when nobody bids, reviewers keep objecting, its budget runs out, or the
                  policy asks for a person.
                </p>
              </Empty>
            )}
            {escalations.map((escalation) => (
              <EscalationCard
                key={`${escalation.taskId}\n${escalation.subtaskId}`}
                escalation={escalation}
                agents={agents}
                task={tasks.find(({ id }) => id === escalation.taskId)}
              />
            ))}
            {next !== undefined && (
              <button type="button" onClick={() => setBefore(next)}>
                Older
              </button>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

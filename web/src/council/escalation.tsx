import { dollars, shortened } from '../../../src/base/phrases.js';
import type { Decision, Escalation } from '../../../src/council/deliberation/decision.js';
import type { Reason } from '../../../src/council/deliberation/events.js';
import { headline } from '../../../src/council/narrate.js';
import type { Summary } from '../../../src/council/store.js';
import { useSession } from '../data/session.js';
import { AgentName } from '../parts/agent.js';
import { Badge } from '../parts/badge.js';
import { FormDialog, useDialog } from '../parts/dialog.js';
import { type Entries, Field } from '../parts/form.js';
import { Output } from '../parts/output.js';
import { Time } from '../parts/time.js';
import { counted } from '../parts/words.js';
import { taskHref } from '../shell/address.js';
import { costOf } from './costs.js';
import { NoteField } from './interventions.js';

const REASONS: Record<Reason, string> = {
  requires_human_approval: 'Needs approval',
  no_bids: 'Nobody bid',
  confidence_below: 'No bid is confident enough',
  no_quorum: 'No quorum',
  no_majority: 'No majority approved',
  not_unanimous: 'A reviewer objects',
  below_threshold: 'Too little reputation approved',
  execution_failed: 'The work failed',
  check_failed: 'The check failed',
  over_budget: 'Over budget',
  policy_denied: 'Barred by the constitution',
  question: 'The agent has a question',
};

type RulingKind = 'approve' | 'reassign' | 'reject';

interface Props {
  escalation: Escalation;
  decision: Decision;
  /** Given where the task is not named around the card. */
  task?: Summary;
}

export function EscalationCard({ escalation, decision, task }: Props) {
  const { mayOperate } = useSession();
  const show = useDialog();
  const setRuling = (ruling: RulingKind) => show(<RulingDialog ruling={ruling} escalation={escalation} />);
  const { taskId, subtaskId, reason, detail, target, absent, onApproval } = escalation;
  const { agent, attempt } = escalation;
  const description = decision.task.subtasks.find(({ id }) => id === subtaskId)?.description;

  return (
    <section class="card escalation" aria-label={`Escalation of ${subtaskId} in ${taskId}`}>
      <div class="row">
        <h2>{task ? <a href={taskHref(taskId)}>{headline(task.title)}</a> : 'It waits for a person'}</h2>
        <Badge tone="warn">{REASONS[reason]}</Badge>
        <small class="push">
          for {target}
          {task && (
            <>
              {' '}
              · <Time at={task.updatedAt} />
            </>
          )}
        </small>
      </div>

      <small class="row">
        <span class="chip">{subtaskId}</span>
        {description && shortened(description, 120)}
        {agent && <AgentName id={agent} />}
        <span>
          {counted(attempt, 'attempt')} · {costOf(decision)}
        </span>
      </small>

      {absent.length > 0 && <p class="bad">Absent: {absent.join(', ')}</p>}
      <p>{detail}</p>
      {onApproval?.kind === 'commit' && (
        <Output value={onApproval.output} label={`Held result of ${subtaskId}`} />
      )}

      <div class="actions">
        {mayOperate && (
          <>
            {onApproval && (
              <button type="button" class="primary" onClick={() => setRuling('approve')}>
                Approve
              </button>
            )}
            <button type="button" onClick={() => setRuling('reassign')}>
              Reassign
            </button>
            <button type="button" onClick={() => setRuling('reject')}>
              Reject
            </button>
          </>
        )}
        <small>{mayOperate ? effectOf(escalation) : 'Only an operator can rule on it.'}</small>
      </div>
    </section>
  );
}

function effectOf({ onApproval }: Escalation): string {
  if (!onApproval) return 'There is nothing to approve.';
  return onApproval.kind === 'commit'
    ? 'Approval makes this result final.'
    : `Approval lets ${onApproval.agent} make one attempt${onApproval.allowanceUsd ? `, for up to ${dollars(onApproval.allowanceUsd)}` : ''}.`;
}

function RulingDialog({ ruling, escalation }: { ruling: RulingKind; escalation: Escalation }) {
  const { api } = useSession();
  const { taskId, subtaskId, attempt, agent, assignees } = escalation;

  const [verb, deed, effect] = (
    {
      approve: ['Approve', 'Approved', effectOf(escalation)],
      reassign: [
        'Reassign',
        'Reassigned',
        'The agent gets one attempt. The check and the quorum still apply.',
      ],
      reject: ['Reject', 'Rejected', 'The whole task ends as failed. This cannot be undone.'],
    } as const
  )[ruling];

  async function send({ text }: Entries, idempotencyKey: string) {
    const signed = { taskId, subtaskId, attempt, note: text('note') };

    await (ruling === 'reassign'
      ? api.reassign({ ...signed, agent: text('agent') ?? '' }, { idempotencyKey })
      : api[ruling](signed, { idempotencyKey }));
    return `${deed} ${subtaskId} of ${taskId}.`;
  }

  return (
    <FormDialog
      title={`${verb} ${subtaskId}`}
      verb={verb}
      isDestructive={ruling === 'reject'}
      onSubmit={send}
      about={taskId}
    >
      <p>{effect}</p>
      {ruling === 'reassign' && (
        <Field label="Agent">
          <select name="agent" required>
            <option value="">Choose one</option>
            {assignees.map((id) => (
              <option key={id} value={id}>
                {id === agent ? `${id}, again` : id}
              </option>
            ))}
          </select>
        </Field>
      )}
      <NoteField />
    </FormDialog>
  );
}

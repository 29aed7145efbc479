import { DAY_MS, dayOf } from '../../../src/base/time.js';
import type { CallOptions, Input, Output } from '../../../src/entries/client.js';
import type { Goal } from '../../../src/pulse/artifacts/direction.js';
import type { AssessedIdea } from '../../../src/pulse/filter/assess.js';
import type { Idea } from '../../../src/pulse/filter/ideas.js';
import { useSession } from '../data/session.js';
import { FormDialog } from '../parts/dialog.js';
import { type Entries, Field } from '../parts/form.js';

type IdeaChoice = 'Accept' | 'Defer' | 'Reject' | 'Reopen';

/** A team may change its mind about a rejection or a deferral. An accepted idea has become an item. */
export const CHOICES: Record<Idea['status'], IdeaChoice[]> = {
  open: ['Accept', 'Defer', 'Reject'],
  deferred: ['Accept', 'Reopen'],
  rejected: ['Accept', 'Reopen'],
  accepted: [],
};

export const unlessConfirmed = (confirmed: boolean) =>
  confirmed ? '' : ' The remote was not reached, so only this clone knows.';

/** What an accepted idea can be planned under. */
export type Plans = Pick<Output<'board'>, 'outcomes' | 'items'>;

interface Props {
  idea: Idea & Partial<AssessedIdea>;
  decision: IdeaChoice;
  plans: Plans;
}

export function IdeaDecision({ idea, decision, plans }: Props) {
  const { api } = useSession();
  const { id, status } = idea;
  const seen = status === 'accepted' ? undefined : status;
  const needsReason = decision === 'Reject' || decision === 'Defer';

  function decide({ text }: Entries, once: CallOptions) {
    const reason = text('reason');
    if (decision === 'Reject') return api.rejectIdea({ id, seen, reason: reason ?? '' }, once);
    if (decision === 'Reopen') return api.reopenIdea({ id, seen, reason }, once);
    if (decision === 'Defer')
      return api.deferIdea({ id, seen, reason: reason ?? '', until: text('until') }, once);

    const type = text('type') as Input<'acceptIdea'>['type'];
    return api.acceptIdea(
      {
        id,
        seen,
        epic: text('epic'),
        reason,
        type,
        title: text('title'),
        priority: text('priority'),
        outcome: text('outcome'),
      },
      once,
    );
  }

  async function send(entries: Entries, idempotencyKey: string) {
    const { verdict, item, confirmed } = await decide(entries, { idempotencyKey });
    return `${id} is ${verdict}${item ? ` as ${item}` : ''}.${unlessConfirmed(confirmed)}`;
  }

  return (
    <FormDialog
      title={`${decision} ${id}`}
      verb={decision}
      isDestructive={decision === 'Reject'}
      onSubmit={send}
    >
      {decision === 'Accept' ? <Planning idea={idea} plans={plans} /> : <p class="hint">{idea.text}</p>}
      <Field
        label="Reason"
        hint={needsReason ? 'it is shown beside any idea that repeats this one' : 'optional'}
      >
        <textarea name="reason" rows={2} maxLength={2000} required={needsReason} />
      </Field>
      {decision === 'Defer' && (
        <Field label="Until" hint="optional; it then comes back">
          <input name="until" type="date" min={dayOf(Date.now() + DAY_MS)} />
        </Field>
      )}
    </FormDialog>
  );
}

function Planning({ idea, plans: { outcomes, items } }: Pick<Props, 'idea' | 'plans'>) {
  const epics = items.filter(({ type, status }) => type === 'epic' && status !== 'done');
  const keyOf = ({ id, text }: Goal) => id ?? text;
  const served = idea.outcomes?.map(keyOf) ?? [];
  const choices = outcomes.toSorted(
    (a, b) => Number(served.includes(keyOf(b))) - Number(served.includes(keyOf(a))),
  );

  return (
    <>
      <Field label="Title">
        <input name="title" defaultValue={idea.text} />
      </Field>
      <div class="fields">
        <Field label="Type">
          <select name="type">
            <option>feature</option>
            <option>bug</option>
            <option>epic</option>
          </select>
        </Field>
        <Field label="Priority">
          <input name="priority" defaultValue="P2" />
        </Field>
      </div>
      {epics.length > 0 && (
        <Field label="Epic">
          <select name="epic">
            <option value="">none</option>
            {epics.map(({ id, title }) => (
              <option key={id} value={id}>
                {id} {title}
              </option>
            ))}
          </select>
        </Field>
      )}
      {choices.length > 0 && (
        <Field label="Outcome" hint="the goal on the roadmap that it serves">
          <select name="outcome">
            {served.length === 0 && <option value="">none</option>}
            {choices.map((outcome) => (
              <option key={keyOf(outcome)} value={keyOf(outcome)}>
                {outcome.text}
              </option>
            ))}
            {served.length > 0 && <option value="">none</option>}
          </select>
        </Field>
      )}
    </>
  );
}

import type { ItemReview } from '../../../src/app/work/shapes.js';
import { useSession } from '../data/session.js';
import { FormDialog, useDialog } from '../parts/dialog.js';
import { type Entries, Field } from '../parts/form.js';
import { Icon } from '../parts/icon.js';
import { LongText } from '../parts/long-text.js';
import { counted } from '../parts/words.js';
import { Flags } from './evidence.js';
import { isOver, useWork } from './work-state.js';

/** Each dialog keeps the item as it was when it opened, and its order names that revision. */
interface Props {
  item: ItemReview;
}

export function Orders({ item }: Props) {
  const show = useDialog();
  const { state, canApprove, revision } = item;
  if (!useSession().mayOperate || revision === 0) return null;

  return (
    <div class="actions">
      {!isOver(item) && (
        <button type="button" onClick={() => show(<Drop item={item} />)}>
          Drop
        </button>
      )}
      {['stuck', 'asking', 'paused', 'queued'].includes(state) && (
        <button type="button" onClick={() => show(<Reassign item={item} />)}>
          Reassign
        </button>
      )}
      {canApprove && (
        <button type="button" onClick={() => show(<Approve item={item} />)}>
          Approve anyway
        </button>
      )}
      {state === 'in review' && (
        <button type="button" class="primary" onClick={() => show(<Merge item={item} />)}>
          <Icon name="merge" /> Merge
        </button>
      )}
      {state === 'merged' && (
        <button type="button" onClick={() => show(<Rate item={item} />)}>
          Report how it turned out
        </button>
      )}
    </div>
  );
}

function Note({ hint = 'optional; it is kept in the history' }: { hint?: string }) {
  return (
    <Field label="Note" hint={hint}>
      <textarea name="note" rows={2} maxLength={4000} />
    </Field>
  );
}

function Merge({ item }: Props) {
  const { api } = useSession();
  const { id, revision, commit, diff } = item;

  async function send() {
    const { results } = await api.merge({ items: [{ id, revision }] });
    const { landed, note } = results[0] ?? {};
    if (!landed) throw new Error(`It did not land. ${note ?? ''}`);
    return `Merged ${id}. ${note ?? ''}`;
  }

  return (
    <FormDialog title={`Merge ${id}`} verb="Merge" busyVerb="Checking on top of main…" onSubmit={send}>
      <p>
        This is <code>{commit?.slice(0, 7)}</code>, which changes {counted(diff.length, 'file')}. It is
        checked once more on top of main, and lands only if that passes.
      </p>
      <Flags item={item} />
    </FormDialog>
  );
}

function Drop({ item: { id, revision, diff } }: Props) {
  const { api } = useSession();

  async function send({ text }: Entries, idempotencyKey: string) {
    const order = text('cause') === 'wrong' ? api.rejectItem : api.cancelItem;
    await order({ id, revision, note: text('note') }, { idempotencyKey });
    return `Dropped ${id}.`;
  }

  return (
    <FormDialog title={`Drop ${id}`} verb="Drop it" isDestructive onSubmit={send}>
      <p>Work on it stops, and nothing reaches main. A reply takes it up again.</p>
      {diff.length > 0 && (
        <Field label="Why">
          <select name="cause">
            <option value="wrong">The change is wrong, which counts against the agent</option>
            <option value="unwanted">It is no longer wanted, which is nobody's fault</option>
          </select>
        </Field>
      )}
      <Note />
    </FormDialog>
  );
}

function Approve({ item: { id, revision, objections, why } }: Props) {
  const { api } = useSession();

  async function send({ text }: Entries, idempotencyKey: string) {
    await api.approveItem({ id, revision, note: text('note') }, { idempotencyKey });
    return `Approved ${id}. It is back in the queue.`;
  }

  return (
    <FormDialog title={`Approve ${id}`} verb="Approve" onSubmit={send}>
      <p>
        You overrule this one objection, for this attempt only. The rest of the check still runs, and merging
        stays your decision.
      </p>
      <div class="hint">
        <LongText text={objections[0]?.text ?? why ?? ''} />
      </div>
      <Note />
    </FormDialog>
  );
}

function Reassign({ item: { id, revision, agent } }: Props) {
  const { api } = useSession();
  const agents = useWork().data?.watcher.leaders ?? [];

  async function send({ text }: Entries, idempotencyKey: string) {
    const chosen = text('agent') ?? '';
    await api.reassignItem({ id, revision, agent: chosen, note: text('note') }, { idempotencyKey });
    return `${chosen} takes ${id} next.`;
  }

  return (
    <FormDialog title={`Reassign ${id}`} verb="Reassign" onSubmit={send}>
      <Field label="Agent" hint="it gets one attempt">
        <select name="agent" required>
          <option value="">Choose one</option>
          {agents.map((each) => (
            <option key={each} value={each}>
              {each === agent ? `${agent}, again` : each}
            </option>
          ))}
        </select>
      </Field>
      <Note hint="optional; the agent reads it" />
    </FormDialog>
  );
}

function Rate({ item: { id, revision } }: Props) {
  const { api } = useSession();

  async function send({ text, number }: Entries, idempotencyKey: string) {
    await api.rateItem(
      { id, revision, quality: number('quality') ?? 0, note: text('note') },
      { idempotencyKey },
    );
    return 'The outcome is recorded.';
  }

  return (
    <FormDialog title={`How ${id} turned out`} verb="Report" onSubmit={send}>
      <p>
        This takes the place of the verdict that the merge gave, in the agent's reputation and in the trails.
      </p>
      <Field label="Quality" hint="0 is useless, 1 is right">
        <input name="quality" type="number" min={0} max={1} step="any" required />
      </Field>
      <Note />
    </FormDialog>
  );
}

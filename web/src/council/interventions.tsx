import { useSession } from '../data/session.js';
import { FormDialog } from '../parts/dialog.js';
import { Field } from '../parts/form.js';

interface Props {
  taskId: string;
}

export function NoteField() {
  return (
    <Field label="Note" hint="optional; it is sealed with the record">
      <textarea name="note" rows={2} maxLength={4000} />
    </Field>
  );
}

export function CancelTask({ taskId }: Props) {
  const { api } = useSession();

  return (
    <FormDialog
      title="Cancel the task"
      verb="Stop it"
      isDestructive
      about={taskId}
      onSubmit={async ({ text }) => {
        const { status } = await api.cancel({ taskId, note: text('note') });
        return `The task is ${status}.`;
      }}
    >
      <p>The agents at work are aborted. What they have already done is not undone.</p>
      <NoteField />
    </FormDialog>
  );
}

export function ReportOutcome({ taskId, subtasks }: Props & { subtasks: string[] }) {
  const { api } = useSession();

  return (
    <FormDialog
      title="Report how it turned out"
      verb="Report"
      about={taskId}
      onSubmit={async ({ text, number }) => {
        await api.reportOutcome({
          taskId,
          subtaskId: text('subtask'),
          quality: number('quality') ?? 0,
          note: text('note'),
        });
        return 'The outcome is in the ledger.';
      }}
    >
      <p>
        What you report takes the place of the council's verdict, in the leader's reputation and in the
        trails.
      </p>
      <div class="fields">
        <Field label="Subtask">
          <select name="subtask">
            {subtasks.map((id) => (
              <option key={id} value={id}>
                {id}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Quality" hint="0 is useless, 1 is right">
          <input name="quality" type="number" min={0} max={1} step="any" required />
        </Field>
      </div>
      <NoteField />
    </FormDialog>
  );
}

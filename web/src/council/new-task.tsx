import { useContext, useId } from 'preact/hooks';
import { shortened } from '../../../src/base/phrases.js';
import type { Subtask, Task } from '../../../src/council/task.js';
import { randomKey, useDraft } from '../data/drafts.js';
import { useSession } from '../data/session.js';
import { useLoad } from '../data/use-load.js';
import { Roster } from '../parts/agent.js';
import { FormDialog } from '../parts/dialog.js';
import { commaSeparated, type Entries, Field } from '../parts/form.js';
import { Icon } from '../parts/icon.js';
import { taskHref } from '../shell/address.js';

/** Drafts under this name end with the dialog's own. */
const DRAFT = 'New task\n\n';

/** `key` stays with a row while others are added and removed. */
type Row = Partial<Subtask> & { key: string };

const rowFor = (subtask?: Subtask): Row => ({ ...subtask, key: randomKey() });

export function NewTask() {
  const { api } = useSession();
  const [kind, setKind] = useDraft<Task['kind']>(`${DRAFT}kind`, 'task');
  const [rows, setRows] = useDraft<Row[]>(`${DRAFT}rows`, []);
  const [description, setDescription] = useDraft(`${DRAFT}description`, '');
  const skills = [...new Set(useContext(Roster).flatMap((agent) => agent.skills))];
  const skillList = useId();

  // Most tasks are split as an earlier one was.
  const { data: model } = useLoad(async () => {
    const latest = (await api.tasks({ status: 'committed' })).tasks.find((each) => each.kind === 'task');
    return latest && (await api.task({ taskId: latest.id })).task;
  }, []);

  function copy({ description: earlier, subtasks }: Task) {
    setDescription(description || earlier);
    setRows(subtasks.map(rowFor));
  }

  async function send(entries: Entries, key: string) {
    const usd = entries.number('budget');
    const { id } = await (kind === 'question'
      ? api.ask({ id: `q-${key}`, question: description, capability: entries.text('capability') })
      : api.submit({
          id: `t-${key}`,
          description,
          subtasks: subtasksIn(entries),
          budget: usd === undefined ? undefined : { usd },
        }));

    location.assign(taskHref(id));
    return `Submitted as ${id}.`;
  }

  return (
    <FormDialog title="New task" verb="Submit" onSubmit={send}>
      <fieldset aria-label="Kind">
        <label class="choice">
          <input type="radio" name="kind" checked={kind === 'task'} onChange={() => setKind('task')} /> Work
          to be done
        </label>
        <label class="choice">
          <input
            type="radio"
            name="kind"
            checked={kind === 'question'}
            onChange={() => setKind('question')}
          />{' '}
          A question to argue and vote on
        </label>
      </fieldset>

      <Field label={kind === 'task' ? 'Description' : 'Question'}>
        <textarea
          name="description"
          rows={3}
          required
          value={description}
          onInput={({ currentTarget }) => setDescription(currentTarget.value)}
        />
      </Field>

      <datalist id={skillList}>
        {skills.map((skill) => (
          <option key={skill} value={skill} />
        ))}
      </datalist>

      {/* The other kind's fields are hidden and not removed, so that they keep what was typed. */}
      <fieldset hidden={kind !== 'question'} disabled={kind !== 'question'}>
        <Field label="Capability" hint="optional; the record on it weighs each position">
          <input name="capability" list={skillList} />
        </Field>
      </fieldset>
      <fieldset class="stack" hidden={kind !== 'task'} disabled={kind !== 'task'}>
        <fieldset class="stack">
          <legend>
            Subtasks{' '}
            <small>optional; without any, the task is one piece of work or a planner splits it</small>
          </legend>
          {rows.map((row, index) => (
            <SubtaskRow
              key={row.key}
              row={row}
              number={index + 1}
              skillList={skillList}
              onRemove={() => setRows(rows.filter((other) => other !== row))}
            />
          ))}
          <div class="actions">
            <button type="button" onClick={() => setRows([...rows, rowFor()])}>
              <Icon name="plus" /> Add a subtask
            </button>
            {model && rows.length === 0 && (
              <button type="button" class="link" onClick={() => copy(model)}>
                Start from “{shortened(model.description, 32)}”
              </button>
            )}
          </div>
        </fieldset>
        <Field label="Budget in dollars" hint="optional">
          <input name="budget" type="number" min={0} step="any" />
        </Field>
      </fieldset>
    </FormDialog>
  );
}

interface RowProps {
  row: Row;
  number: number;
  skillList: string;
  onRemove(): void;
}

function SubtaskRow({ row, number, skillList, onRemove }: RowProps) {
  const named = (part: string) => ({
    name: `subtask-${part.toLowerCase()}`,
    'aria-label': `${part} of subtask ${number}`,
  });

  return (
    <div class="subtask-row">
      <Field label="Id">
        <input {...named('Id')} defaultValue={row.id} required />
      </Field>
      <Field label="Capability">
        <input {...named('Capability')} defaultValue={row.capability} list={skillList} required />
      </Field>
      <button type="button" class="plain" aria-label={`Remove subtask ${number}`} onClick={onRemove}>
        <Icon name="cross" />
      </button>
      <Field label="Description">
        <input {...named('Description')} defaultValue={row.description} placeholder="optional" />
      </Field>
      <Field label="Inputs">
        <input
          {...named('Inputs')}
          defaultValue={row.dependsOn?.join(', ')}
          placeholder="ids of other subtasks"
        />
      </Field>
    </div>
  );
}

function subtasksIn({ all }: Entries): Subtask[] {
  return all('subtask-id').map((id, row) => ({
    id,
    capability: all('subtask-capability')[row] ?? '',
    description: all('subtask-description')[row] || undefined,
    dependsOn: commaSeparated(all('subtask-inputs')[row]),
  }));
}

import { useSession } from '../data/session.js';
import { FormDialog, useDialog } from '../parts/dialog.js';
import { type Entries, Field } from '../parts/form.js';
import { Icon } from '../parts/icon.js';
import { itemHref } from '../shell/address.js';

export function NewItemButton() {
  const show = useDialog();
  if (!useSession().mayOperate) return null;

  return (
    <button type="button" onClick={() => show(<NewItem />)}>
      <Icon name="plus" /> New item
    </button>
  );
}

export function NewItem() {
  const { api } = useSession();

  async function send({ text }: Entries, idempotencyKey: string) {
    const criteria = (text('criteria') ?? '').split('\n').filter((line) => line.trim());
    const list = criteria.map((line) => `- ${line.trim().replace(/^[-*] +/, '')}`).join('\n');
    const parts = [text('title'), text('details'), list && `Done when:\n\n${list}`];

    const { id } = await api.addItem({ text: parts.filter(Boolean).join('\n\n') }, { idempotencyKey });
    location.assign(itemHref(id));
    return `Added ${id}.`;
  }

  return (
    <FormDialog title="New item" verb="Add" onSubmit={send}>
      <Field label="Title">
        <input name="title" maxLength={120} placeholder="What should change, in a sentence" required />
      </Field>
      <Field label="Details" hint="optional, in Markdown">
        <textarea name="details" rows={4} />
      </Field>
      <Field label="Done when" hint="optional, one criterion a line; the agent must write a test for each">
        <textarea name="criteria" rows={3} />
      </Field>
    </FormDialog>
  );
}

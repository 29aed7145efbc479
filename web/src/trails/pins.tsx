import { useState } from 'preact/hooks';
import type { Graph } from '../../../src/trails/control/graph.js';
import type { Pin } from '../../../src/trails/inputs.js';
import { hasCode } from '../data/errors.js';
import { useSession } from '../data/session.js';
import { useAction } from '../data/use-action.js';
import { Badge, Route } from '../parts/badge.js';
import { FormDialog, useDialog } from '../parts/dialog.js';
import { commaSeparated, type Entries, Field } from '../parts/form.js';
import { Icon } from '../parts/icon.js';
import { Card } from '../parts/layout.js';
import { Failure } from '../parts/states.js';

const MODES: Record<Pin['mode'], string> = {
  preferred: 'Favour these',
  enforce: 'Only these',
  sequence: 'These, in this order',
};

/** What a new pin starts from: the task that was tried, and its hinted route. */
interface Draft {
  whenToUse: string | undefined;
  capabilities: readonly string[];
}

export function Pins({ graph: { pins }, draft }: { graph: Graph; draft: Draft }) {
  const { api, mayOperate } = useSession();
  const show = useDialog();
  const action = useAction();

  const unpin = (name: string) =>
    action.run(async () => {
      await api.unpin({ name });
      return `Removed the pin ${name}.`;
    });

  const add = mayOperate && (
    <button type="button" onClick={() => show(<NewPin draft={draft} />)}>
      <Icon name="pin" /> Pin a route
    </button>
  );

  return (
    <Card title="Pins" lead="Advice that a person set. It never fades." aside={add}>
      <Failure error={action.error} />
      {pins.length === 0 && <p class="muted">Nothing is pinned.</p>}
      <ul class="divided">
        {pins.map(({ name, mode, capabilities, whenToUse }) => (
          <li key={name} class="entry">
            <div class="row">
              <b>{name}</b>
              <Badge>{MODES[mode]}</Badge>
              {mayOperate && (
                <button
                  type="button"
                  class="plain push"
                  aria-label={`Unpin ${name}`}
                  onClick={() => unpin(name)}
                >
                  Unpin
                </button>
              )}
            </div>
            {mode === 'sequence' ? <Route ids={capabilities} /> : <code>{capabilities.join(', ')}</code>}
            <small>For tasks like: {whenToUse}</small>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function NewPin({ draft }: { draft: Draft }) {
  const { api } = useSession();
  const [taken, setTaken] = useState<string>();

  async function send({ text }: Entries) {
    const name = text('name') ?? '';
    const pin = {
      name,
      mode: text('mode') as Pin['mode'],
      capabilities: commaSeparated(text('capabilities')),
      whenToUse: text('when') ?? '',
      replace: text('replace') === name,
    };

    await api.pin(pin).catch((error: unknown) => {
      if (hasCode(error, 'pin_exists')) setTaken(name);
      throw error;
    });
    return `Pinned ${name}.`;
  }

  return (
    <FormDialog title="Pin a route" verb="Pin" onSubmit={send}>
      <div class="fields">
        <Field label="Name">
          <input name="name" required />
        </Field>
        <Field label="Mode">
          <select name="mode">
            {Object.entries(MODES).map(([mode, meaning]) => (
              <option key={mode} value={mode}>
                {meaning}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <Field label="Capabilities" hint="their ids, with commas between">
        <input name="capabilities" defaultValue={draft.capabilities.join(', ')} required />
      </Field>
      <Field label="For tasks like">
        <textarea name="when" rows={2} defaultValue={draft.whenToUse} required />
      </Field>
      {taken && (
        <label class="choice">
          <input type="checkbox" name="replace" value={taken} /> Replace the pin “{taken}”
        </label>
      )}
    </FormDialog>
  );
}

import { type ComponentChildren, createContext } from 'preact';
import { useContext, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { dropDrafts, keepDraft, randomKey, readDraft } from '../data/drafts.js';
import { hasCode } from '../data/errors.js';
import { useAction } from '../data/use-action.js';
import { type Entries, entriesOf, sendOnCtrlEnter } from './form.js';
import { Icon } from './icon.js';
import { Failure } from './states.js';

const TYPED_FIELDS = '[name]:not([type=radio], [type=checkbox])';

const Show = createContext<(dialog: ComponentChildren) => void>(() => {});

/**
 * Holds the open dialog above the views. So a refresh of the data neither closes it nor changes what it is
 * about: it acts on what the person saw when they opened it.
 */
export function Dialogs({ children }: { children: ComponentChildren }) {
  const [dialog, show] = useState<ComponentChildren>();

  return (
    <Show.Provider value={show}>
      {children}
      {dialog}
    </Show.Provider>
  );
}

export const useDialog = () => useContext(Show);

interface DialogProps {
  title: string;
  children: ComponentChildren;
}

/** The browser's own modal, which holds the focus and closes on Escape. */
export function Dialog({ title, children }: DialogProps) {
  const show = useDialog();
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();

  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>('textarea, select, input:not([type=radio])')?.focus();

    // Closing, unlike removal, gives the focus back to what opened it.
    return () => element?.close();
  }, []);

  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={() => show(null)}>
      <div class="dialog-head">
        <h2 id={heading}>{title}</h2>
        <button type="button" class="plain" aria-label="Close" onClick={() => show(null)}>
          <Icon name="cross" />
        </button>
      </div>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  verb: string;
  /** What the button says meanwhile, where that takes long. */
  busyVerb?: string;
  isDestructive?: boolean;
  /** What tells its draft from that of another dialog with this title. */
  about?: string;
  /**
   * Resolves to what to tell the user. If it fails, the form stays as it was filled in. `key` stays the same
   * while the entries do, so the server can tell a second try from a second request.
   */
  onSubmit(entries: Entries, key: string): Promise<string>;
}

interface Draft {
  key: string;
  values: [name: string, value: string][];
}

/** What is typed into it is kept until it is sent or cancelled. Escape and a reload lose nothing. */
export function FormDialog({
  title,
  about = '',
  verb,
  busyVerb = verb,
  isDestructive,
  onSubmit,
  children,
}: FormDialogProps) {
  const show = useDialog();
  const action = useAction();
  const form = useRef<HTMLFormElement>(null);
  const name = `${title}\n${about}\n`;

  const fields = () => [...(form.current?.querySelectorAll<HTMLInputElement>(TYPED_FIELDS) ?? [])];

  useLayoutEffect(() => {
    const kept = readDraft<Draft>(name)?.values ?? [];

    for (const field of fields()) {
      const place = kept.findIndex(([each]) => each === field.name);
      if (place >= 0) field.value = kept.splice(place, 1)[0]?.[1] ?? '';
    }
  }, []);

  function keep(): Draft {
    const values = fields().map((field): [string, string] => [field.name, field.value]);
    const before = readDraft<Draft>(name);
    const draft = before && String(before.values) === String(values) ? before : { key: randomKey(), values };

    keepDraft(name, draft);
    return draft;
  }

  async function send(entries: Entries): Promise<string> {
    const draft = keep();

    return onSubmit(entries, draft.key).catch((error: unknown) => {
      // The person is told to look first. If they send it again, that is a new request.
      if (hasCode(error, 'outcome_unknown')) keepDraft(name, { ...draft, key: randomKey() });
      throw error;
    });
  }

  function finish() {
    dropDrafts(name);
    show(null);
  }

  return (
    <Dialog title={title}>
      <form
        ref={form}
        class="stack"
        onInput={keep}
        onKeyDown={sendOnCtrlEnter}
        onSubmit={async (event) => {
          event.preventDefault();
          const entries = entriesOf(event.currentTarget);
          if (await action.run(() => send(entries))) finish();
        }}
      >
        {children}
        <Failure error={action.error} />
        <div class="actions end">
          <button type="button" onClick={finish}>
            Cancel
          </button>
          <button type="submit" class={isDestructive ? 'danger' : 'primary'} aria-disabled={action.isBusy}>
            {action.isBusy ? busyVerb : verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

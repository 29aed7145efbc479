import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../data/use-action.js';
import { Icon } from './icon.js';
import { Failure } from './states.js';

/** What a form holds. A field that was left blank is undefined. */
export interface Entries {
  text(name: string): string | undefined;
  number(name: string): number | undefined;
  all(name: string): string[];
}

export function entriesOf(form: HTMLFormElement): Entries {
  const data = new FormData(form);
  const text = (name: string) => String(data.get(name) ?? '').trim() || undefined;

  return {
    text,
    number: (name) => (text(name) === undefined ? undefined : Number(text(name))),
    all: (name) => data.getAll(name).map((value) => String(value).trim()),
  };
}

export function commaSeparated(text = ''): string[] {
  return text.split(/\s*,\s*/).filter(Boolean);
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: ComponentChildren;
}) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
      {children}
    </label>
  );
}

interface DialogProps {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

/** The browser's own modal, which holds the focus and closes on Escape. */
export function Dialog({ title, onClose, children }: DialogProps) {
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
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <div class="dialog-head">
        <h2 id={heading}>{title}</h2>
        <button type="button" class="plain" aria-label="Close" onClick={onClose}>
          <Icon name="cross" />
        </button>
      </div>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  verb: string;
  isDestructive?: boolean;
  /** Resolves to what to tell the user. If it fails, the form stays as it was filled in. */
  onSubmit(entries: Entries): Promise<string>;
}

export function FormDialog({ verb, isDestructive, onSubmit, children, ...dialog }: FormDialogProps) {
  const action = useAction();

  return (
    <Dialog {...dialog}>
      <form
        class="stack"
        onKeyDown={(event) => {
          if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
        }}
        onSubmit={async (event) => {
          event.preventDefault();
          const entries = entriesOf(event.currentTarget);
          if (await action.run(() => onSubmit(entries))) dialog.onClose();
        }}
      >
        {children}
        <Failure error={action.error} />
        <div class="actions end">
          <button type="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <button type="submit" class={isDestructive ? 'danger' : 'primary'} aria-disabled={action.isBusy}>
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

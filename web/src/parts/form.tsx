import type { ComponentChildren } from 'preact';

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

export function sendOnCtrlEnter(event: KeyboardEvent & { currentTarget: HTMLFormElement }): void {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}

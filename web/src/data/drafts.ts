import { useState } from 'preact/hooks';

const PREFIX = 'formicary-draft ';

/** What was typed and not yet sent. It stays with the tab, over a reload too, until the person signs out. */
export function readDraft<Value>(name: string): Value | undefined {
  return JSON.parse(sessionStorage.getItem(PREFIX + name) ?? 'null') ?? undefined;
}

export function keepDraft(name: string, value: unknown): void {
  if (value === undefined) sessionStorage.removeItem(PREFIX + name);
  else sessionStorage.setItem(PREFIX + name, JSON.stringify(value));
}

/** Drops every draft whose name starts with `name`. */
export function dropDrafts(name = ''): void {
  for (const key of Object.keys(sessionStorage))
    if (key.startsWith(PREFIX + name)) sessionStorage.removeItem(key);
}

/** As `useState`, kept as a draft. */
export function useDraft<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => readDraft<Value>(name) ?? initial);

  return [
    value,
    (next) => {
      keepDraft(name, next);
      setValue(next);
    },
  ];
}

/** `randomUUID` is missing from a page that came over plain HTTP. */
export function randomKey(): string {
  return [...crypto.getRandomValues(new Uint8Array(5))]
    .map((byte) => byte.toString(16).padStart(2, '0'))
    .join('');
}

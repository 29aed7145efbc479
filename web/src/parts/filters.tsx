import { useEffect, useRef } from 'preact/hooks';
import { type Query, refine } from '../shell/address.js';
import { useShortcuts } from '../shell/shortcuts.js';
import { plainly } from './badge.js';

interface Filter {
  /** Its key in the address. */
  name: string;
  label: string;
  query: Query;
}

/** A filter is part of the address, so a reload keeps it and a link shares it. A change goes back to the first page. */
const set = (name: string, value: string) => refine({ [name]: value, page: undefined });

export function Search({ name, label, query }: Filter) {
  const input = useRef<HTMLInputElement>(null);
  useShortcuts({ '/': () => input.current?.focus() });

  // The address follows a moment after each key, and must not undo the next one.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = query[name] ?? '';
  }, [query[name]]);

  return (
    <input
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      onInput={({ currentTarget }) => set(name, currentTarget.value)}
    />
  );
}

export function Choice({ name, label, query, choices }: Filter & { choices: readonly string[] }) {
  const chosen = query[name] ?? '';
  const all = [...new Set([...choices, chosen])].filter(Boolean);
  if (all.length === 0) return null;

  return (
    <select
      aria-label={label}
      value={chosen}
      onChange={({ currentTarget }) => set(name, currentTarget.value)}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {all.map((each) => (
        <option key={each} value={each}>
          {plainly(each)}
        </option>
      ))}
    </select>
  );
}

export function Day({ name, label, query }: Filter) {
  return (
    <label class="field">
      <small>{label}</small>
      <input
        type="date"
        defaultValue={query[name]}
        onChange={({ currentTarget }) => set(name, currentTarget.value)}
      />
    </label>
  );
}

import type { ComponentChildren } from 'preact';
import { wordsFor } from '../data/errors.js';
import type { Loading } from '../data/use-load.js';
import type { Tone } from './badge.js';
import { Icon, type IconName } from './icon.js';
import { Inline } from './long-text.js';

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children: ComponentChildren;
}) {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Notice({
  tone,
  icon = 'alert',
  children,
}: {
  tone: Tone;
  icon?: IconName;
  children: ComponentChildren;
}) {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon name={icon} />
      <div>{children}</div>
    </div>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?: () => void }) {
  if (!error) return null;

  return (
    <Notice tone="bad">
      <Inline text={wordsFor(error)} />{' '}
      {retry && (
        <button type="button" class="link" onClick={retry}>
          Try again
        </button>
      )}
    </Notice>
  );
}

/** Data that was loaded once stays in view when a later load fails. */
export function Loaded<Data>({
  from,
  children,
}: {
  from: Loading<Data>;
  children: (data: Data) => ComponentChildren;
}) {
  const { data, error, reload } = from;

  return (
    <>
      <Failure error={error} retry={reload} />
      {data !== undefined && children(data)}
      {data === undefined && !error && <p class="loading">Loading…</p>}
    </>
  );
}

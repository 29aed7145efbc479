import type { ComponentChildren } from 'preact';
import { Icon } from './icon.js';

export type Tone = 'good' | 'bad' | 'warn' | 'live' | 'quiet';

const TONES: Record<string, Tone> = {
  running: 'live',
  'in review': 'warn',
  merged: 'good',
  asking: 'warn',
  stuck: 'bad',
  blocked: 'bad',
  committed: 'good',
  approved: 'good',
  accepted: 'good',
  escalated: 'warn',
  unjudged: 'warn',
  iterated: 'warn',
  deferred: 'warn',
  failed: 'bad',
  up: 'good',
  draining: 'warn',
  down: 'bad',
  rejected: 'bad',
  abandoned: 'bad',
};

/** The stored words that a newcomer would not know. */
const PLAIN: Record<string, string> = {
  committed: 'done',
  escalated: 'needs a person',
  unjudged: 'not judged',
  iterated: 'needed changes',
  draining: 'shutting down',
};

export const plainly = (status: string) => PLAIN[status] ?? status;

export function Badge({ tone = 'quiet', children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** One colour for one word, in every view. */
export function Status({ is }: { is: string }) {
  return <span class={`badge dotted ${TONES[is] ?? 'quiet'}`}>{plainly(is)}</span>;
}

const TICKS = { true: ['good', 'check'], false: ['bad', 'cross'], undefined: ['quiet', 'dash'] } as const;

/** A tick, a cross, or a dash where there is no answer. The words beside it say the same. */
export function Tick({ ok }: { ok: boolean | undefined }) {
  const [tone, icon] = TICKS[`${ok}`];

  return (
    <span class={`tick ${tone}`}>
      <Icon name={icon} />
    </span>
  );
}

/** A share in [0, 1] as a bar. The figure stands beside it. */
export function Bar({ share }: { share: number }) {
  return <span class="bar" style={{ '--share': Math.min(1, Math.max(0, share)) }} />;
}

export function Route({ ids }: { ids: readonly string[] }) {
  if (ids.length === 0) return <span class="muted">no calls</span>;

  return (
    <ol class="route">
      {ids.map((id, step) => (
        <li key={step}>
          <code>{id}</code>
        </li>
      ))}
    </ol>
  );
}

import { z } from 'zod';
import { streams } from './facts.js';
import { idSchema, scopedSchema } from './inputs.js';
import type { Scope } from './scope.js';
import type { Entry } from './store.js';

const sendingSchema = z.object({ mark: idSchema, hint: z.string().optional() });

export const markSchema = scopedSchema.extend({ mark: idSchema });
export const sendingsSchema = scopedSchema.extend({
  user: idSchema.optional(),
  sendings: z.array(sendingSchema).readonly(),
});

/** What went out with one message. `mark` is a hash by which the message is known when its history comes back. */
export type Sending = z.output<typeof sendingSchema>;

/**
 * The adapters' record of which message got which hint. A model may refuse a history that has changed, so a hint
 * stays here when its task is forgotten or expires. It stands beside no text, task or user.
 */
export interface SentHints {
  /** Each replaces the sending of its mark. `user` is stored only with those that had no hint, which can be forgotten. */
  keep(what: z.input<typeof sendingsSchema>): Promise<void>;
  find(what: z.input<typeof markSchema>): Promise<Sending | undefined>;
}

/** A sending is found by its mark, which stands where other entries have their task. */
export async function keepSent(scope: Scope, { user, sendings }: z.output<typeof sendingsSchema>) {
  const { name, around } = scope;
  const kept = (await scope.isPaused()) ? sendings.filter(({ hint }) => hint) : sendings;

  const erase = sendings.map(({ mark }) => ({ stream: streams.sent(name), task: mark }));
  const append = kept.map(({ mark, hint }): Entry => {
    const place = hint ? { stream: streams.sent(name) } : { stream: streams.unhinted(name), user };
    return { ...place, key: mark, task: mark, at: around.now(), fact: { type: 'sent', hint } };
  });

  await around.store.write({ erase, append });
}

export async function findSent({ name, around }: Scope, mark: string): Promise<Sending | undefined> {
  for (const stream of [streams.sent(name), streams.unhinted(name)]) {
    const [entry] = await around.store.read({ stream, task: mark });
    if (entry?.fact.type === 'sent') return { mark, hint: entry.fact.hint };
  }
  return undefined;
}

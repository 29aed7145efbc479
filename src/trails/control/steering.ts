import { FormicaryError, messageOf } from '../../base/errors.js';
import { nearest } from '../../base/spelling.js';
import { type CatalogueFact, streams } from '../facts.js';
import type { Pin, RegisteredCapability } from '../inputs.js';
import { cleaned, type Scope } from '../scope.js';
import type { Entry } from '../store.js';

const MAX_ENRICHMENT = 1000;

export async function register(scope: Scope, capabilities: readonly RegisteredCapability[]): Promise<void> {
  const { registered } = await scope.ownCatalogue();
  const latest = new Map(capabilities.map((capability) => [capability.id, capability]));
  const changed = [...latest.values()].filter(
    (each) => JSON.stringify(each) !== JSON.stringify(registered.get(each.id)),
  );

  // Copied, so that a caller who goes on to edit a schema does not edit the log.
  await amendCatalogue(
    scope,
    changed.map((each) => ({ type: 'registered', capability: JSON.parse(JSON.stringify(each)) })),
  );
}

export async function retire(scope: Scope, ids: readonly string[]): Promise<void> {
  const { registered } = await scope.ownCatalogue();
  await amendCatalogue(
    scope,
    ids.filter((id) => registered.has(id)).map((id) => ({ type: 'retired', id })),
  );
}

/** Gives a better description of a capability, usually by one model call. */
export type Describe = (capability: RegisteredCapability) => Promise<string> | string;

export interface Enrichment {
  enriched: string[];
  /** Their own descriptions stay. */
  warnings: { id: string; cause: string }[];
}

export async function enrich(scope: Scope, describe: Describe): Promise<Enrichment> {
  const catalogue = await scope.ownCatalogue();
  const result: Enrichment = { enriched: [], warnings: [] };

  for (const capability of [...catalogue.registered.values()].filter(
    (each) => !catalogue.enrichmentOf(each),
  )) {
    const { id, description: original } = capability;
    try {
      const description = (await describe(capability)).trim().slice(0, MAX_ENRICHMENT);
      if (!description) throw new Error('The new description is empty.');

      await amendCatalogue(scope, [{ type: 'enriched', id, original, description }]);
      result.enriched.push(id);
    } catch (error) {
      result.warnings.push({ id, cause: messageOf(error) });
    }
  }
  return result;
}

async function amendCatalogue({ name, around }: Scope, facts: readonly CatalogueFact[]): Promise<void> {
  const append = facts.map((fact): Entry => ({ stream: streams.catalogue(name), at: around.now(), fact }));
  if (append.length) await around.store.write({ append });
}

/** A pin is found by its name, which stands where other entries have their task. */
export function pinEntry({ name, around }: Scope, pin: Pin): Entry {
  const fact = { type: 'pinned', pin: { ...pin, whenToUse: cleaned(pin.whenToUse) } } as const;
  return { stream: streams.pins(name), key: pin.name, task: pin.name, at: around.now(), fact };
}

export async function pin(scope: Scope, wanted: Pin): Promise<void> {
  const known = await scope.capabilities();
  const stranger = wanted.capabilities.find((id) => !known.has(id));

  if (stranger !== undefined) {
    const guess = nearest(stranger, [...known.keys()]);
    const remedy = guess ? `Did you mean "${guess}"?` : 'Register it first, or check its id.';
    throw new FormicaryError('unknown_capability', `No capability "${stranger}" is registered.`, remedy, {
      id: stranger,
    });
  }

  const entry = pinEntry(scope, wanted);
  await scope.around.store.write({ erase: [{ stream: entry.stream, task: entry.task }], append: [entry] });
}

export async function unpin({ name, around }: Scope, pinName: string): Promise<boolean> {
  const written = await around.store.write({ erase: [{ stream: streams.pins(name), task: pinName }] });
  return written.kind === 'written' && written.erased > 0;
}

export async function setPaused({ around }: Scope, paused: boolean): Promise<void> {
  const append = paused
    ? [{ stream: streams.pause, at: around.now(), fact: { type: 'paused' } } as const]
    : [];
  await around.store.write({ erase: [{ stream: streams.pause }], append });
}

import { wordsOf } from '../base/similarity.js';
import type { CatalogueFact } from './facts.js';
import type { RegisteredCapability } from './inputs.js';

const MAX_DESCRIPTION = 1000;

/** The capabilities that one stream has registered and not retired. */
export class Catalogue {
  readonly registered = new Map<string, RegisteredCapability>();
  /** Retired ones too. */
  readonly everRegistered = new Set<string>();
  readonly #enriched = new Map<string, { original: string; description: string }>();
  seq = 0;

  apply(fact: CatalogueFact): void {
    if (fact.type === 'registered') {
      this.registered.set(fact.capability.id, fact.capability);
      this.everRegistered.add(fact.capability.id);
    }
    if (fact.type === 'retired') this.registered.delete(fact.id);
    if (fact.type === 'enriched') this.#enriched.set(fact.id, fact);
  }

  /** An improved description lasts until the capability's own changes. */
  enrichmentOf({ id, description }: RegisteredCapability): string | undefined {
    const enriched = this.#enriched.get(id);
    return enriched?.original === description ? enriched.description : undefined;
  }
}

function propertiesOf(capability: RegisteredCapability | undefined): [string, unknown][] {
  const properties = capability?.inputSchema?.properties;
  return typeof properties === 'object' && properties !== null ? Object.entries(properties) : [];
}

/** The names in `args` that the schema declares. Any other key could be a value in disguise. */
export function declaredNames(
  capability: RegisteredCapability | undefined,
  args: unknown,
): string[] | undefined {
  if (typeof args !== 'object' || args === null) return undefined;

  const names = propertiesOf(capability)
    .map(([name]) => name)
    .filter((name) => Object.hasOwn(args, name));
  return names.length ? names : undefined;
}

export function argumentNames(capability: RegisteredCapability | undefined): string[] {
  return propertiesOf(capability).map(([name]) => name);
}

/** The names, descriptions and choices of a capability's arguments. */
export function argumentText(capability: RegisteredCapability): string {
  return propertiesOf(capability)
    .flatMap(([name, schema]) => {
      const { description, enum: choices } = Object(schema);
      return [name, description, choices].flat().filter((text) => typeof text === 'string');
    })
    .join(' ');
}

/** What an embedder reads. */
export function summaryOf({ id, description }: RegisteredCapability): string {
  return `${wordsOf(id).join(' ')}: ${description.slice(0, MAX_DESCRIPTION)}`;
}

/** An id such as `github/create_issue` or `mcp__github__create_issue` is a family and a name. */
export function partsOf(id: string): { family: string; name: string } {
  const [, family = '', name = id] = /^(.+)(?:__|[/.:])(.+)$/.exec(id) ?? [];
  return { family, name };
}

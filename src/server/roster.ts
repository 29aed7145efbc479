import type { AgentCard } from '@a2a-js/sdk';
import { dial } from '../agents/a2a/dial.js';
import { OPTIONAL_METHODS } from '../agents/a2a/extension.js';
import { type A2aAddress, type AgentSettings, addressOf, kindOf } from '../agents/settings.js';
import { FormicaryError, messageOf, suggest } from '../base/errors.js';
import type { Agent } from '../council/agent.js';
import type { DeliberationEvent } from '../council/deliberation/events.js';
import type { Reputation } from '../council/ledger/ledger.js';
import { nameKey, sameName } from '../council/names.js';
import type { Records } from '../council/records.js';
import type { Health, Member } from './api/fleet-shapes.js';

const PROBE_MS = 2000;
const PROBE_KEPT_MS = 5000;
/** How far back an agent's last turn is looked for. */
const RECENT_EVENTS = 1000;

interface Probe {
  health: Health;
  card?: AgentCard;
}

/** The agents, with their records and their health. Finding out costs nothing: no agent is given work. */
export class Roster {
  readonly agents: readonly Agent[];
  readonly #settings: readonly AgentSettings[];
  readonly #records: Records;
  readonly #probes = new Map<string, { at: number; result: Promise<Probe> }>();
  readonly #lastTurns = new Map<string, Health>();
  #position = 0;

  constructor(agents: readonly Agent[], settings: readonly AgentSettings[], records: Records) {
    this.agents = agents;
    this.#settings = settings;
    this.#records = records;
  }

  async members(): Promise<Member[]> {
    const views = await this.#records.reputations();
    await this.#readLastTurns();
    return Promise.all(this.#ids(views).map((id) => this.#describe(id, views)));
  }

  async member(name: string): Promise<Member> {
    await this.#readLastTurns();
    return this.#describe(await this.resolve(name), await this.#records.reputations());
  }

  /** The card that an A2A agent serves itself, if it is up. */
  async ownCard(id: string): Promise<AgentCard | undefined> {
    return (await this.#probe(id))?.card;
  }

  /** The id as the settings or the ledger spell it. */
  async resolve(name: string): Promise<string> {
    const ids = this.#ids(await this.#records.reputations());
    const id = ids.find((each) => sameName(each, name));
    if (id) return id;

    const remedy = ids.length > 0 ? suggest(name, ids) : 'Add it under `agents:` in the settings.';
    throw new FormicaryError('unknown_agent', `There is no agent "${name}".`, remedy, { agent: name });
  }

  /** Those in the settings, then those that only the ledger remembers. */
  #ids(views: readonly Reputation[]): string[] {
    const present = this.agents.map(({ id }) => id);
    const recorded = new Set(views.map(({ agent }) => agent));

    return [...present, ...[...recorded].filter((name) => !present.some((id) => sameName(id, name)))];
  }

  async #describe(id: string, views: readonly Reputation[]): Promise<Member> {
    const agent = this.agents.find((each) => each.id === id);
    const settings = this.#settings.find((each) => each.id === id);
    const own = views.filter((view) => sameName(view.agent, id));
    const lastTurn = agent && this.#lastTurns.get(nameKey(id));

    return {
      id,
      kind: settings ? kindOf(settings) : 'former',
      skills: agent?.skills ?? [],
      methods: agent ? ['execute', ...OPTIONAL_METHODS.filter((method) => agent[method])] : [],
      health: (await this.#probe(id))?.health ?? lastTurn ?? { status: 'unknown' },
      overall: own.find(({ capability }) => !capability) ?? (await this.#records.reputation(id)),
      byCapability: own.filter(({ capability }) => capability),
    };
  }

  /** An A2A agent is up if its card can be read. Other kinds cannot be asked for free. */
  #probe(id: string): Promise<Probe> | undefined {
    const a2a = this.#settings.find((each) => each.id === id)?.a2a;
    if (!a2a) return undefined;

    const kept = this.#probes.get(id);
    if (kept && Date.now() - kept.at < PROBE_KEPT_MS) return kept.result;

    const result = probe(addressOf(a2a));
    this.#probes.set(id, { at: Date.now(), result });
    return result;
  }

  async #readLastTurns(): Promise<void> {
    const from = Math.max(this.#position, (await this.#records.feedEnd()) - RECENT_EVENTS);

    for (const { position, event } of await this.#records.feedSince(from, RECENT_EVENTS)) {
      if (position <= this.#position) continue;
      this.#position = position;
      this.#noteTurn(event);
    }
  }

  #noteTurn(event: DeliberationEvent): void {
    if ((event.type !== 'answered' && event.type !== 'absent') || !event.agent) return;

    // An agent that fails at its work is still there.
    const isDown = event.type === 'absent' && (event.setupFault || event.why === 'timeout');
    const state = isDown ? ({ status: 'down', detail: event.detail } as const) : ({ status: 'up' } as const);
    this.#lastTurns.set(nameKey(event.agent), { ...state, at: event.at });
  }
}

async function probe(address: A2aAddress): Promise<Probe> {
  const at = Date.now();
  const signal = AbortSignal.timeout(PROBE_MS);

  try {
    const { client } = await dial(address, signal);
    return { health: { status: 'up', at }, card: await client.getAgentCard({ signal }) };
  } catch (error) {
    return { health: { status: 'down', detail: messageOf(error), at } };
  }
}

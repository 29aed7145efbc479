import type { Trails } from '../trails/trails.js';
import { callsOf, type HostCall } from './capabilities.js';
import { type Discovery, discover } from './discovery/discover.js';
import { isPresent } from './discovery/presence.js';
import type { HostEvent } from './events.js';
import { conversationId, type Host } from './hosts.js';
import { tokenMeter } from './transcripts/token-meter.js';

/** How long a reading of a host's skills and MCP settings is trusted. A new session reads them again. */
const DISCOVERY_MS = 30_000;

/** Tells trails of one event in the project folder `root`, and gives the hint if it is a prompt that has one. */
export type Learner = (host: Host, root: string, event: HostEvent) => Promise<string | undefined>;

export function learnerFor(trails: Trails): Learner {
  const discoveries = new Map<string, { at: number; found: Discovery }>();
  const tokensSpent = tokenMeter();

  async function presentIds(host: Host, root: string): Promise<string[]> {
    const key = `${host.name} ${root}`;
    let discovery = discoveries.get(key);

    if (!discovery || Date.now() - discovery.at > DISCOVERY_MS) {
      discovery = { at: Date.now(), found: discover([host], root) };
      await trails.register(discovery.found.skills);
      discoveries.set(key, discovery);
    }

    const { found } = discovery;
    return (await trails.catalogue()).filter((each) => isPresent(each, found)).map(({ id }) => id);
  }

  return async (host, root, event) => {
    const conversation = trails.conversation({ id: conversationId(host.name, event.session) });

    switch (event.moment) {
      case 'start':
        // Asking once loads what was learned, before the first prompt has to wait for it.
        discoveries.clear();
        await trails.consult({ task: '', available: await presentIds(host, root) });
        break;
      case 'prompt': {
        if (!event.text) break;

        const turn = await conversation.prompt({ text: event.text, available: await presentIds(host, root) });
        return turn.hint;
      }
      case 'result': {
        const calls = callsOf(event.use);
        await registerNew(trails, calls);
        for (const [index, { capability, ok, args }] of calls.entries()) {
          await conversation.returned({
            capability,
            ok,
            args,
            callId: event.callId && `${event.callId}.${index}`,
          });
        }
        break;
      }
      case 'answer':
        await conversation.delivered({
          tokens: event.transcript ? await tokensSpent(event.transcript) : undefined,
        });
        break;
      case 'end':
        await conversation.end();
        break;
    }
    return undefined;
  };
}

/** A host has no list of its commands, so each is registered on first use. A known one keeps its description. */
export async function registerNew(trails: Trails, calls: readonly HostCall[]): Promise<void> {
  if (calls.length === 0) return;

  const kinds = new Map(calls.map(({ capability, kind }) => [capability, kind]));
  for (const { id } of await trails.catalogue()) kinds.delete(id);

  await trails.register([...kinds].map(([id, kind]) => ({ id, kind })));
}

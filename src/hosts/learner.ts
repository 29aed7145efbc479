import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Lesson } from '../trails/lessons/draw.js';
import { wordLessons } from '../trails/lessons/wording.js';
import type { Conversation, Trails } from '../trails/trails.js';
import { callsOf, type HostCall, isRouteStep } from './capabilities.js';
import { type Discovery, discover } from './discovery/discover.js';
import { hintableIn } from './discovery/presence.js';
import type { HostEvent } from './events.js';
import { conversationId, type Host } from './hosts.js';
import { SessionWatch } from './session-watch.js';
import { tokenMeter } from './transcripts/token-meter.js';

/** How long a reading of a host's skills and MCP settings is trusted. A new session reads them again. */
const DISCOVERY_MS = 30_000;
/** Each is read again with every request of the session. */
export const MAX_LESSONS = 3;

/** Where an event happened: the checkout's `root`, and the folder that the host's shell is in. */
export interface Place {
  root: string;
  cwd: string;
}

/** Tells trails of the events of hosts' sessions. */
export class Learner {
  readonly #trails: Trails;
  readonly #discoveries = new Map<string, { at: number; found: Discovery }>();
  readonly #watches = new Map<string, SessionWatch>();
  readonly #tokensSpent = tokenMeter();

  constructor(trails: Trails) {
    this.#trails = trails;
  }

  /** Gives the hint, if the event is a prompt that has one. */
  async learn(host: Host, place: Place, event: HostEvent): Promise<string | undefined> {
    const session = conversationId(host.name, event.session);
    const conversation = this.#trails.conversation({ id: session });

    switch (event.moment) {
      case 'start':
        // Asking once loads what was learned, before the first prompt has to wait for it.
        this.#discoveries.clear();
        await this.#trails.consult({ task: '', available: await this.#hintable(host, place) });
        break;
      case 'prompt': {
        if (!event.text) break;

        const available = await this.#hintable(host, place);
        return (await conversation.prompt({ text: event.text, available })).hint;
      }
      case 'result':
        await this.#noteCalls(conversation, event);
        await this.#noteLessons(conversation, session, place, event);
        break;
      case 'answer':
        await conversation.delivered({
          tokens: event.transcript ? await this.#tokensSpent(event.transcript) : undefined,
        });
        break;
      case 'fault':
        await conversation.cutOff();
        break;
      case 'end':
        this.#watches.delete(session);
        if (event.isCutOff) await conversation.cutOff();
        await conversation.end();
        break;
    }
    return undefined;
  }

  async #noteCalls(conversation: Conversation, { use, callId }: Result): Promise<void> {
    const calls = callsOf(use);
    await registerNew(this.#trails, calls);

    for (const { capability, ok, args } of calls.filter(isRouteStep)) {
      await conversation.returned({ capability, ok, args, callId });
    }
  }

  async #noteLessons(conversation: Conversation, session: string, place: Place, { use }: Result) {
    const known = this.#watches.get(session);
    const watch = known?.root === place.root ? known : new SessionWatch(place.root);
    this.#watches.set(session, watch);

    const observations = watch.read(use, place.cwd);
    if (observations.length === 0) return;

    const taskId = (await conversation.turns()).at(-1)?.taskId ?? session;
    await this.#trails.lessons.learn({ reports: [{ session, taskId, observations }] });
  }

  async #hintable(host: Host, { root }: Place): Promise<string[]> {
    const key = `${host.name} ${root}`;
    let discovery = this.#discoveries.get(key);

    if (!discovery || Date.now() - discovery.at > DISCOVERY_MS) {
      discovery = { at: Date.now(), found: discover([host], root) };
      await this.#trails.register(discovery.found.skills);
      this.#discoveries.set(key, discovery);
    }
    return hintableIn(this.#trails, discovery.found);
  }
}

type Result = Extract<HostEvent, { moment: 'result' }>;

/** What an agent is told as it starts in the checkout at `root`. */
export async function lessonsFor(trails: Trails, root: string): Promise<string | undefined> {
  const { lessons, isSilent } = await trails.lessons.list();
  return isSilent ? undefined : wordLessons(holdingIn(root, lessons).slice(0, MAX_LESSONS));
}

/** Leaves out the lessons about a missing path that is there by now. */
export function holdingIn(root: string, lessons: readonly Lesson[]): Lesson[] {
  return lessons.filter(({ cause, subject }) => cause !== 'no-path' || !existsSync(join(root, subject)));
}

/**
 * A host has no list of what it can call, so each capability is registered on first use. A known one keeps its
 * description. A shell command that worked is registered too, so that a person can pin it.
 */
export async function registerNew(trails: Trails, calls: readonly HostCall[]): Promise<void> {
  const usable = calls.filter((call) => call.ok || isRouteStep(call));
  if (usable.length === 0) return;

  const kinds = new Map(usable.map(({ capability, kind }) => [capability, kind]));
  for (const { id } of await trails.catalogue()) kinds.delete(id);

  await trails.register([...kinds].map(([id, kind]) => ({ id, kind })));
}

import { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import { validate } from '../base/validate.js';
import { narrow, search } from './advice/narrowing.js';
import { Catalogue } from './catalogue.js';
import { entryIn } from './collections.js';
import { consult, inSituation, liveHint } from './consult.js';
import { type Embedder, Vectors } from './embedder.js';
import { type CatalogueFact, streams } from './facts.js';
import * as inputs from './inputs.js';
import { giveVerdict, resolveIdleTasks } from './lifecycle/buffer.js';
import { conversationIn } from './lifecycle/conversation.js';
import { Queues } from './queues.js';
import { entriesOfRuns } from './record.js';
import { Scope, type Surroundings } from './scope.js';
import type { Settings } from './settings.js';
import type { Entry, TrailStore } from './store.js';
import type { Trails } from './trails.js';

/** The folds of this many scopes stay in memory. Others are read again when next used. */
const LOADED_SCOPES = 100;

const capabilitiesSchema = z.array(inputs.capabilitySchema);
const idsSchema = z.array(z.string());
const runsSchema = z.array(inputs.runSchema);

export interface Parts {
  store: TrailStore;
  settings: Settings;
  embedder?: Embedder | undefined;
  now?: (() => number) | undefined;
}

/** Input is checked here, and trusted from here on. */
export function createTrails(parts: Parts): Trails {
  const { store, settings, embedder, now = Date.now } = parts;
  const vectors = embedder && new Vectors(embedder, store);
  const around: Surroundings = {
    store,
    settings,
    vectors,
    now,
    newId,
    queues: new Queues(),
    common: new Catalogue(),
  };
  const scopes = new Map<string | undefined, Scope>();
  const inFlight = new Set<Promise<unknown>>();
  let isClosed = false;

  function scopeNamed(name: string | undefined): Scope {
    const scope = scopes.get(name) ?? new Scope(name, around);
    scopes.delete(name);
    scopes.set(name, scope);

    if (scopes.size > LOADED_SCOPES) scopes.delete(scopes.keys().next().value);
    return scope;
  }

  async function track<Result>(work: () => Promise<Result>): Promise<Result> {
    if (isClosed) throw new FormicaryError('closed', 'These trails are closed.', 'Open them again.');

    const result = work();
    inFlight.add(result);
    return result.finally(() => inFlight.delete(result));
  }

  /** A method of one argument, which names its scope. */
  function method<Schema extends z.ZodType<inputs.Scoped>, Result>(
    schema: Schema,
    subject: string,
    work: (scope: Scope, input: z.output<Schema>) => Promise<Result>,
  ): (input?: unknown) => Promise<Result> {
    return (input = {}) =>
      track(async () => {
        const checked = validate(schema, input, subject);
        const scope = scopeNamed(checked.scope);

        await resolveIdleTasks(scope);
        return work(scope, checked);
      });
  }

  const inScope = <Result>(where: unknown, work: (scope: Scope) => Promise<Result>) =>
    method(inputs.scopedSchema, 'the scope', work)(where);

  async function recordAll(runs: readonly inputs.Run[]): Promise<{ added: number }> {
    if (await scopeNamed(runs[0]?.scope).isPaused()) return { added: 0 };

    const byScope = new Map<string | undefined, inputs.Run[]>();
    for (const run of runs) entryIn(byScope, run.scope, () => []).push(run);

    const batches = [];
    for (const [name, own] of byScope) batches.push(await entriesOfRuns(scopeNamed(name), own));

    await store.write({ append: batches.flatMap(({ entries }) => entries) });
    return { added: batches.reduce((total, { count }) => total + count, 0) };
  }

  return {
    register: (capabilities, where) =>
      inScope(where, (scope) =>
        register(scope, validate(capabilitiesSchema, capabilities, 'the capabilities')),
      ),
    retire: (ids, where) => inScope(where, (scope) => retire(scope, validate(idsSchema, ids, 'the ids'))),
    catalogue: (where) => inScope(where, async (scope) => [...(await scope.capabilities()).values()]),

    consult: method(inputs.questionSchema, 'the question', async (scope, question) => {
      return (await consult(scope, question)).advice;
    }),
    hint: method(inputs.hintRequestSchema, 'the request', liveHint),

    record: method(inputs.runSchema, 'the run', async (_, run) => {
      await recordAll([run]);
    }),
    recordMany: (runs) => track(async () => recordAll(validate(runsSchema, runs, 'the runs'))),

    conversation(key) {
      const checked = validate(inputs.conversationKeySchema, key, 'the conversation');
      return conversationIn(scopeNamed(checked.scope), checked, track);
    },
    verdict: method(inputs.verdictSchema, 'the verdict', (scope, { taskId, outcome }) => {
      return giveVerdict(scope, taskId, outcome);
    }),

    narrow: method(inputs.narrowingRequestSchema, 'the request', async (scope, request) => {
      if (!settings.narrowing.enabled || settings.hints.mode === 'observe')
        return { kind: 'whole', reason: 'off' };
      if (await scope.isPaused()) return { kind: 'whole', reason: 'paused' };

      const question = { task: request.task, available: request.tools.map(({ id }) => id) };
      return inSituation(scope, question, (situation) => narrow(situation, request));
    }),
    search: method(inputs.questionSchema, 'the query', (scope, query) => inSituation(scope, query, search)),

    async close() {
      if (isClosed) return;

      isClosed = true;
      await Promise.allSettled(inFlight);
      await store.close();
    },
  };
}

/** Not seeded: processes that share a seed and a store must still not share an id. */
function newId(): string {
  const half = () =>
    Math.floor(Math.random() * 36 ** 6)
      .toString(36)
      .padStart(6, '0');
  return half() + half();
}

async function register(scope: Scope, capabilities: readonly inputs.RegisteredCapability[]): Promise<void> {
  const { registered } = await scope.ownCatalogue();
  const latest = new Map(capabilities.map((capability) => [capability.id, capability]));
  const changed = [...latest.values()].filter(
    (each) => JSON.stringify(each) !== JSON.stringify(registered.get(each.id)),
  );

  await amendCatalogue(
    scope,
    changed.map((capability) => ({ type: 'registered', capability })),
  );
}

async function retire(scope: Scope, ids: readonly string[]): Promise<void> {
  const { registered } = await scope.ownCatalogue();
  await amendCatalogue(
    scope,
    ids.filter((id) => registered.has(id)).map((id) => ({ type: 'retired', id })),
  );
}

async function amendCatalogue({ name, around }: Scope, facts: readonly CatalogueFact[]): Promise<void> {
  const append = facts.map((fact): Entry => ({ stream: streams.catalogue(name), at: around.now(), fact }));
  if (append.length) await around.store.write({ append });
}

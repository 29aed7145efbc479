import { z } from 'zod';
import { entryIn } from '../base/collections.js';
import { FormicaryError } from '../base/errors.js';
import { validate } from '../base/validate.js';
import { narrow, search } from './advice/narrowing.js';
import type { Advice, LiveHint } from './answers.js';
import { Catalogue } from './catalogue.js';
import { consult, inSituation, liveHint } from './consult.js';
import { explain } from './control/explain.js';
import { forget } from './control/forgetting.js';
import { graphOf } from './control/graph.js';
import { latestTasks } from './control/history.js';
import { reportOn } from './control/report.js';
import { expire } from './control/retention.js';
import { exportTrails, importTrails } from './control/sharing.js';
import { enrich, pin, register, retire, setPaused, unpin } from './control/steering.js';
import { inTime } from './deadline.js';
import { type Embedder, Vectors } from './embedder.js';
import * as inputs from './inputs.js';
import * as lessons from './lessons/lessons.js';
import { dismissalSchema, learningSchema } from './lessons/observations.js';
import { giveVerdict, resolveIdleTasks } from './lifecycle/buffer.js';
import { conversationIn } from './lifecycle/conversation.js';
import { Queues } from './queues.js';
import { entriesOfRuns } from './record.js';
import { Scope, type Surroundings } from './scope.js';
import { findSent, keepSent, markSchema, sendingsSchema } from './sent.js';
import type { Settings } from './settings.js';
import type { TrailStore } from './store.js';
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
  onWarning?: ((message: string) => void) | undefined;
}

/** Input is checked here, and trusted from here on. */
export function createTrails(parts: Parts): Trails {
  const { store, settings, embedder, now = Date.now, onWarning = console.warn } = parts;
  const vectors = embedder && new Vectors(embedder, store);
  const around: Surroundings = {
    store,
    settings,
    vectors,
    now,
    newId,
    warn: onWarning,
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
        await expire(scope);
        return work(scope, checked);
      });
  }

  const inScope = <Result>(where: unknown, work: (scope: Scope) => Promise<Result>) =>
    method(inputs.scopedSchema, 'the scope', work)(where);

  const advise = method(inputs.questionSchema, 'the question', async (scope, question) => {
    return (await consult(scope, question)).advice;
  });

  const hintUnless = (isLate: () => boolean) =>
    method(inputs.hintRequestSchema, 'the request', (scope, request) => liveHint(scope, request, isLate));

  async function flush(): Promise<void> {
    await Promise.allSettled(inFlight);
  }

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

    consult: (question) =>
      inTime<Advice>(settings.hints.timeoutMs, { next: [], route: [], avoid: [], hint: undefined }, () =>
        advise(question),
      ),
    hint: (request) =>
      inTime<LiveHint>(settings.hints.timeoutMs, { status: 'silent', route: [], hint: undefined }, (isLate) =>
        hintUnless(isLate)(request),
      ),

    record: method(inputs.runSchema, 'the run', async (_, run) => {
      await recordAll([run]);
    }),
    recordMany: (runs) => track(async () => recordAll(validate(runsSchema, runs, 'the runs'))),

    conversation(key) {
      const checked = validate(inputs.conversationKeySchema, key, 'the conversation');
      return conversationIn(scopeNamed(checked.scope), checked, track);
    },
    sent: {
      keep: method(sendingsSchema, 'the sendings', keepSent),
      find: method(markSchema, 'the mark', (scope, { mark }) => findSent(scope, mark)),
    },
    verdict: method(inputs.verdictSchema, 'the verdict', (scope, { taskId, outcome }) => {
      return giveVerdict(scope, taskId, outcome);
    }),

    narrow: method(inputs.narrowingRequestSchema, 'the request', async (scope, request) => {
      if (!settings.narrowing.enabled) return { kind: 'whole', reason: 'off' };
      if (await scope.isPaused()) return { kind: 'whole', reason: 'paused' };

      const question = { task: request.task, available: request.tools.map(({ id }) => id) };
      return inSituation(scope, question, (situation) => narrow(situation, request));
    }),
    search: method(inputs.questionSchema, 'the query', (scope, query) => inSituation(scope, query, search)),

    explain: method(inputs.questionSchema, 'the question', (scope, question) =>
      inSituation(scope, question, explain),
    ),
    graph: (where) => inScope(where, graphOf),
    log: method(inputs.logRequestSchema, 'the options', (scope, { limit }) => latestTasks(scope, limit)),
    report: (where) => inScope(where, reportOn),

    lessons: {
      learn: method(learningSchema, 'the reports', lessons.learn),
      list: (where) => inScope(where, lessons.list),
      dismiss: method(dismissalSchema, 'the lesson', lessons.dismiss),
      restore: method(dismissalSchema, 'the lesson', lessons.restore),
    },

    pins: (where) => inScope(where, (scope) => scope.pins()),
    pin: method(inputs.pinSchema, 'the pin', (scope, { scope: _, ...wanted }) => pin(scope, wanted)),
    unpin: method(inputs.unpinningSchema, 'the pin', (scope, { name }) => unpin(scope, name)),
    pause: () => inScope({}, (scope) => setPaused(scope, true)),
    resume: () => inScope({}, (scope) => setPaused(scope, false)),
    enrich: (describe, where) => inScope(where, (scope) => enrich(scope, describe)),

    forget: method(inputs.forgettingSchema, 'what to forget', forget),
    export: method(inputs.exportRequestSchema, 'the options', (scope, { withText }) =>
      exportTrails(scope, withText),
    ),
    import: (text, options) =>
      method(inputs.importRequestSchema, 'the options', (scope, { source }) => {
        return importTrails(scope, validate(z.string(), text, 'the export'), source);
      })(options),

    flush,
    async close() {
      if (isClosed) return;

      isClosed = true;
      await flush();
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

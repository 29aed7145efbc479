import { existsSync } from 'node:fs';
import { z } from 'zod';
import { FormicaryError, messageOf } from '../../base/errors.js';
import type { Secrets } from '../../base/secrets.js';
import { nameSchema } from '../../council/task.js';
import type { Role } from '../../stores/tokens/store.js';
import { requirePerson } from '../../system/person.js';
import { performEffects } from '../../work/effects.js';
import { type Item, isOver } from '../../work/item.js';
import { mergeAll } from '../../work/merge.js';
import { Reconciler } from '../../work/reconcile.js';
import { reportOf } from '../../work/report.js';
import type { Input } from '../../work/step.js';
import { reviewOf, statusOf, textOf } from '../../work/views.js';
import { knownSecrets } from '../secrets.js';
import { readSettings } from '../settings.js';
import type { ProjectWork } from './project-work.js';
import { leaderNamed, rolesOf } from './roles.js';
import {
  agentReportSchema,
  type ItemStatus,
  itemReviewSchema,
  itemStatusSchema,
  mergeResultSchema,
  transcriptSchema,
} from './shapes.js';
import { fetchRecords, teamContributions } from './sharing.js';

const MAX_TEXT = 20_000;
const MAX_ENTRIES = 1000;

export interface Caller {
  /** Who gives an order, for the record. */
  by?: string;
  signal: AbortSignal;
}

export interface Operation<In extends z.ZodObject = z.ZodObject, Out extends z.ZodType = z.ZodType> {
  summary: string;
  /** The least role that may call it. Only an operator's are orders, and no agent may give one. */
  role: Role;
  input: In;
  output: Out;
  run(work: ProjectWork, input: z.output<In>, caller: Caller): Promise<z.output<Out>>;
}

const id = nameSchema.describe("The item's id.");
const text = z.string().trim().min(1).max(MAX_TEXT);
const revision = z
  .int()
  .optional()
  .describe('The revision that you saw. The order is refused if the item has changed since.');
const refresh = z
  .boolean()
  .optional()
  .describe('Whether to look at the remote, main and the pull requests first.');
const order = z.strictObject({ id, revision, note: text.optional() });

/**
 * All that can be asked of `work`, for the command, HTTP and MCP alike. An order is stored and spends nothing: a
 * watcher, or `runWork`, carries it out.
 */
export const operations = {
  workStatus: operation({
    summary: 'List the items that work has touched',
    role: 'viewer',
    input: z.strictObject({ refresh }),
    output: z.object({ items: z.array(itemStatusSchema) }),
    async run(work, input, caller) {
      if (input.refresh) await catchUp(work, caller);
      return { items: await Promise.all((await work.items.all()).map((item) => liveStatusOf(work, item))) };
    },
  }),

  workItem: operation({
    summary: "Read an item's account, diff, checks, flags, reviews and cost",
    role: 'viewer',
    input: z.strictObject({ id, refresh }),
    output: itemReviewSchema,
    async run(work, input, caller) {
      if (input.refresh) await catchUp(work, caller);

      const { items } = work;
      const { backlog, repository } = await work.openSources();
      const item = (await items.find(input.id)) ?? (await items.get(await backlog.resolve(input.id)));
      const text = await backlog.brief(item.id).catch(() => '');
      const title = item.title || (/^# \S+ (.*)/.exec(text)?.[1] ?? '');

      await items.cluster?.receive(item.id).catch((error) => work.note(messageOf(error)));
      const review = await reviewOf(item, await items.store.history(item.id), repository);
      const { maskAll } = await secretsOf(work);
      return { ...(await liveStatusOf(work, item)), ...maskAll({ ...review, title, text }) };
    },
  }),

  workTranscript: operation({
    summary: 'Read what the agents of an item say and do',
    role: 'viewer',
    input: z.strictObject({
      id,
      after: z.int().default(0).describe('A position to read on from, or -N for the last N entries.'),
    }),
    output: transcriptSchema,
    async run(work, { id, after }) {
      const { items } = work;
      const { id: known, state } = await liveStatusOf(work, await items.require(id));
      const entries = await items.store.transcript(known, Math.max(after, -MAX_ENTRIES), MAX_ENTRIES);

      return {
        entries: entries.map((entry) => ({
          position: entry.position,
          at: entry.at,
          agent: entry.agent,
          kind: entry.kind,
          text: textOf(entry),
        })),
        position: entries.at(-1)?.position ?? Math.max(0, after),
        state,
      };
    },
  }),

  workReport: operation({
    summary: "Read what became of each agent's changes, and what they cost",
    role: 'viewer',
    input: z.strictObject({ refresh }),
    output: z.object({ agents: z.array(agentReportSchema) }),
    async run(work, input, caller) {
      if (input.refresh) {
        await catchUp(work, caller);
        // A folder that is no repository has no team.
        const sources = await work.openSources().catch(() => undefined);
        if (sources) await fetchRecords(work, sources);
      }
      return { agents: reportOf(await teamContributions(work)) };
    },
  }),

  addItem: operation({
    summary: "Make a backlog item of a person's words",
    role: 'operator',
    input: z.strictObject({ text }),
    output: z.object({ id: z.string() }),
    async run(work, { text }) {
      const [{ backlog }, { mask }] = await Promise.all([work.openSources(), secretsOf(work)]);
      return { id: await backlog.add(mask(text)) };
    },
  }),

  reply: operation({
    summary: 'Answer a question, ask for changes, or guide a stuck item',
    role: 'operator',
    input: z.strictObject({
      id,
      revision,
      text,
      key: nameSchema.optional().describe('A reply under a key that was used before changes nothing.'),
    }),
    output: itemStatusSchema,
    async run(work, { text, key, ...input }, caller) {
      const item = await work.items.require(input.id);
      const isRepeated =
        key && item.messages.some((message) => message.type === 'replied' && message.key === key);
      return isRepeated
        ? statusOf(item)
        : give(work, input, caller, { type: 'replied', source: 'person', by: caller.by, text, key });
    },
  }),

  merge: operation({
    summary: 'Check items on top of main, in turn, and merge those that are green',
    role: 'operator',
    input: z.strictObject({ items: z.array(z.strictObject({ id, revision })).min(1).max(1000) }),
    output: z.object({ results: z.array(mergeResultSchema) }),
    async run(work, input, { by, signal }) {
      requirePerson('merge a change');
      const orders = await Promise.all(
        input.items.map(async ({ id, revision }) => ({
          id: (await work.items.require(id)).id,
          ifRevision: revision,
          person: { by },
        })),
      );

      return withPorts(work, async (ports) => {
        const fault = await ports.sandbox.probe();
        if (fault) throw new FormicaryError('preflight_failed', fault, '');

        const reconciler = new Reconciler(ports, { mayUpdate: true, signal });
        await reconciler.fetch();
        return { results: await mergeAll(ports, reconciler, orders, signal) };
      });
    },
  }),

  approveItem: operation({
    summary: 'Waive the objection that an item is stuck on',
    role: 'operator',
    input: order,
    output: itemStatusSchema,
    run: (work, input, caller) =>
      give(work, input, caller, { type: 'approved', by: caller.by, note: input.note }),
  }),

  reassignItem: operation({
    summary: 'Give an agent one attempt at an item',
    role: 'operator',
    input: order.extend({ agent: nameSchema }),
    output: itemStatusSchema,
    run(work, input, caller) {
      const agent = leaderNamed(rolesOf(readSettings(work.project)), input.agent);
      return give(work, input, caller, { type: 'reassigned', agent, by: caller.by, note: input.note });
    },
  }),

  rejectItem: operation({
    summary: "Drop an item's change as a bad one",
    role: 'operator',
    input: order,
    output: itemStatusSchema,
    run: (work, input, caller) =>
      give(work, input, caller, { type: 'dropped', cause: 'rejected', by: caller.by, note: input.note }),
  }),

  cancelItem: operation({
    summary: 'Stop the work on an item, with no verdict on it',
    role: 'operator',
    input: order,
    output: itemStatusSchema,
    run: (work, input, caller) =>
      give(work, input, caller, { type: 'dropped', cause: 'cancelled', by: caller.by, note: input.note }),
  }),

  rateItem: operation({
    summary: "Report how an item's change really turned out",
    role: 'operator',
    input: order.extend({ quality: z.number().min(0).max(1) }),
    output: itemStatusSchema,
    async run(work, input, caller) {
      const taskId = judgedTaskOf(await work.items.require(input.id), input.id);
      return give(work, input, caller, {
        type: 'rated',
        taskId,
        quality: input.quality,
        by: caller.by,
        note: input.note,
      });
    },
  }),
};

function operation<In extends z.ZodObject, Out extends z.ZodType>(
  definition: Operation<In, Out>,
): Operation<In, Out> {
  return definition;
}

/** Most calls only read, and need not load the agents and the check. */
const withPorts: typeof import('./wiring.js').withPorts = async (work, use) =>
  (await import('./wiring.js')).withPorts(work, use);

function secretsOf({ project }: ProjectWork): Promise<Secrets> {
  return knownSecrets(project, existsSync(project.settingsFile) ? readSettings(project) : {});
}

/** Stores an order, and does what follows from it at no cost. One that ends the item waits until its agents have stopped. */
async function give(
  work: ProjectWork,
  about: { id: string; revision?: number },
  { signal }: Caller,
  input: Input,
): Promise<ItemStatus> {
  requirePerson('rule on an item');
  const { items, note } = work;
  const { id } = await items.require(about.id);

  return withPorts(work, async (ports) => {
    const masked = ports.sandbox.secrets.maskAll(input);
    const item = await giveOutsideMerge(work, id, { ...masked, ifRevision: about.revision }, { signal });
    const perform = async () => {
      for (const failure of await performEffects(ports, id)) note(`${id}: ${failure}`);
    };

    const unlock = await items.tryLock(id);
    if (unlock) await perform().finally(unlock);
    else if (isOver(item)) await items.whileLocked(id, signal, perform);
    return statusOf(await items.get(id));
  });
}

/** Once main is being moved, an order can no longer stop the merge. It waits for the end, and then meets what came of it. */
async function giveOutsideMerge(work: ProjectWork, id: string, input: Input, caller: Caller): Promise<Item> {
  const { items } = work;
  let awaited: Item['merging'];

  for (;;) {
    const item = await items.get(id);

    if (item.state === 'in review' && item.merging && item.merging !== awaited) {
      awaited = item.merging;
      await items.whileLocked(id, caller.signal, async () => {});
      await catchUp(work, caller);
    } else {
      const given = await items.giveIfUnchanged(item, input);
      if (given) return given;
    }
  }
}

/** What is stored is shown all the same where this fails. */
async function catchUp(work: ProjectWork, { signal }: Caller): Promise<void> {
  if ((await work.items.all()).length === 0) return;

  await withPorts(work, async (ports) => {
    const reconciler = new Reconciler(ports, { mayUpdate: false, signal });
    if (!(await reconciler.fetch())) work.note('The remote did not answer, so this may be out of date.');
    await reconciler.reconcile();
  }).catch((error) => work.note(`This may be out of date. ${messageOf(error)}`));
}

async function liveStatusOf({ items }: ProjectWork, item: Item): Promise<ItemStatus> {
  if (item.state !== 'running') return statusOf(item);
  if (await items.isLocked(item.id)) return statusOf(item, await items.store.latestEntry(item.id));

  // Its process has died, unless it has just finished.
  const latest = await items.get(item.id);
  return latest.seq === item.seq
    ? { ...statusOf(item), state: 'queued', why: 'It was interrupted.' }
    : statusOf(latest);
}

/** The task that was named, or else that of the latest delivery or of the attempt that the item is stuck on. */
function judgedTaskOf({ id, state, deliveries, attempts }: Item, mention: string): string {
  const named = attempts.find(({ taskId }) => taskId === mention);
  const taskId = (named ?? (state === 'stuck' ? attempts.at(-1) : (deliveries.at(-1) ?? attempts.at(-1))))
    ?.taskId;
  if (taskId && state !== 'running') return taskId;

  throw new FormicaryError('wrong_state', `${id} has no change to rate.`, `It is ${state}.`, { id });
}

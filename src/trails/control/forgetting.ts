import { DAY_MS } from '../../base/time.js';
import { streams } from '../facts.js';
import type { Forgetting } from '../inputs.js';
import { mentionsOf } from '../lessons/lessons.js';
import type { Scope } from '../scope.js';
import type { Selection } from '../store.js';
import { latestTasks } from './history.js';
import { retire } from './steering.js';

const SWEEP_INTERVAL_MS = 3_600_000;

/** Erases tasks and all that was learned from them. The catalogue stays, and so do pins unless `all` is set. */
export async function forget(scope: Scope, what: Forgetting): Promise<{ tasks: number }> {
  if ('capability' in what) return forgetCapability(scope, what.capability);

  const { name, around } = scope;
  const filter = {
    ...('taskId' in what && { task: what.taskId }),
    ...('user' in what && { user: what.user }),
  };
  const open = await around.store.streams(streams.open(name));
  const names = [
    ...open,
    ...(await streamsOfTasks(scope)),
    streams.texts(name),
    ...('all' in what ? [streams.pins(name), streams.dismissals(name)] : []),
  ];

  const tasks = new Set<string | undefined>();
  for (const stream of [...open, streams.runs(name), streams.lessons(name)]) {
    for (const { task } of await around.store.read({ stream, ...filter })) if (task) tasks.add(task);
  }

  // A hint may have been asked for without the user whom its run names.
  const hints = 'user' in what ? [...tasks].map((task) => ({ stream: streams.hints(name), task })) : [];
  await rewrite(scope, [...names.map((stream) => ({ stream, ...filter })), ...hints]);
  return { tasks: tasks.size };
}

/** Erases every task that called it, and retires it, so that nothing names it until it is registered again. */
async function forgetCapability(scope: Scope, id: string): Promise<{ tasks: number }> {
  const { name, around } = scope;
  const all = await latestTasks(scope, Number.POSITIVE_INFINITY);
  const tasks = all.filter(({ calls }) => calls.some(({ capability }) => capability === id));
  const open = await around.store.streams(streams.open(name));
  const names = [...open, ...(await streamsOfTasks(scope)), streams.texts(name)];

  const erase = [
    ...tasks.flatMap((task) => names.map((stream) => ({ stream, task: task.id }))),
    ...(await mentionsOf(scope, id)),
  ];

  await retire(scope, [id]);
  await rewrite(scope, erase);
  return { tasks: new Set(erase.map(({ task }) => task)).size };
}

/** Applies the retention settings, at most once an hour. */
export async function expire(scope: Scope): Promise<void> {
  const { store, settings, now } = scope.around;
  if (Math.abs(now() - scope.sweptAt.expired) < SWEEP_INTERVAL_MS) return;
  scope.sweptAt.expired = now();

  const { textDays, runDays = Infinity } = settings.privacy;
  const texts = { stream: streams.texts(scope.name), before: now() - Math.min(textDays, runDays) * DAY_MS };
  if ((await store.read(texts)).length) await store.write({ erase: [texts], scrub: true });
  if (runDays === Infinity) return;

  // Losing a run means folding the rest again, so runs go a whole day at a time.
  const before = Math.floor(now() / DAY_MS - runDays) * DAY_MS;
  const expired = await store.read({ stream: streams.runs(scope.name), before });
  if (expired.some(({ task }) => task)) {
    await rewrite(
      scope,
      (await streamsOfTasks(scope)).map((stream) => ({ stream, before })),
    );
  }
}

async function streamsOfTasks({ name, around: { store } }: Scope): Promise<string[]> {
  const families = [
    ...(await store.streams(streams.vectors(name))),
    ...(await store.streams(streams.turns(name))),
  ];
  return [streams.runs(name), streams.hints(name), streams.lessons(name), ...families];
}

async function rewrite({ name, around }: Scope, erase: readonly Selection[]): Promise<void> {
  const mark = { stream: streams.runs(name), at: around.now(), fact: { type: 'rewritten' } } as const;
  await around.store.write({ erase, append: [mark], scrub: true });
}

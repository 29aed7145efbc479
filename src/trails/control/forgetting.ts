import { streams } from '../facts.js';
import type { Forgetting } from '../inputs.js';
import { mentionsOf } from '../lessons/lessons.js';
import { openTasks } from '../lifecycle/buffer.js';
import { runEntry } from '../record.js';
import { type LoggedRun, runsIn } from '../runs.js';
import type { Scope } from '../scope.js';
import type { Change, Entry, Selection, Written } from '../store.js';
import { storedHints } from './history.js';
import { pinEntry, retire } from './steering.js';

/** Erases what is asked for and all that was learned from it, and counts the tasks that this touched. */
export async function forget(scope: Scope, what: Forgetting): Promise<{ tasks: number }> {
  if ('all' in what) return forgetAll(scope);

  // Erasing drops the snapshot, so it is loaded before and saved after.
  const foldedSeq = await scope.settle();
  const forgotten =
    'capability' in what
      ? await forgetCapability(scope, what.capability)
      : await forgetTasks(scope, 'user' in what ? { user: what.user } : { task: what.taskId }, foldedSeq);

  await scope.settle({ save: true });
  return forgotten;
}

/** The catalogue stays. */
async function forgetAll(scope: Scope): Promise<{ tasks: number }> {
  const { name } = scope;
  const tasks = await tasksSelected(scope, {});
  const names = [...(await allStreamsOfTasks(scope)), streams.pins(name), streams.dismissals(name)];

  await rewrite(scope, { erase: names.map((stream) => ({ stream })) });
  return { tasks: tasks.length };
}

type Filter = Pick<Selection, 'task' | 'user'>;

async function forgetTasks(scope: Scope, filter: Filter, foldedSeq: number): Promise<{ tasks: number }> {
  const { name, around } = scope;
  const tasks = await tasksSelected(scope, filter);
  const [firstRun] = await around.store.read({ stream: streams.runs(name), ...filter });

  const erase = [
    ...(await allStreamsOfTasks(scope)).map((stream) => ({ stream, ...filter })),
    // A hint may have been asked for without the user whom its run names.
    ...tasks.map((task) => ({ stream: streams.hints(name), task })),
  ];
  // A task that was open just now may have become a run since.
  await rewrite(scope, { erase }, firstRun?.seq ?? foldedSeq + 1);
  return { tasks: tasks.length };
}

/**
 * Takes a capability out of every task, pin and lesson, and retires it. What a task taught about others stays, so
 * a task goes whole only if it called nothing else, or is still open.
 */
async function forgetCapability(scope: Scope, id: string): Promise<{ tasks: number }> {
  const { name, around } = scope;
  const stream = streams.runs(name);
  const calledIt = ({ capability }: { capability: string }) => capability === id;
  await retire(scope, [id]);

  for (;;) {
    const open = (await openTasks(scope)).filter(
      ({ task }) => task.calls.some(calledIt) || task.loaded.has(id),
    );
    const { runs, end } = runsIn(await around.store.read({ stream }));
    const touched = runs.filter(({ calls, unused }) => calls.some(calledIt) || unused?.includes(id));
    const isEmptied = ({ calls }: LoggedRun) => calls.length > 0 && calls.every(calledIt);

    const whole = [...open.map(({ task }) => task), ...touched.filter(isEmptied)];
    const names = await allStreamsOfTasks(scope);
    const hinted = [...(await storedHints(scope))].filter(([, { route }]) => route.includes(id));
    const pins = (await scope.pins()).filter(({ capabilities }) => capabilities.includes(id));
    const lessons = await mentionsOf(scope, id);

    const erase = [
      ...whole.flatMap((task) => names.map((stream) => ({ stream, task: task.id }))),
      ...touched.map((run) => ({ stream, task: run.id })),
      ...hinted.map(([task]) => ({ stream: streams.hints(name), task })),
      ...pins.map((pin) => ({ stream: streams.pins(name), task: pin.name })),
      ...lessons,
    ];
    const append = [
      ...touched.filter((run) => !isEmptied(run)).map((run) => entryWithout(scope, run, id)),
      ...pins
        .map((pin) => ({ ...pin, capabilities: pin.capabilities.filter((each) => each !== id) }))
        .flatMap((pin) => (pin.capabilities.length ? pinEntry(scope, pin) : [])),
    ];

    const fromSeq = 1 + touched.reduce((seq, { cursor }) => Math.min(seq, cursor.afterSeq), end.afterSeq);
    const written = await rewrite(scope, { expect: { stream, seq: end.afterSeq }, erase, append }, fromSeq);
    const tasks = new Set([
      ...[...whole, ...touched].map((task) => task.id),
      ...lessons.map(({ task }) => task),
    ]);
    if (written.kind === 'written') return { tasks: tasks.size };
  }
}

/** It is dated, so that it keeps its place among the runs. */
function entryWithout(scope: Scope, { user, cursor, ...run }: LoggedRun, id: string): Entry {
  const calls = run.calls.filter(({ capability }) => capability !== id);
  const unused = run.unused?.filter((each) => each !== id);
  return runEntry(scope, { ...run, calls, unused }, { user, dated: true });
}

async function tasksSelected({ name, around: { store } }: Scope, filter: Filter): Promise<string[]> {
  const tasks = new Set<string>();

  for (const stream of [
    ...(await store.streams(streams.open(name))),
    streams.runs(name),
    streams.lessons(name),
  ]) {
    for (const { task } of await store.read({ stream, ...filter })) if (task) tasks.add(task);
  }
  return [...tasks];
}

/** Where finished tasks leave entries, their texts aside. */
export async function streamsOfTasks({ name, around: { store } }: Scope): Promise<string[]> {
  const families = [
    ...(await store.streams(streams.vectors(name))),
    ...(await store.streams(streams.turns(name))),
  ];
  return [
    streams.runs(name),
    streams.hints(name),
    streams.lessons(name),
    streams.unhinted(name),
    ...families,
  ];
}

async function allStreamsOfTasks(scope: Scope): Promise<string[]> {
  const open = await scope.around.store.streams(streams.open(scope.name));
  return [...open, ...(await streamsOfTasks(scope)), streams.texts(scope.name)];
}

/** Changes the past, and tells every process to fold it again from `fromSeq` on. */
export function rewrite({ name, around }: Scope, change: Change, fromSeq = 0): Promise<Written> {
  const mark = {
    stream: streams.runs(name),
    at: around.now(),
    fact: { type: 'rewritten', fromSeq },
  } as const;
  return around.store.write({ ...change, append: [...(change.append ?? []), mark], scrub: true });
}

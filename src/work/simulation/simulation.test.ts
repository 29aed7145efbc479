import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fold } from '../apply.js';
import { Budget } from '../budget.js';
import { totalUsd } from '../item.js';
import { mergeAll } from '../merge.js';
import { Reconciler } from '../reconcile.js';
import { effectsOf } from '../step.js';
import { Supervisor } from '../supervisor.js';
import { newClone, newProcess, newWorld } from './world.fixture.js';

// No real time passes, so that a seed always gives the same run.
vi.mock('node:timers/promises', async (original) => {
  const timers = await original();
  return { ...timers, setTimeout: () => timers.setImmediate() };
});

/** Each has ten items. `npm run simulate` runs many more. */
const WORLDS = Number(process.env.SIMULATED_WORLDS ?? 40);
const FIRST_SEED = Number(process.env.PROPERTY_SEED ?? 1);
const ITEMS = 10;
const STORMY_TURNS = 60;
const CRASH_CHANCE = 0.002;
const never = new AbortController().signal;

/** Runs `work` in a new process. A crash is expected, and no other error is. */
async function work(world, clone, { capUsd, ...orders }) {
  const process = newProcess(world, clone, CRASH_CHANCE);
  const budget = new Budget(capUsd);
  const usual = {
    maxItems: Infinity,
    parallel: 2,
    autoMerge: false,
    signal: never,
    preflight: async () => undefined,
  };

  await new Supervisor(process.ports, { ...usual, ...clone.habits, ...orders, budget })
    .run()
    .catch((error) => {
      if (process.isAlive) throw error;
    });

  if (process.spentUsd > budget.capUsd + 1e-6)
    world.breaches.push(`${process.spentUsd} was spent of ${capUsd}`);
  if (process.isAlive && Math.abs(process.spentUsd - budget.spentUsd) > 1e-6) {
    world.breaches.push(`${process.spentUsd} was spent, and ${budget.spentUsd} reported`);
  }
  clone.spentUsd += process.spentUsd;
}

/** A watcher that is started again, under a new cap, whenever it dies or is interrupted. */
async function watch(world, clone) {
  while (world.isStormy) {
    const interrupt = new AbortController();
    const wait = async () => {
      await world.nextNews;
      if (!world.isStormy || world.happens(0.05)) interrupt.abort();
    };
    await work(world, clone, { capUsd: 0.5 + world.random() * 8, watch: wait, signal: interrupt.signal });
  }
}

async function merge(world, clone, { id }) {
  const process = newProcess(world, clone, CRASH_CHANCE * 5);
  const reconciler = new Reconciler(process.ports, { mayUpdate: true, signal: never });

  await reconciler
    .fetch()
    .then(() => mergeAll(process.ports, reconciler, [{ id, person: { by: 'someone' } }], never))
    .catch((error) => expect(process.isAlive, error.stack).toBe(false));
}

async function reply(world, clone, { id, pullRequest, state }) {
  const text = world.count('reply');
  clone.replies.push({ id, text });

  if (pullRequest && state === 'in review' && world.random() < 0.5)
    world.forge.people.comment(pullRequest, text);
  else await clone.items.give(id, { type: 'replied', source: 'person', text });
}

/** One thing that people, CI or the network do. */
async function act(world, clone) {
  const { git, backlog, pick } = world;
  const items = await clone.items.all();
  const inState = (...states) => pick(items.filter(({ state }) => states.includes(state)));
  const onMain = (change) =>
    git.moveMain(git.commit(change({ ...git.filesOf(git.remote.main) }), [git.remote.main]));
  const given = (item, deed) => item && deed(item);

  const deeds = [
    () => given(inState('asking', 'stuck'), (item) => reply(world, clone, item)),
    () => given(inState('in review', 'running', 'paused'), (item) => reply(world, clone, item)),
    () => given(inState('in review'), (item) => merge(world, clone, item)),
    () => given(inState('in review'), (item) => merge(world, clone, item)),
    () =>
      given(
        inState('stuck'),
        ({ id, cause }) => cause.approvable && clone.items.give(id, { type: 'approved' }),
      ),
    () => given(inState('stuck'), ({ id }) => clone.items.give(id, { type: 'reassigned', agent: 'dear' })),
    () =>
      given(inState('in review'), ({ pullRequest }) => pullRequest && world.forge.people.goRed(pullRequest)),
    () => onMain((files) => ({ ...files, [pick(['shared', 'other'])]: world.count('move of main') })),
    () =>
      given(inState('in review', 'running'), ({ id, branch }) => {
        const tip = branch && clone.local.branches.get(id);
        if (!tip) return;

        world.edits.push(world.count('commit by hand'));
        clone.local.branches.set(id, git.commit({ ...git.filesOf(tip), [world.edits.at(-1)]: id }, [tip]));
      }),
    () =>
      world.happens(0.3) &&
      given(inState('merged'), ({ id }) => {
        if (backlog.get(id).status !== 'done') return;

        onMain((files) => Object.fromEntries(Object.entries(files).filter(([, text]) => text !== id)));
        backlog.revert(id, git.remote.main, world.count('revert'));
        // A real backlog learns of a revert from main as its clone has it.
        for (const { local } of world.clones) local.main = git.remote.main;
      }),
    () =>
      world.happens(0.2) &&
      given(inState('in review', 'stuck'), ({ id }) =>
        clone.items.give(id, { type: 'dropped', cause: 'rejected' }),
      ),
    () => setOnline(clone, !world.happens(0.3)),
  ];
  await pick(deeds)();
}

function setOnline(clone, isOnline) {
  clone.isOnline = isOnline;
  clone.backlog[isOnline ? 'goOnline' : 'goOffline']();
}

async function simulate(seed) {
  const world = newWorld(seed);
  const clones = ['one', 'two'].map((name) => {
    const habits = { pr: world.random() < 0.5, stack: world.random() < 0.5 };
    return Object.assign(newClone(world, name), { habits, replies: [], spentUsd: 0 });
  });

  world.clones = clones;

  const ids = [];
  for (let count = 0; count < ITEMS; count++) {
    const dependsOn = ids.length > 0 && world.happens(0.2) ? [world.pick(ids)] : [];
    ids.push(world.backlog.add({ dependsOn, files: world.happens(0.2) ? ['shared'] : [] }));
  }

  let wake;
  const news = () => {
    wake?.();
    vi.advanceTimersByTime(250);
    world.now += 10_000;
    world.nextNews = new Promise((resolve) => (wake = resolve));
  };

  news();
  const watchers = clones.map((clone) => watch(world, clone));
  for (let turn = 0; turn < STORMY_TURNS && world.breaches.length === 0; turn++) {
    for (let waits = world.random() * 40; waits > 0; waits--) await nextTurn();
    await act(world, world.pick(clones));
    news();
  }

  world.isStormy = false;
  news();
  world.nextNews = undefined;
  await Promise.all(watchers);

  // Now nothing fails, and people answer and merge all that waits for them.
  for (let before = -1, version = 0, passes = 1; version !== before; passes++) {
    [before, version] = [version, 0];

    for (const clone of clones) {
      setOnline(clone, true);
      await work(world, clone, {});

      for (const item of await clone.items.all()) {
        if (item.state === 'in review') await merge(world, clone, item);
        if (item.state === 'asking' || item.state === 'stuck') await reply(world, clone, item);
      }
      version += await clone.items.version();
    }
    if (passes > 10 * ITEMS) world.breaches.push('the items never came to rest');
    if (world.breaches.length > 0) break;
  }
  return { world, clones, ids };
}

/** Between an attempt that was finished and the next that was paid for, something must have called for another. */
function paidAgain(events) {
  const callsForAnother = ['rejected', 'replied', 'asked', 'reassigned', 'queued', 'requeued'];
  const runs = new Set();
  let isFinished = false;

  return events.some((event) => {
    if (event.type === 'finished') isFinished = true;
    if (callsForAnother.includes(event.type)) isFinished = false;

    const isNewAttempt = event.type === 'spent' && event.purpose === 'attempt' && !runs.has(event.run);
    runs.add(event.run);
    return isNewAttempt && isFinished;
  });
}

async function expectAllWell({ world, clones, ids }) {
  const { git, backlog } = world;
  const main = git.filesOf(git.remote.main);
  const logs = (await Promise.all(clones.map(({ items }) => items.all()))).flat();
  expect(world.breaches).toEqual([]);

  const waitsForMerge = (id, other) =>
    backlog.get(other).status === 'in review' &&
    backlog.get(other).files.some((file) => backlog.get(id).files.includes(file));

  // What a person has dropped stays open, and so does all that builds on it or waits for that.
  const below = (id) => [
    ...backlog.get(id).dependsOn,
    ...(logs.some((item) => item.id === id) ? [] : ids.filter((other) => waitsForMerge(id, other))),
    ...logs.flatMap((item) => (item.id === id && (item.branch ?? item.round?.start)?.onto) || []),
  ];
  const isOpen = (id) =>
    backlog.get(id).status !== 'done' && (backlog.get(id).wasDropped || isBlocked({ id }));
  const isBlocked = ({ id }) => below(id).some(isOpen);
  for (const id of ids.filter((each) => !isOpen(each))) expect(backlog.get(id).status, id).toBe('done');

  for (const clone of clones) {
    for (const item of await clone.items.all()) {
      const events = await clone.store.history(item.id);
      const reviews = item.reviews.map(({ commit, agent }) => commit + agent);

      if (!isBlocked(item)) expect(['merged', 'dropped'], item.id).toContain(item.state);
      expect(item.state, item.id).not.toBe('running');
      expect(effectsOf(item), item.id).toEqual([]);
      expect(fold(item.id, events)).toEqual(item);
      expect(paidAgain(events), item.id).toBe(false);
      expect(new Set(reviews).size).toBe(reviews.length);
      for (const { type } of events) world.count(type);

      const replies = item.state === 'merged' ? clone.replies.filter(({ id }) => id === item.id) : [];
      const isOursOnMain = !logs.some(
        (other) => other.id === item.id && other !== item && other.state === 'merged',
      );
      if (isOursOnMain)
        expect(
          replies.filter(({ text }) => !main[text]),
          item.id,
        ).toEqual([]);
    }

    // A crash may leave an estimate of what was never spent, or come just before a reading is stored.
    const loggedUsd = totalUsd((await clone.items.all()).flatMap(({ costs }) => Object.values(costs)));
    expect(loggedUsd).toBeGreaterThanOrEqual(clone.spentUsd - 0.65 * (world.counts.crashes ?? 0) - 1e-6);
    expect(await clone.councilStore.list({ status: 'running' })).toEqual([]);
  }

  const tips = [
    git.remote.main,
    ...clones.flatMap(({ local }) => [...local.kept.values(), ...local.branches.values()]),
  ];
  const commits = new Set(tips.flatMap((tip) => [...git.ancestorsOf(tip)]));
  const kept = new Set([...commits].flatMap((commit) => Object.keys(git.filesOf(commit))));
  expect(world.edits.filter((file) => !kept.has(file))).toEqual([]);
}

test(`${WORLDS * ITEMS} items come to rest through crashes, replies, a moving main and two watchers`, {
  timeout: WORLDS * 20_000,
}, async () => {
  const totals = {};
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());

  for (let seed = FIRST_SEED; seed < FIRST_SEED + WORLDS; seed++) {
    try {
      const ended = await simulate(seed);
      await expectAllWell(ended);

      for (const [what, count] of Object.entries(ended.world.counts))
        totals[what] = (totals[what] ?? 0) + count;
      for (const { store, councilStore } of ended.clones)
        await Promise.all([store.close(), councilStore.close()]);
    } catch (error) {
      error.message = `With PROPERTY_SEED=${seed}: ${error.message}`;
      throw error;
    }
  }

  if (process.env.SIMULATED_WORLDS) console.log(totals);
  for (const what of [
    'crashes',
    'reply',
    'move of main',
    'revert',
    'provider faults',
    'asked',
    'stuck',
    'paused',
    'drafted',
    'merged',
  ]) {
    expect(totals[what], what).toBeGreaterThan(WORLDS / 10);
  }
});

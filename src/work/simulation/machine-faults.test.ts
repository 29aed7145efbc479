import { expect, test } from 'vitest';
import { FormicaryError } from '../../base/errors.js';
import { Budget } from '../budget.js';
import { diskFull } from '../machine-faults.js';
import { Supervisor } from '../supervisor.js';
import { newClone, newProcess, newWorld } from './world.fixture.js';

/** One item in a world where nothing fails by chance. */
function calmWorld() {
  const world = Object.assign(newWorld(1), { isStormy: false });
  const id = world.backlog.add();
  const clone = newClone(world, 'one');
  const { ports } = newProcess(world, clone, 0);

  const orders = {
    maxItems: 1,
    parallel: 1,
    signal: new AbortController().signal,
    preflight: async () => undefined,
  };
  const work = async (more) => {
    await new Supervisor(ports, { ...orders, budget: new Budget(9), ...more }).run();
    return clone.items.get(id);
  };
  return { world, clone, ports, work };
}

/** Makes the first call that `isMeant` throw, as on a disk that is full for a moment. */
function failOnce(port, method, isMeant = () => true) {
  const real = port[method].bind(port);

  port[method] = async (...given) => {
    if (!isMeant(...given)) return real(...given);
    port[method] = real;
    throw diskFull('/');
  };
}

const attemptsPaid = ({ costs }) =>
  Object.values(costs).filter(({ purpose }) => purpose === 'attempt').length;

test.each(['finished', 'reviewed'])(
  'a result that cannot be stored at once waits for room: %s',
  async (type) => {
    const { world, clone, work } = calmWorld();
    failOnce(clone.store, 'append', (_, __, events) => events.some((event) => event.type === type));

    const item = await work();

    expect([item.state, attemptsPaid(item), world.edits.length]).toEqual(['in review', 1, 1]);
  },
);

test('a check that meets a full disk pauses the item, blames nobody, and is made again for nothing', async () => {
  const { ports, work } = calmWorld();
  const { checker } = ports;
  ports.checker = { check: (change) => checker.check(change) };
  failOnce(ports.checker, 'check');

  expect(await work()).toMatchObject({ state: 'paused', rejections: [] });

  const item = await work();
  expect([item.state, attemptsPaid(item)]).toEqual(['in review', 1]);
});

test('a watcher outlasts a store that is away, and offers a merge by rule again after a fault', async () => {
  const { world, clone, ports, work } = calmWorld();
  await work();

  const { checker } = ports;
  ports.checker = { run: (...given) => checker.run(...given) };
  failOnce(ports.checker, 'run');

  const stop = new AbortController();
  const { readSince } = clone.store;
  const away = () => Promise.reject(new FormicaryError('store_unavailable', 'It is away.', ''));
  let looks = 0;

  const watch = async () => {
    world.now += 60_000;
    clone.store.readSince = ++looks === 1 ? away : readSince;
    if (looks === 3) stop.abort();
  };

  expect(await work({ autoMerge: true, watch, signal: stop.signal })).toMatchObject({ state: 'merged' });
});

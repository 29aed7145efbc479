import { expect, test, vi } from 'vitest';
import {
  bystander,
  councilOf,
  decide,
  leadersOf,
  never,
  reviewer,
  storePath,
  task,
  worker,
} from '../../test/support/council.js';

const chain = [
  { id: 'b', capability: 'coding', dependsOn: ['a'] },
  { id: 'a', capability: 'coding' },
];

test('a task without subtasks is one subtask', async () => {
  const decision = await decide([worker('a')], {}, { description: 'Say hello' });

  expect(decision).toMatchObject({
    status: 'committed',
    subtasks: [{ id: 'work', leader: 'a', output: 'a' }],
  });
});

test('a planner splits a task, and a plan with a cycle leaves it whole', async () => {
  const splitInto = async (subtasks) => {
    const agents = [worker('a'), bystander('planner', { plan: () => ({ subtasks }) })];
    const decision = await decide(agents, { policy: { planner: 'Planner' } }, { description: 'Ship it' });
    return decision.subtasks.map(({ id }) => id);
  };

  expect(await splitInto(chain)).toEqual(['b', 'a']);
  expect(await splitInto([{ id: 'a', capability: 'coding', dependsOn: ['a'] }])).toEqual(['work']);
});

test('a dependant waits for its inputs, and gets them', async () => {
  const execute = ({ subtask, inputs }) => ({ output: { id: subtask.id, inputs } });

  const { subtasks } = await decide([worker('w', 0.8, { execute })], {}, task('t1', { subtasks: chain }));

  expect(subtasks[0].output).toEqual({ id: 'b', inputs: { a: { id: 'a', inputs: {} } } });
});

test('independent subtasks run at the same time', async () => {
  let running = 0;
  const execute = async () => {
    running += 1;
    await vi.waitUntil(() => running === 2, { timeout: 20_000 });
    return { output: 'met' };
  };
  const subtasks = ['a', 'b'].map((id) => ({ id, capability: 'coding' }));

  expect((await decide([worker('w', 0.8, { execute })], {}, task('t1', { subtasks }))).status).toBe(
    'committed',
  );
});

test('a rejected attempt goes to another leader, with the reasons and a new key', async () => {
  const execute = vi.fn(({ attempt }) => ({ output: attempt }));
  const check = ({ output }) => ({ ok: output === 2, reason: 'Three tests fail.' });

  const decision = await decide([worker('a', 0.9, { execute }), worker('b', 0.5, { execute })], { check });
  const [[first], [second]] = execute.mock.calls;

  expect(leadersOf(decision)).toEqual(['a', 'b']);
  expect(decision.subtasks).toMatchObject([{ leader: 'b', support: ['a'], output: 2 }]);
  expect(second.feedback).toEqual(['Three tests fail.']);
  expect(second.idempotencyKey).not.toBe(first.idempotencyKey);
});

test('nobody reviews their own work', async () => {
  const review = vi.fn(() => ({ approved: true }));

  await decide([worker('a', 0.8, { review }), reviewer('b', true)], { quorum: 'unanimous' });

  expect(review).not.toHaveBeenCalled();
});

test('a quorum that could never be met is refused before anyone is asked', async () => {
  const bid = vi.fn();
  const council = await councilOf([worker('a', 0.8, { bid, review: () => ({ approved: true }) })], {
    quorum: 'majority',
  });

  await expect(council.submit(task())).rejects.toMatchObject({ code: 'quorum_unreachable' });
  expect(bid).not.toHaveBeenCalled();
  expect(await council.list()).toEqual([]);
});

test('agents that answer at once never wait for a deadline', async () => {
  const hour = 3_600_000;
  const policy = { timeoutsMs: { bid: hour, negotiate: hour, execute: hour, review: hour } };

  const decision = await decide([worker('a'), worker('b'), reviewer('c', true)], {
    quorum: 'majority',
    policy,
  });

  expect(decision.status).toBe('committed');
});

test('one id gives one deliberation, also from two councils on one store', async () => {
  const execute = vi.fn(() => ({ output: 'once' }));
  const path = storePath();
  const one = await councilOf([worker('a', 0.8, { execute })], { path });
  const two = await councilOf([worker('a', 0.8, { execute })], { path });

  const [first, ...others] = await Promise.all([one.submit(task()), one.submit(task()), two.submit(task())]);

  expect([...others, await two.submit(task())]).toEqual([first, first, first]);
  expect(execute).toHaveBeenCalledTimes(1);
  expect((await two.reputation('a')).attempts).toBe(1);
  await expect(one.submit(task('t1', { description: 'Other work' }))).rejects.toMatchObject({
    code: 'task_id_taken',
  });
});

test.each(['the same', 'another'])(
  'cancelling from %s council aborts the agent, and its late result changes nothing',
  async (which) => {
    let request;
    const execute = (given) => {
      request = given;
      return new Promise((resolve) =>
        given.signal.addEventListener('abort', () => resolve({ output: 'late' })),
      );
    };
    const path = storePath();
    const council = await councilOf([worker('a', 0.8, { execute })], { path });
    const submitted = council.submit(task());
    await vi.waitUntil(() => request, { timeout: 20_000 });

    await (which === 'another' ? await councilOf([], { path }) : council).cancel('t1');

    expect(await submitted).toMatchObject({ status: 'cancelled', subtasks: [{ output: undefined }] });
    expect(request.signal.aborted).toBe(true);
    expect((await council.decision('t1')).status).toBe('cancelled');
    expect((await council.reputation('a')).attempts).toBe(0);
  },
);

test('cancelling a committed task changes nothing, and an unknown one is refused', async () => {
  const council = await councilOf([worker('a')]);
  await council.submit(task());

  expect((await council.cancel('t1')).status).toBe('committed');
  await expect(council.cancel('t2')).rejects.toMatchObject({ code: 'unknown_task' });
});

test('closing leaves a task to be resumed on the next open, under its key', async () => {
  const path = storePath();
  const [stuck, working] = [vi.fn(never), vi.fn(() => ({ output: 'done' }))];
  const before = await councilOf([worker('a', 0.8, { execute: stuck })], { path });
  const refusal = before.submit(task()).catch((error) => error);
  await vi.waitUntil(() => stuck.mock.calls.length, { timeout: 20_000 });
  await before.close();

  const after = await councilOf([worker('a', 0.8, { execute: working })], { path });
  await vi.waitUntil(async () => (await after.decision('t1')).status === 'committed', { timeout: 20_000 });

  expect((await refusal).code).toBe('council_closed');
  expect(working.mock.calls[0][0].idempotencyKey).toBe(stuck.mock.calls[0][0].idempotencyKey);
});

test('without waiting, a task is stored at once and goes on', async () => {
  const council = await councilOf([worker('a', 0.8, { execute: never })]);

  expect((await council.submit(task(), { wait: false })).status).toBe('running');
  expect(council.running()).toEqual(['t1']);
});

test('what an agent or a caller does to its copy cannot reach the record', async () => {
  const review = (request) => {
    request.output.lines.push('forged');
    return { approved: true };
  };
  const author = worker('a', 0.8, { execute: () => ({ output: { lines: [] } }) });
  const council = await councilOf([author, bystander('b', { review })], { quorum: 'majority' });

  expect((await council.submit(task())).subtasks[0].output).toEqual({ lines: [] });
  expect((await council.verify('t1')).ok).toBe(true);
});

test('argument values of tool calls are never stored', async () => {
  const calls = [{ capability: 'login', ok: true, args: { password: 'hunter2' } }];
  const council = await councilOf([worker('a', 0.8, { execute: () => ({ output: 1, calls }) })]);
  await council.submit(task());

  expect(await council.export('t1')).toContain('"password": null');
});

test('the leader gets the hint, and works without one where the hint fails', async () => {
  const agents = [worker('a', 0.8, { execute: ({ hint }) => ({ output: hint }) })];
  const outputWith = async (hint) => (await decide(agents, { hint })).subtasks[0].output;

  expect(await outputWith(({ leader }) => `for ${leader.id}`)).toBe('for a');
  expect(await outputWith(() => Promise.reject(new Error('locked')))).toBe(null);
});

test.each([
  [{ description: ' ' }, 'description cannot be ""'],
  [{ description: 'x'.repeat(100_001) }, 'at most 100000 characters'],
  [task('t', { subtasks: [chain[0]] }), 'Name one of the subtasks: b'],
  [task('t', { subtasks: [chain[1], chain[1]] }), 'Give each subtask its own id'],
  [task('t', { subtasks: [chain[0], { ...chain[1], dependsOn: ['b'] }] }), 'break the cycle'],
])('bad task %# is refused with its cause', async (input, message) => {
  await expect(decide([worker('a')], {}, input)).rejects.toThrow(message);
});

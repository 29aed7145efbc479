import { expect, test, vi } from 'vitest';
import { councilOf, leadersOf, reviewer, storePath, task, worker } from '../../test/support/council.js';
import { HOUR_MS, MINUTE_MS } from '../base/time.js';
import { AgentFailure } from './agent.js';

const refusal = (fault) =>
  vi.fn(() => Promise.reject(new AgentFailure('Refused.', { setupFault: true, fault })));

test.each(['usage_limit', 'rate_limit', 'unavailable', 'unauthorized'])(
  'a fault of kind %s costs no reputation and no round, and another agent takes the task',
  async (kind) => {
    const agents = [worker('a', 0.9, { execute: refusal({ kind }) }), worker('b', 0.5)];
    const council = await councilOf(agents, { policy: { maxRounds: 1 } });

    expect(await council.submit(task())).toMatchObject({
      status: 'committed',
      absent: [{ agent: 'a', fault: { kind } }],
    });
    expect(await council.reputation('a')).toMatchObject({ attempts: 0, score: 0.5 });
  },
);

test('an agent rests until its reset, in every process, and then leads again', async () => {
  let now = 0;
  const options = { path: storePath(), now: () => now };
  const execute = refusal({ kind: 'usage_limit', resetsAt: 5 * HOUR_MS });
  await (await councilOf([worker('a', 1, { execute }), worker('b', 0.2)], options)).submit(task());

  const council = await councilOf([worker('a', 1), worker('b', 0.2)], options);
  now = 4 * HOUR_MS;
  expect(leadersOf(await council.submit(task('t2')))).toEqual(['b']);
  expect((await council.reputation('a')).restsUntil).toBe(5 * HOUR_MS);

  now = 5 * HOUR_MS;
  expect(leadersOf(await council.submit(task('t3')))).toEqual(['a']);
});

test('with no reset named, the rest doubles with each refusal, and work that is done ends it', async () => {
  let now = 0;
  const agent = worker('a', 0.9, { execute: refusal({ kind: 'unavailable' }) });
  const council = await councilOf([agent], { now: () => now });

  const rests = [];
  for (const id of ['t1', 't2', 't3']) {
    await council.submit(task(id));
    const { restsUntil } = await council.reputation('a');
    rests.push((restsUntil - now) / MINUTE_MS);
    now = restsUntil - (id === 't3' ? 1 : 0);
  }
  expect(rests).toEqual([1, 2, 4]);

  agent.execute = () => ({ output: 'back' });
  expect((await council.submit(task('t4'))).status).toBe('committed');
  expect((await council.reputation('a')).restsUntil).toBeUndefined();
});

test('an agent that was refused as leader is not then asked to review', async () => {
  const refuse = refusal({ kind: 'rate_limit' });
  const agents = [
    worker('a', 0.9, { execute: refuse, review: refuse }),
    worker('b', 0.5),
    reviewer('r', true),
  ];

  expect((await (await councilOf(agents, { quorum: 'majority' })).submit(task())).status).toBe('committed');
  expect(refuse).toHaveBeenCalledTimes(1);
});

test('with nobody else, the task waits and says until when', async () => {
  const execute = refusal({ kind: 'usage_limit', resetsAt: Date.UTC(2030, 0, 1, 4) });

  const { detail } = await (await councilOf([worker('a', 0.9, { execute })])).submit(task());

  expect(detail).toBe('a gave no result: Refused. (until 2030-01-01 04:00 UTC)');
});

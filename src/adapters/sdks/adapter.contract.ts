import { describe, expect, test } from 'vitest';
import { startModelServer } from '../../../test/support/model-server.js';
import { memoryTrailStore } from '../../stores/memory/trail-store.js';
import { ANSWER, overriding, TASK, teach, watchedTrails, workedTask } from './shop.fixture.js';

/** What every adapter does. `driver` runs one turn of an application through the real SDK. */
export function adapterContract(driver) {
  /** An application whose client holds the history, as JSON, between turns. */
  async function application(script, stream = false) {
    const { url, requests } = await startModelServer(script);
    const say = async (options, text, history = []) =>
      JSON.parse(JSON.stringify(await driver({ url, options, history, text, stream })));

    return { say, requests };
  }

  describe.each([
    ['whole', false],
    ['streamed', true],
  ])('with %s replies', (_, stream) => {
    test('the tools, the task, each call and the tokens are reported', async () => {
      const { trails, events } = await watchedTrails();
      const { say, requests } = await application(workedTask(), stream);

      const { answer } = await say({ trails, conversation: 'chat', scope: 'acme', user: 'u1' }, TASK);

      expect(answer).toBe(ANSWER);
      expect(Boolean(requests[0].body.stream)).toBe(stream);
      expect(await trails.catalogue({ scope: 'acme' })).toContainEqual(
        expect.objectContaining({ id: 'find_order', description: 'Finds an order by its number' }),
      );
      expect(events).toMatchObject([
        { type: 'prompt', text: TASK, id: 'chat', scope: 'acme', user: 'u1' },
        { type: 'returned', capability: 'find_order', ok: true, args: { order: '1042' } },
        { type: 'returned', capability: 'old_tracker', ok: false },
        { type: 'returned', capability: 'track_parcel', ok: true },
        { type: 'delivered', tokens: 330 },
      ]);
    });

    test.each([
      ['with', 'chat'],
      ['without', undefined],
    ])('%s a conversation id, each request is a prefix of the next', async (_, conversation) => {
      const { trails } = await watchedTrails();
      await teach(trails);
      const { say, requests } = await application(
        [...workedTask(), { text: 'Nine.' }, ...workedTask()],
        stream,
      );

      const hints = [];
      const options = { trails, conversation, onTurn: ({ hint }) => hints.push(hint) };
      const first = await say(options, TASK);
      const second = await say(options, 'When do you open on Sundays?', first.history);
      const { history } = await say(options, TASK, second.history);

      expect(hints).toEqual([expect.stringContaining('track_parcel'), undefined, expect.any(String)]);
      expect(sent(requests[0]).at(-1)).toContain(escaped(hints[0]));
      expect(sent(requests[4]).at(-1)).toContain(escaped(hints[2]));
      expect(JSON.stringify(history)).not.toContain(escaped(hints[0]));

      for (const [index, next] of requests.slice(1).entries()) {
        const earlier = sent(requests[index]);
        expect(sent(next).slice(0, earlier.length)).toEqual(earlier);
      }
    });

    test('if trails fail, the call succeeds with a warning', async () => {
      const { trails } = await watchedTrails();
      await trails.close();
      const { say } = await application(workedTask(), stream);

      const warnings = [];
      const { answer } = await say({ trails, onWarning: (warning) => warnings.push(warning) }, TASK);

      expect(answer).toBe(ANSWER);
      expect(warnings[0]).toMatch(/trails failed.*closed/);
    });

    test("the model's own error reaches the caller, and nothing counts as delivered", async () => {
      const { trails, events } = await watchedTrails();
      const { say } = await application([{ status: 400, text: 'Too long' }], stream);

      await expect(say({ trails }, TASK)).rejects.toThrow(/Too long/);
      expect(events.map(({ type }) => type)).toEqual(['prompt']);
    });
  });

  describe.each([
    ['with', 'chat'],
    ['without', undefined],
  ])('%s a conversation id, a hint stays in the history', (_, conversation) => {
    test.each([
      ['a restart', (_trails, restart) => restart()],
      ['a fault in the store', (trails) => trails.close().then(() => trails)],
      ['a reset and a restart', (trails, restart) => trails.forget({ all: true }).then(restart)],
    ])('after %s', async (_, happen) => {
      const store = memoryTrailStore();
      const start = async () => (await watchedTrails({ store })).trails;
      const { say, requests } = await application([{ text: ANSWER }, { text: 'Nine.' }]);
      const options = { conversation, user: 'u1', onWarning() {} };
      const trails = await start();
      await teach(trails);

      const { history } = await say({ ...options, trails }, TASK);
      await say({ ...options, trails: await happen(trails, start) }, 'When do you open?', history);

      expect(sent(requests[0])[1]).toContain('track_parcel');
      expect(sent(requests[1]).slice(0, 2)).toEqual(sent(requests[0]));
    });
  });

  test('a route that was accepted becomes a hint, in its own scope only', async () => {
    const { trails } = await watchedTrails();
    const runs = 8;
    const { say } = await application(Array.from({ length: runs + 1 }, () => workedTask()).flat());

    let turn;
    const onTurn = (latest) => {
      turn = latest;
    };
    for (let run = 0; run < runs; run++) {
      await say({ trails, scope: 'acme', onTurn }, TASK);
      await trails.verdict({ scope: 'acme', taskId: turn.taskId, outcome: 'accepted' });
    }
    expect(turn.hint).toMatch(/find_order.*track_parcel/s);

    await say({ trails, scope: 'other', onTurn }, TASK);
    expect(turn.hint).toBeUndefined();
  });

  test('a thumbs-down that comes later finds its task', async () => {
    const { trails } = await watchedTrails();
    const { say } = await application(workedTask());

    const turns = [];
    await say({ trails, conversation: 'chat', onTurn: (turn) => turns.push(turn) }, TASK);

    const result = await trails.conversation({ id: 'chat' }).verdict('abandoned');
    expect(result).toEqual({ kind: 'recorded', taskId: turns[0].taskId });
  });

  test('two chats at once, with one prompt and no ids, keep their calls apart', async () => {
    const { trails, events } = await watchedTrails();
    const script = ({ body }) =>
      workedTask()[JSON.stringify(body).match(/"call_\d+_1"/) ? 2 : sent({ body }).length > 2 ? 1 : 0];
    const { say } = await application(script);

    await Promise.all([say({ trails }, TASK), say({ trails }, TASK)]);

    const ids = [...new Set(events.map(({ id }) => id))];
    expect(ids.map((id) => events.filter((event) => event.id === id).length)).toEqual([5, 5]);
  });

  test('if trails hang, the call goes on', async () => {
    const trails = overriding((await watchedTrails()).trails, { register: () => new Promise(() => {}) });
    const { say } = await application([{ text: ANSWER }]);

    const warnings = [];
    const { answer } = await say(
      { trails, timeoutMs: 10, onWarning: (warning) => warnings.push(warning) },
      TASK,
    );

    expect(answer).toBe(ANSWER);
    expect(warnings).toEqual([expect.stringContaining('no answer in 10 ms')]);
  });

  test('a misspelt option is refused by name', async () => {
    const { trails } = await watchedTrails();
    const { say } = await application([]);

    await expect(say({ trails, scop: 'acme' }, TASK)).rejects.toThrow('Did you mean "scope"?');
  });
}

/** A request's tools, then each of its messages, as the bytes that were sent. */
function sent({ body }) {
  return [body.tools, ...(body.messages ?? body.input)].map((part) => JSON.stringify(part));
}

function escaped(text) {
  return JSON.stringify(text).slice(1, -1);
}

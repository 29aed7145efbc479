import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { serveAgent } from '../../src/entries/agents.js';
import { verifyExport } from '../../src/entries/council.js';
import { routes } from '../../src/server/api/routes.js';
import { task, worker } from '../support/council.js';
import { BACKLOG, heldWorker, risky, served } from './served.js';

/** A client that also holds each answer to the schema that the OpenAPI document promises. */
async function checkedApi(options) {
  const server = await served(options);
  const checked = Object.entries(routes).map(([name, { output }]) => [
    name,
    async (input) => {
      const answer = await server.operator[name](input);
      output.parse(answer);
      return answer;
    },
  ]);
  return { ...server, api: Object.fromEntries(checked) };
}

describe('tasks', () => {
  it('runs a task, and gives its trace and evidence that verifies', async () => {
    const { api } = await checkedApi();
    const taskId = 'a/b c%2F?#é';

    const decision = await api.submit({ ...task(taskId), wait: true });
    expect(decision).toMatchObject({ status: 'committed', subtasks: [{ output: 'ada' }] });
    expect(await api.task({ taskId })).toEqual(decision);
    expect(await api.verify({ taskId })).toMatchObject({ ok: true });

    const { events } = await api.trace({ taskId });
    expect((await api.trace({ taskId, after: 3 })).events).toEqual(events.slice(3));

    const { pem } = await api.publicKey();
    for (const format of ['json', 'csv', 'otel']) {
      expect(verifyExport(await api.evidence({ taskId, format }), pem)).toMatchObject({ ok: true });
    }
  });

  it('answers at once unless asked to wait, and cancels', async () => {
    const { api } = await checkedApi({ agents: [heldWorker().agent] });

    expect(await api.submit(task())).toMatchObject({ status: 'running' });
    await expect(api.verify({ taskId: 't1' })).rejects.toMatchObject({ status: 409, code: 'not_sealed' });
    expect(await api.cancel({ taskId: 't1' })).toMatchObject({ status: 'cancelled' });
  });

  it('submits a task once under one key, and cancels one that waits for a person', async () => {
    const { operator: api } = await served();
    const submit = () => api.submit({ ...risky(), wait: true }, { idempotencyKey: 'k1' });

    const { id } = await submit();
    expect(await submit()).toMatchObject({ id, status: 'escalated' });
    expect(await api.cancel({ taskId: id })).toMatchObject({ status: 'cancelled' });
  });

  it('joins a task that is submitted again, and refuses another under its id', async () => {
    const { api } = await checkedApi();
    const first = await api.submit({ ...task(), wait: true });

    expect(await api.submit({ ...task(), wait: true })).toEqual(first);
    await expect(api.submit(risky('t1'))).rejects.toMatchObject({ status: 409, code: 'task_id_taken' });
  });

  it('pages the list, newest first', async () => {
    const { api } = await checkedApi();
    for (const id of ['1', '2', '3']) await api.submit({ ...task(id), wait: true });

    const first = await api.tasks({ limit: 2 });
    const second = await api.tasks({ limit: 2, before: first.next });

    expect([...first.tasks, ...second.tasks].map(({ id }) => id)).toEqual(['3', '2', '1']);
    expect(second.next).toBeUndefined();
  });

  it('settles a question', async () => {
    const speaker = (id) =>
      worker(id, 0.8, { argue: () => ({ text: `${id} says` }), vote: () => ({ for: 'bo' }) });
    const { api } = await checkedApi({ agents: ['al', 'bo', 'cy'].map(speaker) });

    const decision = await api.ask({ question: 'Tabs or spaces?', wait: true });
    expect(decision.subtasks[0].output).toBe('bo says');
  });

  it('replays without an agent', async () => {
    const { api } = await checkedApi({ agents: [worker('ada', 0.9), worker('bob', 0.2)] });
    await api.submit({ ...task(), wait: true });

    const { original, replayed } = await api.replay({ taskId: 't1', without: ['ada'] });
    expect([original, replayed].map(({ subtasks }) => subtasks[0].leader)).toEqual(['ada', 'bob']);
  });

  it('lists escalations, and takes each kind of ruling', async () => {
    const { api } = await checkedApi({ agents: [worker('ada', 0.9), worker('bob', 0.2)] });
    for (const id of ['a', 'b', 'c']) await api.submit({ ...risky(id), wait: true });
    const waiting = async () => (await api.escalations()).escalations.map(({ taskId }) => taskId);
    expect(await waiting()).toEqual(['c', 'b', 'a']);

    expect(await api.approve({ taskId: 'a', wait: true })).toMatchObject({ status: 'committed' });
    expect(await api.reject({ taskId: 'b' })).toMatchObject({ status: 'failed' });
    expect((await api.reassign({ taskId: 'c', agent: 'bob', wait: true })).subtasks[0].leader).toBe('bob');
    expect(await waiting()).toEqual(['c']);

    await expect(api.approve({ taskId: 'a' })).rejects.toMatchObject({ status: 409, code: 'wrong_state' });
    const reported = await api.reportOutcome({ taskId: 'a', quality: 0, wait: true });
    expect(reported.subtasks[0].attempts[0].truth).toBe(0);
  });
});

describe('agents', () => {
  it('have a kind, a health, a reputation and a trend', async () => {
    const gone = await serveAgent(worker('gone'), { anonymous: true });
    const others = [
      { id: 'gone', a2a: gone.url },
      { id: 'idle', skills: ['prose'], command: [process.execPath] },
    ];
    const { api } = await checkedApi({ settings: { agents: others } });
    await gone.close();
    for (const id of ['1', '2', '3']) await api.submit({ ...task(id), wait: true });

    expect((await api.agents()).agents).toMatchObject([
      { id: 'ada', kind: 'a2a', overall: { successes: 3 } },
      { id: 'gone', kind: 'a2a', health: { status: 'down' } },
      { id: 'idle', kind: 'command', health: { status: 'unknown' } },
    ]);

    const { trend } = await api.trend({ agent: 'ADA' });
    expect((await api.trend({ agent: 'ada', points: 2 })).trend).toEqual([trend[0], trend[2]]);
    expect(await api.reputation({ agent: 'ada', capability: 'coding' })).toMatchObject({ attempts: 3 });
    await expect(api.reputation({ agent: 'adda' })).rejects.toThrow('Did you mean "ada"?');
  });

  it('have their own card, with their reputation added', async () => {
    const { api } = await checkedApi();
    await api.submit({ ...task(), wait: true });

    expect((await api.card({ agent: 'ada' })).capabilities.extensions.at(-1)).toMatchObject({
      uri: 'urn:formicary:a2a:reputation:v1',
      params: { overall: { successes: 1 } },
    });
    expect((await api.nodes()).nodes).toMatchObject([{ self: true, health: 'up' }]);
    expect(await api.me()).toMatchObject({ name: 'the-operator', role: 'operator' });
  });
});

describe('trails', () => {
  it('learn, explain, pin and forget', async () => {
    const { api, services } = await checkedApi({ settings: { trails: { hints: { mode: 'show' } } } });
    const job = 'Find the failing test';
    await services.trails.register([{ id: 'grep' }, { id: 'read' }]);
    await api.record({ id: 'r', task: job, calls: [{ capability: 'grep', ok: true }], outcome: 'accepted' });

    expect((await api.graph()).edges).toContainEqual(expect.objectContaining({ from: null, to: 'grep' }));
    expect((await api.trailsReport()).runs).toBe(1);
    expect((await api.runs()).runs).toMatchObject([{ task: job }]);

    await api.pin({ name: '12', capabilities: ['read'], whenToUse: job });
    expect((await api.explain({ task: job })).pin.name).toBe('12');
    expect((await api.hint({ id: 'next', task: job })).route).toContain('read');
    expect(await api.unpin({ name: '12' })).toEqual({ removed: true });

    await expect(api.forget({})).rejects.toThrow('Give one of taskId, user, capability and all');
    expect(await api.forget({ taskId: 'the-operator/r' })).toEqual({ tasks: 1 });
    expect((await api.graph()).runs).toBe(0);
  });
});

describe('pulse', () => {
  it('says so where it is not set up', async () => {
    const { api } = await checkedApi();
    await expect(api.board()).rejects.toMatchObject({ code: 'no_backlog', message: /pulse init/ });
  });

  it('takes an idea through triage to a claimed item', async () => {
    const { api } = await checkedApi({ files: BACKLOG });
    const texts = ['<img src=x> | Dark mode', 'Export readings as CSV', 'A mobile app'];
    const ideas = [];
    for (const text of texts) ideas.push(await api.postIdea({ text }));

    expect(ideas.map(({ flagged }) => flagged)).toEqual([false, true, false]);
    expect((await api.ideas()).triage.map(({ text }) => text)).toEqual(texts);

    const { item: id } = await api.acceptIdea({ id: ideas[0].id });
    await api.rejectIdea({ id: ideas[1].id, reason: 'We have it' });
    await api.deferIdea({ id: ideas[2].id, reason: 'Later' });

    expect(await api.claim({ id })).toMatchObject({ kind: 'won', by: 'the-operator' });
    expect(await api.renew({ id })).toMatchObject({ kind: 'renewed' });
    expect(await api.board()).toMatchObject({ ready: ['FEAT-01-01'], claims: [{ id }] });
    expect((await api.digest()).inProgress).toMatchObject([{ title: texts[0] }]);

    expect(await api.release({ id })).toMatchObject({ kind: 'released' });
    expect((await api.done({ id })).id).toBe(id);
  });

  it("runs the team's commands only when an operator asks", async () => {
    const pulse = { build: 'touch ran', test: 'touch ran', fitness: { small: 'touch ran' } };
    const { api, folder } = await checkedApi({ files: BACKLOG, settings: { pulse } });

    expect((await api.gates()).notRun).toEqual(['coding', 'testing', 'release']);
    expect(existsSync(join(folder, 'ran'))).toBe(false);

    await api.runGate({ phase: 'testing' });
    expect(existsSync(join(folder, 'ran'))).toBe(true);
    expect(await api.signGate({ phase: 'analysis' })).toMatchObject({ ok: false, signedBy: [] });
  });
});

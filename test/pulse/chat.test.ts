import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { notifyTargets } from '../../src/app/webhook.js';
import { post } from '../../src/pulse/rhythm/channels.js';

/** Gives each of `answers` in turn, and then 204. */
async function service(...answers) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({ at: performance.now(), body: await json(request) });
    const [status, headers, body] = answers.shift() ?? [204];
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { posts, url: `http://127.0.0.1:${server.address().port}` };
}

function postTo(url) {
  vi.stubEnv('HOOK', url);
  onTestFinished(() => void vi.unstubAllEnvs());
  return post({ channels: { ideas: { service: 'discord', urlEnv: 'HOOK' } } }, 'ideas', 'Export the board');
}

function escalate(webhook, detail = 'Ask @everyone <!channel>') {
  const escalation = { taskId: 't1', subtaskId: 'work', reason: 'check_failed', detail, target: 'desk' };
  const decision = { task: { description: 'Round the readings' }, subtasks: [], escalations: [escalation] };
  return notifyTargets({ desk: webhook }, decision, new AbortController().signal);
}

test.each([
  ['its header', [429, { 'retry-after': '0.2' }]],
  ['its body', [429, {}, '{"retry_after": 0.2, "global": false}']],
])('a post waits as long as a 429 asks in %s, and is sent again', async (_, answer) => {
  const { url, posts } = await service(answer);

  expect(await postTo(url)).toMatchObject({ kind: 'posted' });
  expect(posts[1].body).toEqual(posts[0].body);
  expect(posts[1].at - posts[0].at).toBeGreaterThan(190);
});

test('a wait of an hour is reported, and not cut short', async () => {
  const hour = [429, { 'retry-after': '3600' }];
  const { url, posts } = await service(hour, hour);

  expect(await postTo(url)).toMatchObject({ kind: 'failed', reason: expect.stringContaining('3600 s') });
  await expect(escalate({ url })).rejects.toThrow('3600 s');
  expect(posts).toHaveLength(2);
});

test('an escalation takes the form of the service at its address, and says what waits, why and what to do', async () => {
  const { url, posts } = await service();
  await escalate({ url: `${url}/services/T0/B0/secret` });
  await escalate({ url: `${url}/api/webhooks/1/secret` }, '*'.repeat(5000));
  await escalate({ url, service: 'teams' });
  const [slack, discord, teams] = posts.map(({ body }) => body);

  const lines = [
    'Task t1 waits for a person: Round the readings',
    'Why: the check did not pass.',
    'Ask @everyone <!channel>',
    'See it with: formicary trace t1',
    'Then reassign or reject it.',
  ];
  expect(slack).toMatchObject({
    text: lines.join('\n').replace('<!channel>', '&lt;!channel&gt;'),
    mrkdwn: false,
  });
  expect(teams.attachments[0].content.body.map(({ inlines }) => inlines[0].text)).toEqual(lines);
  expect(discord).toMatchObject({
    content: expect.stringContaining(lines[3]),
    allowed_mentions: { parse: [] },
  });
  expect(discord.content.length).toBeLessThanOrEqual(2000);
});

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { formicary } from '../support/command.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { ANALYSIS, at, backlogOf, commit, git, HOUR, repository, sample } from './team.fixture.js';

const TEAM = { 'formicary.yaml': 'pulse:\n  team: [ana, ben, cem]\n' };

async function channel(service, status = 200) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push(await json(request));
    response.writeHead(status).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());

  const env = { HOOK: `http://127.0.0.1:${server.address().port}/secret` };
  const folder = temporaryFolder({
    ...backlogOf(),
    'formicary.yaml': `pulse:\n  channels:\n    ideas: { service: ${service}, urlEnv: HOOK }\n`,
  });
  vi.stubEnv('HOOK', env.HOOK);
  return { received, folder, env };
}

test('the digest is written from statuses, claims and git', async () => {
  const folder = await repository({
    ...TEAM,
    ...backlogOf('BL-1 | A | Ready', 'BL-2 | B | Ready', 'BL-3 | C | Ready', 'BL-4 | Old | Done'),
  });
  const pulse = await at(folder);
  await pulse.status({ done: 'first' });
  await pulse.status({ next: 'second', blocked: 'No server' });
  await pulse.claim('BL-1');
  await pulse.done('BL-2');
  commit(folder, 'Build C\n\nPulse-Item: BL-3', { 'c.js': '' });
  await pulse.sync();
  writeFiles(folder, {
    [`_devprocess/context/status/${new Date().toISOString().slice(0, 10)}-ben.md`]: '## Done\n\n- Typed\n',
  });

  const later = await at(folder, { now: () => Date.now() + 5 * HOUR });
  expect(await later.digest()).toMatchObject({
    statuses: expect.arrayContaining([
      expect.objectContaining({ by: 'ana', next: 'second' }),
      expect.objectContaining({ by: 'ben', done: 'Typed' }),
    ]),
    silent: ['cem'],
    inProgress: [{ id: 'BL-1', claim: { by: 'ana' } }],
    inReview: [{ id: 'BL-2', overdue: true }],
    finished: [{ id: 'BL-3' }],
  });
  expect((await later.agenda('sync')).topics[0].points).toEqual([
    'ana: No server',
    'BL-2 B has waited 5 hours for its review',
  ]);
});

test('an item is finished on the day of its merge, however old its commit is', async () => {
  const folder = await repository(backlogOf('BL-1 | A | Ready'));
  git(folder, 'switch', '-qc', 'work');
  commit(folder, 'Build A\n\nPulse-Item: BL-1', { 'a.js': '' });
  git(folder, 'switch', '-q', 'main');

  const inAWeek = Date.now() + 168 * HOUR;
  const env = { GIT_COMMITTER_DATE: new Date(inAWeek).toISOString() };
  await execa('git', ['merge', '--no-ff', '-m', 'Merge', 'work'], { cwd: folder, env });
  await (await at(folder, { now: () => inAWeek - HOUR })).handoff('release', { skip: 'A hot fix' });

  const pulse = await at(folder, { now: () => inAWeek + HOUR });
  expect(await pulse.digest()).toMatchObject({
    finished: [{ id: 'BL-1' }],
    commits: [{ subject: 'Build A' }],
  });
  expect((await pulse.notes()).items).toMatchObject([{ id: 'BL-1' }]);
});

test('the agendas keep their times, and hold the work against the analysis', async () => {
  const pulse = await at(
    temporaryFolder({
      '_devprocess/analysis/BA-x.md': ANALYSIS,
      ...backlogOf('BL-1 | Send invoices | Ready'),
    }),
  );
  const [sync, direction, roadmap] = await Promise.all(
    ['sync', 'direction', 'roadmap'].map((meeting) => pulse.agenda(meeting)),
  );

  expect([sync.minutes, direction.minutes, roadmap.minutes]).toEqual([30, 90, 60]);
  expect(direction.topics[2].points).toEqual([
    'The roadmap has 0 current outcomes',
    'BL-1 Send invoices serves no outcome',
  ]);
  expect(roadmap.topics[1].points).toEqual([expect.stringMatching(/^BL-1 .* runs into "No billing/)]);
});

test('each hat passes to the next person on its day', async () => {
  const folder = temporaryFolder(TEAM);
  const today = (await at(folder)).hats();
  const then = (await at(folder, { now: () => Date.parse(today[0].until) })).hats();

  expect(new Set(today.map(({ wearer }) => wearer)).size).toBe(3);
  expect(then.map(({ wearer }) => wearer)).toEqual(today.map(({ next }) => next));
});

test.each([
  ['slack', { text: '&lt;!channel&gt; @everyone *x*', mrkdwn: false }],
  ['discord', { content: '\\<!channel\\> @everyone \\*x\\*', allowed_mentions: { parse: [] } }],
  [
    'teams',
    {
      attachments: [
        { content: { body: [{ inlines: [{ type: 'TextRun', text: '<!channel> @everyone *x*' }] }] } },
      ],
    },
  ],
])('text stays text on %s', async (service, payload) => {
  const { folder, received } = await channel(service);
  await (await at(folder)).post('ideas', '<!channel> @everyone *x*');
  expect(received).toMatchObject([payload]);
});

test('a long post is split to fit, and nothing is lost', async () => {
  const { folder, received } = await channel('discord');
  await (await at(folder)).post('ideas', '*'.repeat(2500));

  expect(received.every(({ content }) => content.length <= 2000)).toBe(true);
  expect(received.map(({ content }) => content).join('')).toBe('\\*'.repeat(2500));
});

test('nothing is posted unless asked, and a failed post keeps the idea and hides the URL', async () => {
  const { folder, received, env } = await channel('slack', 500);
  await formicary(['pulse', 'idea', 'Quiet'], { cwd: folder, env });
  expect(received).toEqual([]);

  const { exitCode, stderr } = await formicary(['pulse', 'idea', 'Loud', '--post'], { cwd: folder, env });
  expect([exitCode, stderr]).toEqual([1, 'Not posted to ideas: slack answered 500.']);
  expect(await (await at(folder)).ideas()).toHaveLength(2);
});

test("an item's context has its criteria and the decision in force, and fits any budget", async () => {
  const pulse = await at(sample('tables'));
  const { text, cut } = await pulse.context('FEAT-01-02');

  expect(text).toMatch(
    /Notes: accepts[\s\S]*THE SYSTEM SHALL[\s\S]*Superseded. Do not rely[\s\S]*Move photos out/,
  );
  expect(text).not.toMatch(/Keep them in a table|Reminder by mail/);
  expect(cut).toEqual([]);

  for (const budget of [50, 90, 150]) {
    const small = await pulse.context('FEAT-01-02', { budget });
    expect(small.tokens).toBeLessThanOrEqual(budget);
    expect(small.text).toMatch(/^# FEAT-01-02/);
    expect(small.cut).not.toEqual([]);
  }
});

test('two statuses of one day both count', async () => {
  const pulse = await at(await repository(), { now: () => Date.UTC(2026, 5, 1, 12) });
  await pulse.status({ done: 'Photos', blocked: 'No mail server' });
  await pulse.status({ done: 'Reminders' });

  expect((await pulse.digest()).statuses).toMatchObject([
    { done: 'Photos; Reminders', blocked: 'No mail server' },
  ]);
});

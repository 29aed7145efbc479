import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/folders.js';
import {
  ANALYSIS,
  at,
  BACKLOG,
  backlogOf,
  edit,
  HOUR,
  read,
  repository,
  rulesBroken,
} from './team.fixture.js';

const ANALYSIS_FILE = '_devprocess/analysis/BA-meterbook.md';
const FILES = {
  [ANALYSIS_FILE]: ANALYSIS,
  '_devprocess/context/roadmap.md': '# Roadmap\n\n## Now\n\n- OUT-1: Readings arrive on time\n',
  ...backlogOf(
    'BL-1 | Photo of the meter | Done',
    'BL-2 | Reminder by mail | Ready',
    'BL-3 | Export readings as PDF | Ready',
    'BL-4 | Jahresübersicht | Ready',
  ),
};

const sourceOf = (folder, { file, line }) => read(folder, file).split('\n')[line - 1];

test.each([
  ['Let tenants attach a picture of their meter', 'Photo of the meter'],
  ['Send e-mails that remind people when they are late', 'Reminder by mail'],
  ['Download a PDF with all readings', 'Export readings as PDF'],
  ['Eine Übersicht für das Jahr', 'Jahresübersicht'],
  ['Tenants should be able to pay by card', 'No billing'],
  ['Generate an invoice from the consumption', 'No billing'],
  ['Build an iPhone app for tenants', 'native mobile app'],
  ['Pull values from smart home hubs', 'smart home'],
])('"%s" is flagged with the line of "%s"', async (text, source) => {
  const folder = temporaryFolder(FILES);
  const { flagged, repeats, exclusions } = await (await at(folder)).idea(text);

  expect(flagged).toBe(true);
  expect([...repeats, ...exclusions].map((found) => sourceOf(folder, found))).toEqual([
    expect.stringContaining(source),
  ]);
});

test.each([
  'Warn when a reading is lower than the last',
  'Let landlords rename a meter',
  'A home page for each building',
  'Support Turkish',
])('"%s" is not flagged', async (text) => {
  expect((await (await at(temporaryFolder(FILES))).idea(text)).flagged).toBe(false);
});

test('a rejected idea comes back with its reason, before and after the sync', async () => {
  const folder = await repository(FILES);
  const pulse = await at(folder);
  await pulse.reject((await pulse.idea('Dark mode for the dashboard')).id, { reason: 'Used | twice a year' });
  const rejected = { id: 'IDEA-001', status: 'rejected', reason: 'Used | twice a year' };

  const [before] = (await pulse.idea('Add a night theme')).repeats;
  expect(before).toMatchObject({ ...rejected, unsynced: true });

  await pulse.sync();
  expect(sourceOf(folder, before)).toContain('Dark mode for the dashboard');
  expect((await pulse.triage())[0].repeats).toMatchObject([{ ...rejected, unsynced: false }]);
});

test('an idea is no work until a person accepts it, once', async () => {
  const folder = await repository(FILES);
  const [person, agent] = [await at(folder), await at(folder, { agent: true })];

  const proposed = await agent.create({ type: 'feature', title: 'Chase late readings on time' });
  expect(proposed).toMatchObject({ kind: 'proposed', id: 'IDEA-001', outcomes: [{ id: 'OUT-1' }] });
  expect(await person.list()).toHaveLength(4);
  await expect(agent.accept('IDEA-001')).rejects.toThrow(/An agent cannot/);
  await expect(person.accept('IDEA-001', { outcome: 'OUT-9' })).rejects.toThrow(/Use OUT-1/);

  const { item } = await person.accept('idea-1', { priority: 'p0', outcome: 'out-1' });
  expect((await person.ready())[0]).toMatchObject({ id: item, priority: 'P0', outcome: 'OUT-1' });
  expect(await person.outcomes()).toMatchObject([{ items: [item], done: 0 }]);
  await expect(person.accept('IDEA-001')).rejects.toThrow(/already accepted/);
});

test('a rejected idea that is reopened is in triage again, in the journal and in its file', async () => {
  const pulse = await at(await repository(FILES));
  const { id } = await pulse.idea('Chase late readings');
  await pulse.reject(id, { reason: 'Not now' });
  await pulse.sync();

  await expect(pulse.reopen(id, { seen: 'deferred' })).rejects.toMatchObject({ code: 'stale_ruling' });
  await pulse.reopen(id);
  expect(await pulse.triage()).toMatchObject([{ id, status: 'open', unsynced: true }]);
  await pulse.sync();
  expect(await pulse.triage()).toMatchObject([{ id, status: 'open', unsynced: false }]);
});

test("an agent's task is an idea that is found by its text, and gives its item the criteria and files", async () => {
  const folder = await repository(FILES);
  const [person, agent] = [await at(folder), await at(folder, { agent: true })];
  const task = { description: 'Use semicolons.', criteria: ['Excel opens it'], files: ['src/csv.js'] };

  await agent.create({ type: 'task', title: 'Write CSV', priority: 'P0', ...task });
  expect(await person.search('semicolons')).toMatchObject([{ id: 'IDEA-001', title: 'Write CSV' }]);

  const { item } = await person.accept('IDEA-001');
  expect(await person.show(item)).toMatchObject({
    title: 'Write CSV',
    priority: undefined,
    criteria: [{ text: 'Excel opens it' }],
    files: ['src/csv.js'],
  });
});

test.each(['\n', '\r\n', '\r'])(
  "an idea's file keeps its criteria with lines that end in %j",
  async (end) => {
    const text = [
      '# IDEA-1: Mail',
      '',
      '## details',
      '',
      '> Send one.',
      '>',
      '> - [ ] A mail goes out',
      '',
    ].join(end);
    const pulse = await at(temporaryFolder({ ...FILES, '_devprocess/context/ideas/IDEA-1-mail.md': text }));

    const { item } = await pulse.accept('IDEA-1');
    expect((await pulse.show(item)).criteria).toMatchObject([{ text: 'A mail goes out' }]);
  },
);

test('an idea whose file cannot be read says so, and is not decided', async () => {
  const text = Buffer.from('# IDEA-1: Mail\n\n- Status: Rejected\n', 'utf16le');
  const pulse = await at(temporaryFolder({ ...FILES, '_devprocess/context/ideas/IDEA-1-mail.md': text }));

  expect(await pulse.triage()).toMatchObject([{ fault: expect.stringContaining('UTF-8') }]);
  await expect(pulse.accept('IDEA-1')).rejects.toThrow(/IDEA-1-mail.md cannot be read/);
});

test('a search goes by the stems of whole words', async () => {
  const pulse = await at(
    temporaryFolder(backlogOf('BL-1 | Read the meter | Ready', 'BL-2 | A thread on the README | Ready')),
  );

  expect(await pulse.search('readings')).toMatchObject([{ id: 'BL-1' }]);
});

test('a deferred idea returns to triage on its day, and keeps each decision', async () => {
  const folder = temporaryFolder(FILES);
  const pulse = await at(folder);
  const until = new Date(Date.now() + 48 * HOUR).toISOString().slice(0, 10);
  await pulse.defer((await pulse.idea('Support Turkish')).id, { reason: 'After the pilot', until });

  expect(await pulse.triage()).toEqual([]);
  const [idea] = await (await at(folder, { now: () => Date.now() + 72 * HOUR })).triage();

  await pulse.reject(idea.id, { reason: 'No demand' });
  expect(read(folder, idea.file)).toMatch(/Status: Rejected[\s\S]*After the pilot[\s\S]*No demand/);
});

test('a row that is typed in after init fails the check, and is not offered, until a person accepts it', async () => {
  const folder = await repository(FILES);
  const pulse = await at(folder);
  edit(folder, BACKLOG, (text) => `${text}| BL-5 | Smuggled | Ready | P0 |\n`);

  expect((await rulesBroken(folder)).filter((rule) => rule.startsWith('not-accepted'))).toEqual([
    'not-accepted BL-5',
  ]);
  await expect(pulse.claim('BL-5')).rejects.toThrow(/Nobody has accepted/);

  await pulse.accept('BL-5');
  expect((await pulse.ready())[0].id).toBe('BL-5');
});

test("a decision does not overturn a colleague's unseen one, and may overturn one that was seen", async () => {
  const folder = await repository();
  const [ana, ben] = [await at(folder), await at(folder, { as: 'ben' })];
  await ana.idea('Dark mode');
  await ben.reject('IDEA-001', { reason: 'Rarely used', seen: 'open' });

  await expect(ana.accept('IDEA-001', { seen: 'open' })).rejects.toThrow(
    /ben has rejected IDEA-001.*Rarely used/,
  );
  await expect(ana.defer('IDEA-001', { reason: 'Later', until: '2001-01-01' })).rejects.toThrow(/has passed/);
  await ana.accept('IDEA-001', { seen: 'rejected' });

  expect((await ana.digest()).decisions).toMatchObject([
    { text: 'Dark mode', verdict: 'rejected', by: 'ben' },
    { verdict: 'accepted', by: 'ana' },
  ]);
});

test('a copy repeats its original, and not the other way round', async () => {
  const pulse = await at(await repository());
  await pulse.idea('Dark mode for the dashboard');
  await pulse.idea('A dark mode for the dashboard');

  expect((await pulse.triage()).map(({ repeats }) => repeats.map(({ id }) => id))).toEqual([
    [],
    ['IDEA-001'],
  ]);
});

test('a proposed row is ready once it is accepted', async () => {
  const pulse = await at(temporaryFolder(backlogOf('BL-1 | Dark mode | Proposed')));
  await pulse.accept('BL-1');

  expect(await pulse.ready()).toMatchObject([{ id: 'BL-1' }]);
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openTrails } from '../../src/app/open-trails.js';
import { HOST_NAMES } from '../../src/hosts/hosts.js';
import { importSessions } from '../../src/hosts/transcripts/import.js';
import { settingsSchema } from '../../src/trails/settings.js';
import { temporaryFolder } from '../support/folders.js';
import { temporaryProject } from './project.fixture.js';
import { transcript } from './transcripts.fixture.js';

const TASK = 'Add a birthday field to the user schema';
const WORK = {
  prompt: TASK,
  calls: [
    { command: 'yarn codegen', output: 'bash: yarn: command not found', exitCode: 127 },
    { command: 'pnpm codegen && git status' },
    { command: 'pnpm test', output: '1 failed', exitCode: 1 },
  ],
};

async function importInto(project, files, lifecycle = {}) {
  const trails = await openTrails({ path: project.store });
  const options = { root: project.root, lifecycle: settingsSchema.parse({ lifecycle }).lifecycle };
  return importSessions(trails, temporaryFolder(files), options).finally(() => trails.close());
}

async function lessonsOf(project) {
  const trails = await openTrails({ path: project.store });
  return (await trails.lessons.list().finally(() => trails.close())).lessons;
}

test.each(HOST_NAMES)('%s: turns become tasks, whose outcome is read from what came next', async (host) => {
  const project = temporaryProject();
  const turns = [
    WORK,
    { prompt: 'Speed up the docker image', calls: [{ command: 'docker build .' }] },
    { prompt: "No, that's wrong", calls: [{ command: 'make image' }] },
    { prompt: 'Thanks!' },
    { prompt: 'Upgrade every dependency', calls: [{ command: 'pnpm update' }], isInterrupted: true },
  ];
  const files = {
    'here/one.jsonl': transcript(host, { cwd: project.root }, turns),
    'there/two.jsonl': transcript(host, { cwd: temporaryFolder(), session: 'two' }, turns),
  };

  expect(await importInto(project, files)).toMatchObject({ added: 3, files: { read: 1, elsewhere: 1 } });

  expect(await project.runs()).toMatchObject([
    { outcome: 'accepted', tokens: 440, calls: [] },
    { outcome: 'iterated', tokens: 440 },
    { outcome: 'abandoned', tokens: 110 },
  ]);

  const { capabilities, ...again } = await importInto(project, files);
  expect(again).toMatchObject({ tasks: 3, added: 0 });
  expect(capabilities.map(({ id, worked }) => (worked ? id : `failed: ${id}`))).toEqual([
    'failed: yarn codegen',
    'pnpm codegen',
    'pnpm test',
    'docker build',
    'make image',
    'pnpm update',
  ]);
});

test.each(HOST_NAMES)('%s: lessons follow the order of the sessions, not of their files', async (host) => {
  const project = temporaryProject();
  const session = (name, hoursAgo, calls) => {
    const where = { cwd: project.root, session: name, startedAt: Date.now() - hoursAgo * 3_600_000 };
    return { [`${name}.jsonl`]: transcript(host, where, [{ prompt: TASK, calls }]) };
  };
  const noMake = { command: 'make', output: 'bash: make: command not found', exitCode: 127 };

  await importInto(project, {
    ...session('a', 2, [{ command: 'make' }]),
    ...session('b', 3, [noMake, ...WORK.calls]),
    ...session('c', 4, [noMake, ...WORK.calls]),
    ...session('d', 5, [{ command: 'yarn codegen' }]),
  });
  expect(await lessonsOf(project)).toMatchObject([{ subject: 'yarn', fix: 'pnpm', sessions: 2 }]);
});

test('a task that called nothing is kept, since it teaches when to give no hint', async () => {
  const project = temporaryProject();
  const text = transcript('claude-code', { cwd: project.root }, [{ prompt: 'What does the parser do?' }]);

  await importInto(project, { 'one.jsonl': text });
  expect(await project.runs()).toMatchObject([{ outcome: 'accepted', calls: [] }]);
});

test('Codex’s commands are read from its items, where the model ran them from a script', async () => {
  const project = temporaryProject();
  const session = (name) => [
    `${name}.jsonl`,
    transcript('codex', { cwd: project.root, session: name, isCodeMode: true }, [WORK]),
  ];
  const { capabilities } = await importInto(project, Object.fromEntries(['a', 'b'].map(session)));

  expect(capabilities).toContainEqual({ id: 'pnpm test', worked: 2, failed: 0 });
  expect(await lessonsOf(project)).toMatchObject([{ subject: 'yarn', fix: 'pnpm' }]);
});

test.each(HOST_NAMES)('%s: a task that the provider cut off is not held against its calls', async (host) => {
  const project = temporaryProject();
  const text = transcript(host, { cwd: project.root }, [{ ...WORK, isCutOff: true }]);

  expect(await importInto(project, { 'one.jsonl': text })).toMatchObject({ added: 0, files: { read: 1 } });
});

test('lines that are cut short or huge are passed over, whatever the file’s line ends', async () => {
  const project = temporaryProject();
  const whole = transcript('claude-code', { cwd: project.root }, [WORK]).replaceAll('\n', '\r\n\r\n');
  const text = `\uFEFF{"image":"${'a'.repeat(9_000_000)}"}\nnull\n${whole}{"type":"user","mess`;

  expect(await importInto(project, { 'one.JSONL': text })).toMatchObject({
    added: 1,
    tokens: 440,
    badLines: 2,
  });
});

test('a resumed session’s copy of its history counts once', async () => {
  const project = temporaryProject();
  const first = transcript('claude-code', { cwd: project.root }, [WORK]);
  const files = { 'one.jsonl': first, 'two.jsonl': first.replaceAll('"one"', '"two"') };

  expect(await importInto(project, files)).toMatchObject({ added: 1 });
  expect(await lessonsOf(project)).toEqual([]);
});

test('a task that is still under way is left for a later import', async () => {
  const project = temporaryProject();
  const text = transcript('codex', { cwd: project.root, startedAt: Date.now() - 1000 }, [WORK]);
  const unanswered = text.slice(0, text.lastIndexOf('\n', text.indexOf('Done.')));

  expect(await importInto(project, { 'one.jsonl': unanswered })).toMatchObject({ added: 0 });
  expect(await importInto(project, { 'one.jsonl': text })).toMatchObject({
    added: 1,
    outcomes: { accepted: 1 },
  });
});

test('a session that hooks have taught is not learned twice', async () => {
  const project = temporaryProject();
  await project.hook('codex', 'prompt', { prompt: TASK });

  const files = { 'one.jsonl': transcript('codex', { cwd: project.root }, [WORK]) };
  expect(await importInto(project, files)).toMatchObject({ added: 0, files: { live: 1 } });
});

test('the command says what it learned, and keeps no secret', async () => {
  const project = temporaryProject();
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const turn = {
    prompt: `${TASK} with ${token}`,
    calls: [WORK.calls[0], { command: `pnpm codegen ${token}`, output: token }],
  };
  const sessions = ['a', 'b', 'c'].map((session) => [
    `${session}.jsonl`,
    transcript('claude-code', { cwd: join(project.root, 'src'), session }, [turn]),
  ]);

  const { stdout } = await project.run(['trails', 'import', temporaryFolder(Object.fromEntries(sessions))]);
  expect(stdout).toContain('Read 3 sessions and learned 3 new tasks.');
  expect(stdout).toMatch(/pnpm codegen +3 +0/);
  expect(project.stored() + stdout).not.toContain(token);
  expect(stdout).toContain('1 lesson: formicary trails lessons');
  expect(JSON.stringify(await project.hook('gemini', 'start'))).toContain('`yarn` is not found');
});

test('the command refuses a folder with no transcript, and says no to another project’s', async () => {
  const project = temporaryProject();
  const importing = (text) => project.run(['trails', 'import', temporaryFolder({ 'a.jsonl': text })]);

  expect(await importing('{"level":"info"}')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('holds no transcript'),
  });
  expect(await importing(transcript('copilot', { cwd: temporaryFolder() }, [WORK]))).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`None of them is a session in ${project.root}`),
  });
});

test('where idle tasks are ignored, a corrected one still counts, as in a live session', async () => {
  const project = temporaryProject();
  const correction = { prompt: "No, that's wrong", calls: [{ command: 'make image' }] };
  const files = {
    'one.jsonl': transcript('codex', { cwd: project.root }, [WORK]),
    'two.jsonl': transcript('codex', { cwd: project.root, session: 'two' }, [WORK, correction]),
  };

  expect(await importInto(project, files, { onIdle: 'ignore' })).toMatchObject({
    added: 1,
    outcomes: { iterated: 1 },
  });
});

test('while trails are paused the command says so, and does not seem to learn', async () => {
  const project = temporaryProject();
  const folder = temporaryFolder({ 'one.jsonl': transcript('codex', { cwd: project.root }, [WORK]) });
  await project.run(['trails', 'pause']);

  expect(await project.run(['trails', 'import', folder])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('formicary trails resume'),
  });
});

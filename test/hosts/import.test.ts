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

  const runs = (await project.runs()).map(({ outcome, tokens, calls }) => [
    outcome,
    tokens,
    calls.map(({ capability, ok }) => (ok ? capability : `failed: ${capability}`)),
  ]);
  expect(runs).toEqual([
    ['accepted', 440, ['failed: yarn codegen', 'pnpm codegen', 'pnpm test']],
    ['iterated', 440, ['docker build', 'make image']],
    ['abandoned', 110, ['pnpm update']],
  ]);
  expect(await importInto(project, files)).toMatchObject({ tasks: 3, added: 0 });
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

test('the command says what it learned, keeps no secret, and warms the first hint', async () => {
  const project = temporaryProject();
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const turn = {
    prompt: `${TASK} with ${token}`,
    calls: [{ command: `pnpm codegen ${token}`, output: token }],
  };
  const sessions = ['a', 'b', 'c'].map((session) => [
    `${session}.jsonl`,
    transcript('claude-code', { cwd: join(project.root, 'src'), session }, [turn]),
  ]);

  const { stdout } = await project.run(['trails', 'import', temporaryFolder(Object.fromEntries(sessions))]);
  expect(stdout).toContain('Read 3 sessions and learned 3 new tasks.');
  expect(stdout).toMatch(/pnpm codegen +3 +0/);
  expect(project.stored() + stdout).not.toContain(token);
  expect(JSON.stringify(await project.hook('gemini', 'prompt', { prompt: TASK }))).toContain('pnpm codegen');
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

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { projectWith, startGateway, unruly } from './gateway.fixture.js';

const task = 'Say who you are, and repeat my words';

function storedIn(project) {
  const folder = join(project, '.formicary');
  return readdirSync(folder)
    .map((file) => readFileSync(join(folder, file), 'latin1'))
    .join('');
}

test('what one run learned is a hint in the next, until its tool is dropped', async () => {
  const project = projectWith({ a: unruly('a') });
  const first = await startGateway(project);
  expect(await first.call('trails_hint', { task })).toBe('There is no hint for this task.');

  for (let run = 0; run < 15; run++) {
    await first.call('trails_hint', { task });
    await first.call('a__whoami');
    await first.call('a__echo', { text: 'hello' });
  }
  await first.stop();

  const { call } = await startGateway(project);
  expect(await call('trails_hint', { task })).toMatch(/a__whoami.*a__echo.*text/s);

  await call('a__swap');
  expect(await call('trails_hint', { task })).not.toContain('whoami');
});

test('calls made without a stated task are learned too', async () => {
  const project = projectWith({ a: unruly('a') });
  const { call, stop } = await startGateway(project);
  await call('a__echo', { text: 'hello' });
  await stop();

  expect(storedIn(project)).toContain('{"capability":"a__echo","ok":true,"args":["text"]}');
});

test('a token in a task, an argument and an output is in no store or log', async () => {
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const project = projectWith({ a: unruly('a') });
  const { call, stop } = await startGateway(project, { flags: ['--verbose'] });

  await call('trails_hint', { task: `Log in with ${token}` });
  expect(await call('a__echo', { text: token })).toBe(token);
  const { stderr } = await stop();

  expect(storedIn(project)).toContain('Log in with');
  expect(storedIn(project) + stderr).not.toContain(token);
});

test('with a corrupt store, calls still pass, with a warning', async () => {
  const project = projectWith({ a: unruly('a') }, { '.formicary/trails.db': 'not a database'.repeat(100) });
  const { call, stop } = await startGateway(project);

  expect(await call('trails_hint', { task })).toBe('There is no hint for this task.');
  expect(await call('a__whoami')).toBe('a');
  expect((await stop()).stderr).toMatch(/will not be kept.*trails\.db/);
});

test('with a locked store, calls still pass, with one warning', async () => {
  const project = projectWith({ a: unruly('a') });
  const { call, stop } = await startGateway(project);
  await call('trails_hint', { task });

  const other = new DatabaseSync(join(project, '.formicary/trails.db'));
  onTestFinished(() => other.close());
  other.exec('BEGIN IMMEDIATE');

  expect(await call('a__whoami')).toBe('a');
  expect(await call('trails_hint', { task })).toBe('There is no hint for this task.');
  expect((await stop()).stderr).toMatch(/^Trails failed, and calls go on without them: .*$/);
});

test('in search-only mode a tool is found, then called', async () => {
  const { call, names } = await startGateway(projectWith({ a: unruly('a') }), { flags: ['--search-only'] });
  const best = async (query) => JSON.parse((await call('search_tools', { query })).split('\n')[0]);

  expect(await names()).toEqual(['trails_hint', 'search_tools', 'call_tool']);
  expect(await best('echo my words')).toMatchObject({ name: 'a__echo', inputSchema: { type: 'object' } });
  expect(await best('a__pid')).toMatchObject({ name: 'a__pid' });
  expect(await call('call_tool', { name: 'a__echo', arguments: { text: 'hello' } })).toBe('hello');
  expect(await call('search_tools', {})).toContain('query is missing');
});

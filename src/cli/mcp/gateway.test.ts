import { request } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { bin, formicary } from '../../../test/support/command.js';
import { temporaryFolder, writeFiles } from '../../../test/support/folders.js';
import { eventually, isRunning, projectWith, reference, startGateway, unruly } from './gateway.fixture.js';

test('the reference servers work through it', async () => {
  const folder = temporaryFolder({ 'a.txt': 'hello' });
  const { client, call } = await startGateway(
    projectWith({
      everything: reference('everything'),
      files: reference('filesystem', folder),
      memory: { ...reference('memory'), env: { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') } },
    }),
  );
  await client.listTools();

  expect(await call('everything__get-sum', { a: 2, b: 3 })).toContain('5');
  expect(await call('files__read_text_file', { path: join(folder, 'a.txt') })).toBe('hello');
  await call('memory__create_entities', {
    entities: [{ name: 'Ant', entityType: 'insect', observations: [] }],
  });
  expect(await call('memory__read_graph')).toContain('Ant');
  expect(await call('get-sum')).toContain('Did you mean "everything__get-sum"?');

  const { messages } = await client.getPrompt({
    name: 'everything__args-prompt',
    arguments: { city: 'Lyon' },
  });
  expect(messages[0].content.text).toContain('Lyon');

  const ref = { type: 'ref/prompt', name: 'everything__completable-prompt' };
  const { completion } = await client.complete({ ref, argument: { name: 'department', value: 'Eng' } });
  expect(completion.values).toEqual(['Engineering']);

  const { content } = await client.callTool({
    name: 'everything__get-resource-links',
    arguments: { count: 1 },
  });
  const { uri } = content.find(({ type }) => type === 'resource_link');
  expect((await client.readResource({ uri })).contents[0].uri).toBe(uri);
  await expect(client.readResource({ uri: 'none://such' })).rejects.toThrow(/none:\/\/such/);

  expect(client.getInstructions()).toMatch(/trails_hint.*"everything"/s);
});

test("a server can ask for the host's roots, model and user", async () => {
  const folder = temporaryFolder();
  const prepare = (client) => {
    client.registerCapabilities({ roots: {}, sampling: {}, elicitation: {} });
    client.setRequestHandler('roots/list', () => ({ roots: [{ uri: pathToFileURL(folder).href }] }));
    client.setRequestHandler('elicitation/create', () => ({ action: 'decline' }));
    client.setRequestHandler('sampling/createMessage', () => ({
      model: 'scripted',
      role: 'assistant',
      content: { type: 'text', text: 'sampled' },
    }));
  };
  const { call } = await startGateway(projectWith({ all: reference('everything') }), { prepare });

  expect(await call('all__get-roots-list')).toContain(folder);
  expect(await call('all__trigger-sampling-request', { prompt: 'hi' })).toContain('sampled');
  expect(await call('all__trigger-elicitation-request')).toContain('declined');
});

describe.each([
  ['stdio', 'legacy'],
  ['stdio', 'modern'],
  ['http', 'legacy'],
  ['http', 'modern'],
])('for a host on %s with the %s protocol', (over, era) => {
  test('calls, progress, cancels and changes pass, to servers of both generations', async () => {
    const project = projectWith({ old: unruly('old'), new: unruly('new', 'modern') });
    const { client, call, names, heard } = await startGateway(project, { over, era });
    const uris = ['note://old', 'note://new'];

    if (era === 'modern') await client.listen({ toolsListChanged: true, resourceSubscriptions: uris });
    else for (const uri of uris) await client.subscribeResource({ uri });

    for (const server of ['old', 'new']) {
      expect(await call(`${server}__whoami`)).toBe(server);
      expect((await client.readResource({ uri: `note://${server}` })).contents[0].text).toBe(server);

      const cancel = new AbortController();
      const options = {
        signal: cancel.signal,
        onprogress: ({ progress, total }) => cancel.abort(`${progress} of ${total}`),
      };
      await expect(client.callTool({ name: `${server}__slow` }, options)).rejects.toThrow('1 of 2');
      await eventually(async () => expect(await call(`${server}__cancels`)).toBe('1'));

      await eventually(async () => {
        await call(`${server}__touch`);
        expect(heard.map(({ params }) => params?.uri)).toContain(`note://${server}`);
      });

      heard.length = 0;
      await call(`${server}__swap`);
      expect(await call(`${server}__newcomer`)).toBe('new');
      expect(await names()).not.toContain(`${server}__whoami`);
      await eventually(() =>
        expect(heard.map(({ method }) => method)).toContain('notifications/tools/list_changed'),
      );
    }
  });
});

test('every page is listed, and awkward names stay callable', async () => {
  const { call, names } = await startGateway(
    projectWith({ 'my.server': { ...unruly('a'), excludeTools: ['crash'] } }),
  );
  const listed = await names();
  const awkward = listed.filter((name) => /pages|very/.test(name));

  expect(listed).toHaveLength(12);
  expect(listed.at(-1)).toContain('breed');
  expect(await Promise.all(awkward.map((name) => call(name)))).toEqual(['dotted', 'one', 'two']);
});

test('a server that cannot start costs a warning, and one that crashes is started again', async () => {
  const self = { command: process.execPath, args: [bin, 'mcp', 'gateway', '--config', 'servers.json'] };
  const { call, stop } = await startGateway(
    projectWith({ a: unruly('a'), gone: { command: 'no-such-program' }, self }),
  );

  expect(await call('a__crash')).toMatch(/closed/i);
  expect(await call('a__whoami')).toBe('a');

  const { stderr, exitCode } = await stop();
  expect(stderr).toMatch(/"gone" is not reachable/);
  expect(stderr).toMatch(/"self" .* lists its own gateway/);
  expect(exitCode).toBe(0);
});

test('a server that starts late holds nothing up, and is announced', async () => {
  const { command, args } = unruly('late');
  const late = {
    command: 'sh',
    args: ['-c', 'until [ -e go ]; do sleep 0.05; done; exec "$@"', 'sh', command, ...args],
  };
  const project = projectWith({ late });
  const { call, names, heard } = await startGateway(project, { flags: ['--wait', '0'] });
  expect(await names()).toEqual(['trails_hint']);

  writeFiles(project, { go: '' });
  await eventually(() =>
    expect(heard.map(({ method }) => method)).toContain('notifications/tools/list_changed'),
  );
  expect(await call('late__whoami')).toBe('late');
});

test.each(['closes', 'is killed'])('when the gateway %s, no child of a server is left', async (ending) => {
  const { call, stop, pid } = await startGateway(projectWith({ a: unruly('a') }));
  const children = [await call('a__pid'), await call('a__breed')];
  const running = () => Promise.all(children.map(isRunning));
  expect(await running()).toEqual([true, true]);

  if (ending === 'is killed') process.kill(pid, 'SIGKILL');
  await stop();
  await eventually(async () => expect(await running()).toEqual([false, false]));
});

test('with a banner from a server and the log on, stdout holds only JSON-RPC', async () => {
  const { call, stop } = await startGateway(projectWith({ a: unruly('a') }), { flags: ['--verbose'] });
  await call('a__whoami');
  const { stdout, stderr } = await stop();

  expect(new Set(stdout.split('\n').map((line) => JSON.parse(line).jsonrpc))).toEqual(new Set(['2.0']));
  expect(stderr.split('\n').sort()).toEqual(['a: listening', 'a__whoami: ok']);
});

test('over HTTP it serves another gateway, and refuses a web page', async () => {
  const { url } = await startGateway(projectWith({ a: unruly('a') }), { over: 'http' });
  const { call } = await startGateway(projectWith({ remote: { url } }));
  const statusWith = (headers) =>
    new Promise((resolve) =>
      request(url, { headers }, (response) => resolve(response.resume().statusCode)).end(),
    );

  expect(await call('remote__a__whoami')).toBe('a');
  expect(await statusWith({ origin: 'https://example.com' })).toBe(403);
  expect(await statusWith({ host: 'example.com' })).toBe(403);
});

test.each([
  ['missing.json', /There is no file at missing.json/],
  ['servers.json', /names no enabled MCP server/],
])('a wrong file (%s) is refused with the cause', async (file, message) => {
  const { exitCode, stderr, stdout } = await formicary(['mcp', 'gateway', '--config', file], {
    cwd: projectWith({}),
  });

  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr).toMatch(message);
});

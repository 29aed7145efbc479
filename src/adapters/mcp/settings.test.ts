// biome-ignore-all lint/suspicious/noTemplateCurlyInString: hosts write variables this way
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test/support/folders.js';
import { allowsTool, readMcpServers } from './settings.js';

function read(name, content, env = {}) {
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  return readMcpServers(join(temporaryFolder({ [name]: text }), name), { root: '/project', env });
}

test('comments, trailing commas, CRLF and a byte order mark change nothing', () => {
  const clean = read('mcp.json', { mcpServers: { a: { command: 'run', args: ['-p', '80'] } } });
  const saved = '\uFEFF{\r\n// mine\r\n"servers": { "a": { "command": "run", "args": ["-p", 80,], }, },\r\n}';

  expect(clean[0].address).toEqual({
    kind: 'command',
    command: 'run',
    args: ['-p', '80'],
    env: {},
    cwd: '/project',
  });
  expect(read('mcp.json', saved)).toEqual(clean);
});

test.each([
  ['.mcp.json', '${KEY}', 'secret'],
  ['.mcp.json', '${UNSET:-plain}', 'plain'],
  ['.mcp.json', '${UNSET}', '${UNSET}'],
  ['.mcp.json', '$KEY', '$KEY'],
  ['settings.json', '$KEY', 'secret'],
  ['mcp.json', '${env:KEY}', 'secret'],
  ['mcp.json', '${workspaceFolder}/src', '/project/src'],
])('in %s, %s becomes %s', (file, written, meant) => {
  const entry = { command: 'run', args: [written], env: { VALUE: written } };
  const [server] = read(file, { mcpServers: { a: entry } }, { KEY: 'secret' });

  expect(server.address).toMatchObject({ args: [meant], env: { VALUE: meant } });
});

test('Codex settings forward variables by name', () => {
  const toml = `
    [mcp_servers.local]
    command = "run"
    env_vars = ["KEY", "UNSET"]
    [mcp_servers.remote]
    url = "http://localhost/mcp"
    bearer_token_env_var = "KEY"
    env_http_headers = { X-Key = "KEY" }
    [mcp_servers.off]
    enabled = false`;
  const [local, remote, ...rest] = read('config.toml', toml, { KEY: 'secret' });

  expect(local.address.env).toEqual({ KEY: 'secret' });
  expect(remote.address.headers).toEqual({ Authorization: 'Bearer secret', 'X-Key': 'secret' });
  expect(rest).toEqual([]);
});

test('an env file is read, and the entry overrides it', () => {
  const envFile = join(temporaryFolder({ '.env': 'A=1\nB=2\n' }), '.env');
  const [server] = read('mcp.json', { servers: { a: { command: 'run', envFile, env: { B: '3' } } } });

  expect(server.address.env).toEqual({ A: '1', B: '3' });
});

test("a user's file gives this project's servers and no other project's", () => {
  const only = (name) => ({ mcpServers: { [name]: { command: 'run' } } });
  const servers = read('.claude.json', {
    ...only('a'),
    projects: { '/project': only('b'), '/other': only('c') },
  });

  expect(servers.map(({ name }) => name)).toEqual(['a', 'b']);
});

test.each([
  [{ includeTools: ['read', 'write'], excludeTools: ['write'] }, ['read']],
  [{ disabled_tools: ['write'] }, ['read', 'drop']],
  [{ tools: ['read'] }, ['read']],
  [{ tools: ['*'] }, ['read', 'write', 'drop']],
])('%j allows %j', (filter, allowed) => {
  const [server] = read('mcp.json', { mcpServers: { a: { command: 'run', ...filter } } });

  expect(['read', 'write', 'drop'].filter((tool) => allowsTool(server, tool))).toEqual(allowed);
});

test.each([
  ['a.json', '{\n"mcpServers": {\n"a" "secret" } }', /a\.json:3: this is not JSON/],
  ['a.toml', '\nkey = "secret', /a\.toml:2: /],
  ['a.json', '{"mcpServers":{"a":{"command":"x","args":"secret"}}}', /mcpServers\.a\.args .* Give a list/],
  ['a.json', '{"mcpServers":{"a":{"comand":"secret"}}}', /mcpServers\.a .* Give it a command or a url/],
])('a mistake in %s is located without quoting a value', (file, text, message) => {
  expect(() => read(file, text)).toThrow(message);
  expect(() => read(file, text)).not.toThrow(/secret/);
});
